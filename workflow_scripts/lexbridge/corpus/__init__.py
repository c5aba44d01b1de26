"""Segments and their join, tokenizers and vocabularies."""
