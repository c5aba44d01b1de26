"""Scores: bilingual lexicon induction and sentence retrieval."""
