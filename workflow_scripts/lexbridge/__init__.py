"""lexbridge connects vocabularies across languages."""

__version__ = "0.1.0"
