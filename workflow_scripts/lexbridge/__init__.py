"""lexbridge connects vocabularies across languages and across domains."""

__version__ = "0.2.0"
