"""Entries, their features, and the ranker."""
