"""The stage that scores one model's translations."""

from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.corpus.lines import stored_lines
from lexbridge.evaluation.translation import Scorer, term_recall
from lexbridge.translation.domain import known_words
from lexbridge.translation.folder import SIDES
from lexbridge.translation.translator import open_translator
from lexbridge.translation.words import SETTINGS, WordTokenizer


def score(
    part: str,
    languages: list[str],
    model: Path,
    text: Path,
    output: Path,
    known: Path | None,
    out: Path,
) -> None:
    """`known` is the source domain's tokens in the target language, if there is that domain."""
    translator, translations = open_translator(model), list(stored_lines(output))
    texts = [list(stored_lines(text / f"{part}.{code}")) for code in languages]
    target = model / SIDES[1]
    tokenizer = WordTokenizer(target) if (target / SETTINGS).exists() else None
    metric = scorer(texts[1], tokenizer) if tokenizer else Scorer(texts[1], languages[1])
    record: dict[str, Any] = dict(metric.scores(translations))
    words = [[translator.words(side, line) for line in lines] for side, lines in enumerate(texts)]
    for side, name in enumerate(("source", "reference")):
        tokens = [word for sentence in words[side] for word in sentence]
        lost = {word for word in set(tokens) if translator.spell(side, word) is None}
        record[f"unknown_{name}"] = 100 * sum(word in lost for word in tokens) / max(1, len(tokens))
    if known:
        outputs = (translator.words(1, line) for line in translations)
        record["new_term_recall"] = term_recall(words[1], outputs, known_words(known))
    write_json(out, record | {"sentences": len(translations)})


def scorer(references: list[str], words: WordTokenizer) -> Scorer:
    return Scorer(references, words.language, words.split if words.tokenizer == "kytea" else None)
