"""Each stage's revision number. A method's stands in its registry.

Neither Snakemake nor the stage cache sees a change to this package's code. Raise a stage's number
whenever a change alters its results: it and all that follows it are then run again.
"""

from lexbridge.embeddings.registry import METHODS

_REVISIONS = {
    "synthetic_data": 4,
    "read": 4,
    "tokenize": 4,
    "split": 3,
    "vocabulary": 1,
    "monolingual": 1,
    "export": 1,
    "test_words": 1,
    "aids": 3,
    "aligners": 4,
    "genre_corpus": 2,
    "ranker_examples": 1,
    "fit_ranker": 1,
    "genre_scores": 1,
    "score": 2,
    "column": 2,
    "terms": 2,
    "alignment": 2,
    "publish": 6,
    "table": 1,
    "read_domain": 3,
    "tokenizer": 1,
    "tokenize_domain": 2,
    "units": 2,
    "start_model": 1,
    "bitext": 2,
    "fit": 3,
    "package": 3,
    "import_pretrained": 2,
    "start_pretrained": 2,
    "decode": 1,
    "score_translation": 1,
    "pretrained_table": 2,
    "translation_table": 3,
    "hyperparameters": 1,
    "report": 1,
}


def revision(stage: str) -> int:
    return METHODS[stage].revision if stage in METHODS else _REVISIONS[stage]
