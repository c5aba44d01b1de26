"""Each stage's revision number. A method's stands in its registry.

Neither Snakemake nor the stage cache sees a change to this package's code. Raise a stage's number
whenever a change alters its results: it and all that follows it are then run again.
"""

from lexbridge.alignment import LINK_CLASSIFIER
from lexbridge.atomic import fingerprint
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
    "subword_init": 3,
    "aligners": 4,
    "genre_corpus": 2,
    "ranker_examples": 1,
    "fit_ranker": 1,
    "genre_scores": 1,
    "score": 2,
    "column": 2,
    "terms": 3,
    "alignment": 2,
    "publish": 6,
    "embed": 1,
    "table": 1,
    "read_domain": 3,
    "tokenizer": 1,
    "tokenize_domain": 2,
    "units": 2,
    "start_model": 1,
    "bitext": 2,
    "fit": 3,
    "package": 4,
    "import_pretrained": 3,
    "start_pretrained": 2,
    "decode": 1,
    "score_translation": 1,
    "pretrained_table": 2,
    "translation_table": 3,
    "hyperparameters": 1,
    "report": 1,
}


# The other stages whose code a stage runs. "links" is the link classifier's weights.
_RUNS = {
    "embed": ("tokenize", "aligners", "publish"),
    "publish": ("aligners", "links"),
    "genre_corpus": ("read", "tokenize", "split", "vocabulary"),
    "ranker_examples": ("lexbridge",),
    "genre_scores": ("lexbridge",),
    "terms": ("genre_corpus", "aligners", "links"),
    "alignment": ("aligners", "links"),
    "report": ("links",),
}


def revision(stage: str) -> str:
    """What changes whenever the stage's code or its shipped weights do."""
    if stage == "links":
        return fingerprint(LINK_CLASSIFIER)[:12]
    own = METHODS[stage].revision if stage in METHODS else _REVISIONS[stage]
    return ".".join([str(own), *map(revision, _RUNS.get(stage, ()))])
