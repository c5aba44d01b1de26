"""From a domain's files to its text, and on to the tokens, units and ids of our Transformer.

The text stays in files throughout, since a corpus need not fit in memory.
"""

import heapq
import logging
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path

import numpy as np

from lexbridge.atomic import replacing_folder, write_json, write_lines, write_text, writing
from lexbridge.corpus.prepared import seeded_hash
from lexbridge.corpus.segments import RANGE, Row, Tally, stored_lines, stored_tokens
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.corpus.text import is_unsegmented, learn_casing, truecase
from lexbridge.corpus.tokenizers import learn_pieces
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_language
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import locate, sides_of
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import CbowSettings, Domain, Level, TextSettings
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, check_lengths
from lexbridge.translation.units import CASING, Units, WordTokenizer, save_tokenizer

log = logging.getLogger(__name__)

TALLY, COUNTS = "tally.json", "counts.tsv"

_LONGEST_SENTENCE = 5000  # characters; longer lines aren't worth tokenizing to find that out

TokenPair = Sequence[Sequence[str]]  # the words of a source sentence and of its translation


def read(
    domain: Domain,
    paths: dict[str, Path],
    languages: list[str],
    held_out: int,
    seed: int,
    out: Path,
) -> None:
    """Write `train`, `dev`, `test`, any further tests and the extra `raw` text, by language.

    `paths` has the place of each file that the domain names. TALLY says what became of the
    training pairs.
    """
    files, tally, of_tests = _Files(domain, paths, languages), Tally(), Tally()

    given = {"dev": domain.dev, "test": domain.test, **domain.other_tests}
    held = {name: list(files.pairs(part, of_tests)) for name, part in given.items() if part}

    def is_test(row: Row) -> bool:
        return bool(domain.test_refs and re.search(domain.test_refs, row.ref))

    with replacing_folder(out) as folder, tempfile.TemporaryDirectory(dir=folder) as scratch:
        # The sound pairs are read several times, and so are screened once, into a file.
        limit = None if domain.test_refs else domain.limit
        write_part(
            Path(scratch), "sound", languages, islice(files.pairs(domain.train, tally), limit)
        )
        sound = partial(read_part, Path(scratch), "sound", languages)

        drawn: set[Row] = set()

        def training(barred: set[str], left_out: Counter[str]) -> Iterator[Row]:
            for row in islice(filterfalse(is_test, sound()), domain.limit):
                if barred.isdisjoint(row.texts):
                    yield row
                elif row in drawn:
                    left_out["held out for a dev or test set"] += 1
                else:
                    left_out["that share a sentence with a dev or test set"] += 1

        if domain.test_refs:
            held.setdefault("test", []).extend(filter(is_test, sound()))
        if sizes := {name: held_out for name in given if name not in held}:
            held |= hold_out(training(_sentences(held), Counter()), sizes, seed)
            drawn.update(row for name in sizes for row in held[name])
        barred = _sentences(held)
        parts: dict[str, Iterable[Row]] = {**held, "train": training(barred, tally.left_out)}
        counts = {name: write_part(folder, name, languages, rows) for name, rows in parts.items()}
        for name, count in counts.items():
            if not count:
                raise LexbridgeError(f"The {name} set has no usable pair.")
        for code in languages:
            sides = (read_language(files.source(name), code) for name in domain.raw.get(code, []))
            raw = (text for _, text in chain.from_iterable(sides) if text not in barred)
            kept = (text for text in raw if 0 < len(text) <= _LONGEST_SENTENCE and text != RANGE)
            write_lines(folder / f"raw.{code}", kept)
        write_json(folder / "pairs.json", counts)
        tally.used = counts["train"]
        tally.warnings += [f"In a dev or test set: {warning}" for warning in of_tests.warnings]
        write_json(folder / TALLY, vars(tally) | {"left_out": +tally.left_out})
    log.info("pairs: %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    for reason, count in tally.left_out.items():
        log.info("left out of training: %d pairs %s", count, reason)
    for warning in tally.warnings:
        log.info("%s", warning)


def write_part(folder: Path, name: str, languages: Sequence[str], rows: Iterable[Row]) -> int:
    """A file for each language and one of references, line for line. Returns their length."""
    count = 0
    first, second, third = (folder / f"{name}.{ending}" for ending in (*languages, "references"))
    with writing(first) as sources, writing(second) as targets, writing(third) as refs:
        for ref, (source, target) in rows:
            sources.write(source + "\n")
            targets.write(target + "\n")
            refs.write(ref + "\n")
            count += 1
    return count


def read_part(folder: Path, name: str, languages: Sequence[str]) -> Iterator[Row]:
    columns = (stored_lines(folder / f"{name}.{ending}") for ending in ("references", *languages))
    return (Row(ref, tuple(texts)) for ref, *texts in zip(*columns, strict=True))


def tokenizer(language: str, text: TextSettings, model: Path | None, out: Path) -> None:
    with replacing_folder(out) as folder:
        save_tokenizer(folder, language, text, model)
        WordTokenizer(folder).split("a")  # so that a faulty model shows now


def tokenize(language: str, needs_words: bool, text: Path, tokenizer: Path, out: Path) -> None:
    """Write the tokens of `train`, `raw` and `dev`, the truecasing, and the words' counts."""
    words = WordTokenizer(tokenizer, truecasing=False)
    with replacing_folder(out) as folder, tempfile.TemporaryDirectory(dir=folder) as scratch:
        train, raw, dev = cased = [Path(scratch) / part for part in ("train", "raw", "dev")]
        for path in cased:
            lines = stored_lines(text / f"{path.name}.{language}")
            write_lines(path, (" ".join(words.split(line)) for line in lines))
        start = chain.from_iterable(islice(stored_tokens([train]), 10000))
        if needs_words and is_unsegmented(start):
            raise LexbridgeError(
                f"`{language}` is written without spaces, and the tokenizer `{words.tokenizer}` "
                "doesn't find its words. Choose another in `translation.text`."
            )
        casing = learn_casing(stored_tokens([train, raw])) if words.settings["truecase"] else {}
        write_json(folder / CASING, casing)
        for path in (train, raw, dev):
            sentences = (truecase(tokens, casing) for tokens in stored_tokens([path]))
            write_lines(folder / path.name, map(" ".join, sentences))
        seen = Vocabulary.build(stored_tokens([folder / "train"]))
        write_text(folder / COUNTS, seen.to_text())
    log.info("%d words in %d training tokens", len(seen.words), sum(seen.counts))


def learn_units(
    level: Level,
    size: int,
    halves: Sequence[int | None],
    tags: Sequence[str],
    cbow: CbowSettings,
    dimensions: int,
    seed: int,
    tokens: Sequence[Path],
    scratch: Path,
) -> Units:
    """Pieces, a vocabulary and CBoW vectors, from the `tokens` of one or two domains.

    `halves` says of each domain whether only its even (0) or odd (1) training lines are used.
    """
    from lexbridge.embeddings.gensim_vectors import train_cbow

    def sentences() -> Iterator[list[str]]:
        for folder, half in zip(tokens, halves, strict=True):
            step = 1 if half is None else 2
            yield from islice(stored_tokens([folder / "train"]), half, None, step)
            yield from stored_tokens([folder / "raw"])

    pieces = None
    if level == "subword":
        pieces = learn_pieces(Counter(chain.from_iterable(sentences())), size)
    splitter = Units(Vocabulary({}), pieces)
    text = scratch / "units.txt"
    write_lines(text, (" ".join(splitter.split(words)) for words in sentences()))
    counts = Counter(chain.from_iterable(stored_tokens([text])))
    ranked = Vocabulary(counts).words
    kept = list(filter(splitter.is_piece, ranked)) if pieces else ranked[:size]
    vectors = train_cbow(text, counts, kept, dimensions, cbow, seed)
    text.unlink()
    log.info("%d %ss, of %d asked for", len(kept), level, size)
    # Tags have no vectors. With a count of 0 they come last.
    return Units(Vocabulary({unit: counts[unit] for unit in [*kept, *tags]}), pieces, vectors)


def units(
    level: Level,
    size: int,
    halves: list[int | None],
    tags: list[str],
    cbow: CbowSettings,
    dimensions: int,
    seed: int,
    tokens: list[Path],
    out: Path,
) -> None:
    with replacing_folder(out) as folder:
        learn_units(level, size, halves, tags, cbow, dimensions, seed, tokens, folder).save(folder)


def encode_pairs(
    pairs: list[int | None],
    tags: list[str],
    max_tokens: int,
    phrase_aligner: AlignerSettings | None,
    seed: int,
    sides: Sequence[Units],
    tokens: list[Path],
) -> dict[str, Bitext]:
    """`tokens` has both languages of each domain in turn, and `pairs` how many to take of each.

    The last domain gives the dev set and, with a `phrase_aligner`, phrase pairs.
    """
    skipped: Counter[str] = Counter()

    def words(domain: int, part: str) -> Iterator[TokenPair]:
        files = [folder / part for folder in tokens[2 * domain : 2 * domain + 2]]
        chosen = None
        if pairs[domain] and part == "train":
            chosen = sample_rows(sum(1 for _ in stored_lines(files[0])), pairs[domain], seed)
        rows = enumerate(zip(*(stored_tokens([file]) for file in files), strict=True))
        return (pair for row, pair in rows if chosen is None or row in chosen)

    def ids(found: Iterable[TokenPair], domain: int, part: str) -> Iterator[list[np.ndarray]]:
        for pair in found:
            split = [side.split(sentence) for side, sentence in zip(sides, pair, strict=True)]
            if all(0 < len(sentence) <= max_tokens for sentence in split):
                if tags:
                    split[1].insert(0, tags[domain])
                yield [side.vocabulary.encode(s) for side, s in zip(sides, split, strict=True)]
            else:
                skipped[part] += 1

    last = len(tokens) // 2 - 1
    by_domain = (ids(words(domain, "train"), domain, "train") for domain in range(last + 1))
    train = Bitext.build(chain.from_iterable(by_domain))
    dev = Bitext.build(ids(words(last, "dev"), last, "dev"))
    check_lengths(train, dev, skipped["train"], max_tokens)
    parts = {"train": train, "dev": dev}
    if phrase_aligner:
        fitting = (pair for pair in words(last, "train") if max(map(len, pair)) <= max_tokens)
        phrases = _phrases(list(islice(fitting, ALIGNED_PAIRS)), sides, phrase_aligner, seed)
        parts["phrases"] = Bitext.build(ids(phrases, last, "phrases"))
        log.info("%d phrase pairs", len(parts["phrases"]))
    return parts


def _phrases(
    pairs: Sequence[TokenPair], sides: Sequence[Units], aligner: AlignerSettings, seed: int
) -> Iterator[TokenPair]:
    """A side whose tokenizer doesn't find its words is aligned by its pieces."""
    from lexbridge.alignment.aligner import phrase_pairs

    plain = Units(sides[0].vocabulary)  # splits and joins nothing
    cutters = []
    for number, units in enumerate(sides):
        words = chain.from_iterable(pair[number] for pair in pairs)
        cutters.append(units if is_unsegmented(words) else plain)
    cut = [[cutter.split(s) for cutter, s in zip(cutters, pair, strict=True)] for pair in pairs]
    for phrase in phrase_pairs(cut, seed, aligner):
        yield [cutter.join(tokens) for cutter, tokens in zip(cutters, phrase, strict=True)]


def hold_out(rows: Iterable[Row], sizes: Mapping[str, int], seed: int) -> dict[str, list[Row]]:
    """Draw each part by a hash of the source sentence. None takes over a tenth of the corpus."""
    total, wanted = 0, sum(sizes.values())

    def counted() -> Iterator[Row]:
        nonlocal total
        for pair in rows:
            total += 1
            yield pair

    # More than are wanted, since those that repeat a sentence are passed over.
    drawn = heapq.nsmallest(
        20 * wanted, counted(), key=lambda pair: seeded_hash(pair.texts[0], seed)
    )
    seen: set[tuple[int, str]] = set()
    parts: dict[str, list[Row]] = {name: [] for name in sizes}
    remaining = iter(drawn)
    for name, part in parts.items():
        while len(part) < min(sizes[name], total // 10) and (pair := next(remaining, None)):
            if seen.isdisjoint(enumerate(pair.texts)):
                seen.update(enumerate(pair.texts))
                part.append(pair)
        if not part:
            raise LexbridgeError(
                f"{total} pairs are too few, or too alike, to hold out a {name} set from. "
                f"Give more, or a {name} set of its own."
            )
    return parts


def sample_rows(total: int, count: int | None, seed: int) -> set[int]:
    """Row numbers. A larger sample holds every smaller one."""
    if count and total < count:
        log.warning("%d pairs were asked for, and there are only %d", count, total)
    return set(heapq.nsmallest(count or total, range(total), lambda n: seeded_hash(n, seed)))


def training_pairs(
    text: Path, languages: Sequence[str], count: int | None, seed: int
) -> Callable[[], Iterator[Sequence[str]]]:
    """Each call reads the same sample of `count` pairs, or all."""
    total = sum(1 for _ in stored_lines(text / f"train.{languages[0]}"))
    chosen = sample_rows(total, count, seed) if count else range(total)

    def pairs() -> Iterator[Sequence[str]]:
        sides = (stored_lines(text / f"train.{code}") for code in languages)
        return (pair for row, pair in enumerate(zip(*sides, strict=True)) if row in chosen)

    return pairs


def word_types(tokens: Path) -> list[str]:
    """The distinct words of a domain's training text, from its folder of tokens."""
    return Vocabulary.from_text((tokens / COUNTS).read_bytes().decode()).words


def known_words(tokens: Path) -> set[str]:
    return set(map(str.lower, word_types(tokens)))


class _Files:
    """A domain's files."""

    def __init__(self, domain: Domain, paths: Mapping[str, Path], languages: list[str]) -> None:
        self._domain, self._paths, self._languages = domain, paths, languages

    def source(self, name: str) -> Source:
        domain = self._domain
        path, member = self._paths[domain.archive or name], domain.archive and name
        return Source(path, member, None, domain.sheet, domain.encoding)

    def pairs(self, part: Sequence[str | dict[str, str]], tally: Tally) -> Iterator[Row]:
        """The sound pairs of each text in turn."""
        from lexbridge.alignment.screening import Faults, sound_pairs  # numba is slow to import
        from lexbridge.pipelines.pairing import read_parallel

        for sides in self._texts(part):
            faults = Faults()
            usable = _usable(read_parallel(sides, tally), tally)
            sound = sound_pairs(usable, self._languages, faults)
            yield from (row for row in sound if all(row.texts))
            faults.count(tally, self._languages)

    def _texts(self, part: Sequence[str | dict[str, str]]) -> list[dict[str, Source]]:
        """Several files are read as one text, unless their own references matter."""
        domain, paths = self._domain, self._paths
        if len(part) == 1 or domain.archive or domain.test_refs:
            return list(map(self._sides, part))
        texts = [
            paths[entry]
            if isinstance(entry, str)
            else {c: paths[entry[c]] for c in self._languages}
            for entry in part
        ]
        how = domain.columns, domain.sheet, domain.encoding
        return [locate(texts, *how, languages=self._languages)]

    def _sides(self, entry: str | dict[str, str]) -> dict[str, Source]:
        columns = self._domain.columns
        if isinstance(entry, str) and not columns:
            return sides_of(self.source(entry), self._languages)
        names = dict.fromkeys(self._languages, entry) if isinstance(entry, str) else entry
        return {
            code: replace(self.source(names[code]), column=columns.get(code))
            for code in self._languages
        }


def _sentences(parts: Mapping[str, list[Row]]) -> set[str]:
    return {text for rows in parts.values() for row in rows for text in row.texts}


def _usable(rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    for row in rows:
        if max(map(len, row.texts)) > _LONGEST_SENTENCE:
            tally.left_out["that are too long"] += 1
        elif all(row.texts):
            yield row
