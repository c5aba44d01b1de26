"""The steps from a domain's files to its tokens, vocabularies and CBoW vectors."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import safetensors.numpy

from lexbridge.adaptation.domain import COUNTS, Pair, hold_out
from lexbridge.adaptation.units import CBOW, Units
from lexbridge.adaptation.words import CASING, Words, save_tokenizer
from lexbridge.atomic import replacing_folder, write_json, write_lines, write_text, writing
from lexbridge.corpus.lines import own_lines, own_tokens
from lexbridge.corpus.pieces import learn_pieces
from lexbridge.corpus.scripts import is_unsegmented
from lexbridge.corpus.truecase import learn_casing, truecase
from lexbridge.corpus.vocabulary import Vocabulary
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_parallel, read_side, sides_of
from lexbridge.formats.source import Source

log = logging.getLogger(__name__)

_LONGEST_SENTENCE = 5000  # characters; longer lines aren't worth tokenizing to find that out


def read(settings: dict[str, Any], paths: dict[str, Any], out: Path) -> None:
    """Write `train`, `dev`, `test`, any further tests and the extra `raw` text, by language.

    `paths` has the place of each file that the settings name.
    """
    languages: list[str] = settings["languages"]
    skipped: Counter[str] = Counter()

    def source(name: str) -> Source:
        archive = settings["archive"]
        path = Path(paths[archive or name])
        return Source(path, archive and name, None, settings["sheet"], settings["encoding"])

    def pairs(files: list[Any]) -> Iterator[Pair]:
        skipped.clear()
        for entry in files:
            if isinstance(entry, dict):
                sides = {code: source(entry[code]) for code in languages}
            elif columns := settings["columns"]:
                sides = {code: replace(source(entry), column=columns[code]) for code in languages}
            else:
                sides = sides_of(source(entry), languages)
            for pair in read_parallel(sides):
                if not all(pair):
                    skipped["with an empty side"] += any(pair)
                elif max(map(len, pair)) > _LONGEST_SENTENCE:
                    skipped["too long"] += 1
                else:
                    yield pair

    def training() -> Iterator[Pair]:
        return islice(pairs(settings["train"]), settings["limit"])

    given = {"dev": settings["dev"], "test": settings["test"], **settings["other_tests"]}
    held = {name: list(pairs(files)) for name, files in given.items() if files}
    barred = {text for part in held.values() for pair in part for text in pair}
    sizes = {name: settings["held_out"] for name, files in given.items() if not files}
    if sizes:
        held |= hold_out(lambda: filter(barred.isdisjoint, training()), sizes, settings["seed"])
        barred = {text for part in held.values() for pair in part for text in pair}

    def unshared() -> Iterator[Pair]:
        for pair in training():
            if barred.isdisjoint(pair):
                yield pair
            else:
                skipped["that share a sentence with a dev or test set"] += 1

    with replacing_folder(out) as folder:
        parts: dict[str, Iterable[Pair]] = {**held, "train": unshared()}
        counts = {name: _write_pairs(folder, name, languages, own) for name, own in parts.items()}
        for name, count in counts.items():
            if not count:
                raise LexbridgeError(f"The {name} set of `{out.parent.name}` has no usable pair.")
        for code in languages:
            sides = (read_side(source(name), code) for name in settings["raw"].get(code, []))
            texts = (text for _, text in chain.from_iterable(sides) if text not in barred)
            write_lines(
                folder / f"raw.{code}", (t for t in texts if 0 < len(t) <= _LONGEST_SENTENCE)
            )
        write_json(folder / "pairs.json", counts)
    log.info("pairs: %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    for reason, count in skipped.items():
        log.info("left out of training: %d pairs %s", count, reason)


def _write_pairs(folder: Path, name: str, languages: list[str], pairs: Iterable[Pair]) -> int:
    count = 0
    first, second = (folder / f"{name}.{code}" for code in languages)
    with writing(first) as sources, writing(second) as targets:
        for source, target in pairs:
            sources.write(source + "\n")
            targets.write(target + "\n")
            count += 1
    return count


def tokenizer(settings: dict[str, Any], model: list[Path], out: Path) -> None:
    with replacing_folder(out) as folder:
        save_tokenizer(folder, settings["words"], *model)
        Words(folder).split("a")  # so that a faulty model shows now


def tokenize(settings: dict[str, Any], text: Path, tokenizer: Path, out: Path) -> None:
    """Write the tokens of `train`, `raw` and `dev`, the truecasing, and the words' counts."""
    language, words = out.name, Words(tokenizer, truecasing=False)
    with replacing_folder(out) as folder, tempfile.TemporaryDirectory(dir=folder) as scratch:
        train, raw, dev = cased = [Path(scratch) / part for part in ("train", "raw", "dev")]
        for path in cased:
            lines = own_lines(text / f"{path.name}.{language}")
            write_lines(path, (" ".join(words.split(line)) for line in lines))
        start = chain.from_iterable(islice(own_tokens([train]), 10000))
        if settings["needs_words"] and is_unsegmented(start):
            raise LexbridgeError(
                f"`{language}` is written without spaces, and the tokenizer `{words.tokenizer}` "
                "doesn't find its words. Choose another in `translation.text`."
            )
        casing = learn_casing(own_tokens([train, raw])) if words.settings["truecase"] else {}
        write_json(folder / CASING, casing)
        for path in (train, raw, dev):
            tokens = own_tokens([path])
            write_lines(folder / path.name, (" ".join(truecase(own, casing)) for own in tokens))
        seen = Vocabulary.build(own_tokens([folder / "train"]), 1)
        write_text(folder / COUNTS, seen.to_text())
    log.info("%d words in %d training tokens", len(seen.words), sum(seen.counts))


def units(settings: dict[str, Any], tokens: list[Path], out: Path) -> None:
    """Learn pieces, a vocabulary and CBoW vectors from the raw text of one or two domains."""
    from lexbridge.embeddings.cbow import train_cbow
    from lexbridge.settings.translation import CbowSettings

    def sentences() -> Iterator[list[str]]:
        for folder, half in zip(tokens, settings["halves"], strict=True):
            yield from islice(own_tokens([folder / "train"]), half, None, 1 if half is None else 2)
            yield from own_tokens([folder / "raw"])

    size, pieces = settings["size"], None
    if settings["level"] == "subword":
        words = Counter(chain.from_iterable(sentences()))
        pieces = learn_pieces(words, size)
    splitter = Units(Vocabulary({}), pieces)
    with replacing_folder(out) as folder, tempfile.TemporaryDirectory(dir=folder) as scratch:
        text = Path(scratch) / "text"
        write_lines(text, (" ".join(splitter.split(words)) for words in sentences()))
        counts = Counter(chain.from_iterable(own_tokens([text])))
        kept = Vocabulary(counts).words[: None if pieces else size]
        if pieces:
            kept = [unit for unit in kept if splitter.is_piece(unit)]
        cbow = CbowSettings(**settings["cbow"])
        vectors = train_cbow(text, counts, kept, settings["dimensions"], cbow, settings["seed"])
        # Tags have no vectors. With a count of 0 they come last.
        vocabulary = Vocabulary({unit: counts[unit] for unit in [*kept, *settings["tags"]]})
        Units(vocabulary, pieces).save(folder)
        (folder / CBOW).write_bytes(safetensors.numpy.save({"vectors": vectors}))
    log.info("%d %ss, of %d asked for", len(kept), settings["level"], size)
