"""A small synthetic corpus in English, Spanish and Japanese, for the demo and the tests."""
