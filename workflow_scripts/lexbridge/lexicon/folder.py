"""The names of the parts of the folder that `embed` writes."""

from lexbridge.corpus.codes import Pair

ALIGNER, INDEX = "aligner.safetensors", "lookup.sqlite"
REVIEW = "review.json"  # the one file that is meant to be edited by hand

# Each is a .tsv file, a sheet of the workbook and a view of the page.
WORDS, TERMS, HEADWORDS, SUSPECTS = "lexicon", "terms", "headwords", "suspects"


def tokenizer_file(code: str) -> str:
    return f"{code}.tokenizer"


def table_file(name: str, pair: Pair, extension: str = "tsv") -> str:
    return f"{name}.{'-'.join(pair)}.{extension}"
