"""Readers, tokenizers, vocabularies and vector files."""
