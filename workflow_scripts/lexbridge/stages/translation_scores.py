"""The step that scores one model's translations."""

from pathlib import Path
from typing import Any

from lexbridge.adaptation.domain import known_words
from lexbridge.adaptation.folder import SIDES
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.words import Words
from lexbridge.atomic import write_json
from lexbridge.corpus.lines import own_lines
from lexbridge.evaluation.bleu import Scorer
from lexbridge.evaluation.terms import term_recall


def score(
    settings: dict[str, Any], model: Path, text: Path, output: Path, known: list[Path], out: Path
) -> None:
    """`known` is the source domain's tokens in the target language, if there is that domain."""
    words = [Words(model / side) for side in SIDES]
    texts = [list(own_lines(text / f"{output.stem}.{own.language}")) for own in words]
    translations = list(own_lines(output))
    record: dict[str, Any] = dict(scorer(texts[1], words[1]).scores(translations))
    tokens = [list(map(own.split, lines)) for own, lines in zip(words, texts, strict=True)]
    for side, name, sentences in zip(SIDES, ("source", "reference"), tokens, strict=True):
        units = Units.load(model / side)
        lost = [not units.covers(word) for sentence in sentences for word in sentence]
        record[f"unknown_{name}"] = 100 * sum(lost) / len(lost)
    for folder in known:
        outputs = map(words[1].split, translations)
        record["new_term_recall"] = term_recall(tokens[1], outputs, known_words(folder))
    write_json(out, record | {"sentences": len(translations)})


def scorer(references: list[str], words: Words) -> Scorer:
    return Scorer(references, words.language, words.split if words.tokenizer == "kytea" else None)
