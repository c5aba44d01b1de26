"""Translation models, and giving one the vocabulary of a new domain."""
