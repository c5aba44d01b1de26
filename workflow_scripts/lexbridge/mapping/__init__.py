"""Maps from one space of word vectors into another."""
