"""Published Hugging Face models: T5, Marian, M2M100 and NLLB, run by transformers' own classes."""
