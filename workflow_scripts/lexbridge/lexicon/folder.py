"""The names of the parts of the folder that `embed` writes."""

ALIGNER, INDEX = "aligner.safetensors", "lookup.sqlite"


def tokenizer_file(code: str) -> str:
    return f"{code}.tokenizer"
