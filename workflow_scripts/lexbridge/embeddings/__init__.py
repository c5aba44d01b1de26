"""Methods that turn a parallel corpus into word vectors in one space."""
