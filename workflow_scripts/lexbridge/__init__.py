"""lexbridge connects vocabularies across languages and across domains."""

__version__ = "0.1.0"
