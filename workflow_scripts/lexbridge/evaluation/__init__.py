"""Scores: lexicon induction, sentence retrieval, word alignment and translation."""
