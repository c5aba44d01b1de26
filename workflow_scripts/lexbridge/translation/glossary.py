"""The terms that bind a translation: reading them, and finding them and their renderings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import regex

from lexbridge.corpus.codes import Pair, base_code, matching_codes
from lexbridge.corpus.markup import Span
from lexbridge.corpus.text import UNSPACED, normalise
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import MANIFEST
from lexbridge.formats.sources import spooled
from lexbridge.lexicon.breaches import (
    GLOSS,
    LONGEST_PARTICLE,
    OKURIGANA,
    PIECE,
    Pieces,
    Term,
    TermFinder,
    gather_terms,
)
from lexbridge.lexicon.checking import binding
from lexbridge.lexicon.inflection import LONGEST_ENDING, Inflection, folded
from lexbridge.lexicon.intake import gather_review, read_known
from lexbridge.lexicon.review import ACCEPT, NOT_A_TERM, Record, between
from lexbridge.lexicon.store import FURTHER, HEADWORDS, LIKELY_TERM, SURE, TERMS, WORDS, Store
from lexbridge.translation.layout import MARK

_SHORTEST_PART = 4  # letters of a word that is looked for inside compounds
_PROBED_TERMS = 10  # of a file whose direction is unknown
_COMMONEST = 50  # words of a lexicon, of which the short ones are taken for function words
# Where an English term is a verb, as "change" is in "you can change it".
_BEFORE_VERB = regex.compile(
    r"(?:\b(?:can|cannot|could|may|might|must|should|will|would|to|not|please|you|we|they)|n['’]t)"
    r" (?:\w+ly |also )?$",
    regex.IGNORECASE,
)
_COINED_ENDING = r"(?<!r)(?!s\b)(?:[^\Waeiouy]{1,2}|n?e[rz])"  # not that of an infinitive
_DETERMINER = regex.compile(r" (?:the|an?|this|these|those|y?our|all|any|each|other|it|them)\b")
_OBJECT = regex.compile(r" (?!(?:in|on|at|to|for|from|with|by|if|and|or|that|how|what|up)\b)")


class Use(NamedTuple):
    """A term in a source sentence."""

    span: Span
    term: Term
    frame: str = "{}"  # a rewording of the source that gives a noun the term's part in it

    @property
    def rendering(self) -> str:
        """The preferred one, or else the first. Empty if the term only has forbidden ones."""
        return GLOSS.sub("", next(iter(self.term.allowed.values()), ""))

    @property
    def is_verb(self) -> bool:
        return self.frame not in ("{}", "{}s")

    def without_coinage(self, translation: str) -> str:
        """A model may conjugate a noun that is forced on a verb: "modificationr"."""
        pattern = rf"\b{regex.escape(self.rendering)}\K{_COINED_ENDING}\b"
        return regex.sub(pattern, "", translation, flags=regex.IGNORECASE)


class _Plurals(Inflection):
    """English has no other forms of a term: "ordering" is not "order"."""

    def is_form(self, token: str, word: str) -> bool:
        return token in (word, f"{word}s", f"{word}es", f"{word[:-1]}ies")


class Glossary:
    def __init__(
        self, records: Sequence[Record], headwords: Sequence[Sequence[Sequence[str]]] = ((), ())
    ) -> None:
        """`records` go from source to target. `headwords` are each side's groups of forms."""
        self.records = list(records)
        self._terms = gather_terms(records, [lambda text: [_plain(text)]] * 2)
        source, self._inflection = map(Inflection, headwords)
        self._is_english = bool(records) and base_code(records[0].languages[0]) in ("en", "eng")
        self._finder = TermFinder(self._terms, _Plurals([]) if self._is_english else source)

    def uses(self, sentence: str) -> list[Use]:
        """In the sentence's order."""
        pieces, spans = _pieces(sentence if self._terms else "")
        uses = [
            Use((spans[first][0], spans[first + len(key) - 1][1]), self._terms[key])
            for key, places in self._finder.find(pieces, sentence).items()
            for first in places[:: len(key)]
        ]
        if self._is_english:
            uses = [use._replace(frame=_frame(sentence, use)) for use in uses]
        return sorted(uses, key=lambda use: use.span)

    def renderings(self, term: Term, translation: str) -> list[Span]:
        """Where the term stands in one of its allowed renderings."""
        return sorted({span for one in term.allowed for span in self._places(one, translation)})

    def forbidden(self, uses: Sequence[Use], translation: str) -> list[Span]:
        """Where a forbidden rendering stands, unless an allowed one fits that place as closely."""

        def misfit(rendering: Pieces, span: Span) -> int:
            return abs(span[1] - span[0] - len(" ".join(rendering)))

        allowed = [
            (span, misfit(one, span))
            for use in uses
            for one in use.term.allowed
            for span in self._places(one, translation)
        ]
        found = {
            (start, end)
            for use in uses
            for one in use.term.forbidden
            for start, end in self._places(one, translation)
            if not any(
                a <= start and end <= b and (b - a > end - start or n <= misfit(one, (start, end)))
                for (a, b), n in allowed
            )
        }
        return sorted(found)

    def _places(self, rendering: Pieces, translation: str) -> Iterator[Span]:
        """Stricter than `check`, where a doubt excuses a translator: Lieferung is no Lieferant."""
        pieces, spans = _pieces(translation)
        joined = "".join(rendering)
        if UNSPACED.search(joined):
            rendering = tuple(
                PIECE.findall(OKURIGANA.sub("", " ".join(rendering).replace(" ", "")))
            )
        inner = range(1, len(rendering) - 1)
        for start, piece in enumerate(pieces):
            run = pieces[start : start + len(rendering)]
            if len(run) == len(rendering) and all(
                self._holds(token, word) or (n in inner and _are_particles(token, word))
                for n, (token, word) in enumerate(zip(run, rendering, strict=True))
            ):
                yield spans[start][0], spans[start + len(run) - 1][1]
            elif self._holds(piece, joined) or (
                len(rendering) == 1
                and not (start and translation[spans[start][0]].isupper())
                and any(self._are_halves(later, piece, joined) for later in pieces[start + 1 :])
            ):
                yield spans[start]

    def _are_halves(self, particle: str, verb: str, word: str) -> bool:
        """As in "wählen Sie aus", of auswählen."""
        stem = word.removeprefix(particle)
        return (
            len(particle) > 1
            and _SHORTEST_PART <= len(stem) < len(word)
            and self._is_form(verb, stem)
        )

    def _holds(self, token: str, word: str) -> bool:
        """Whether the token is a form of the word, or a compound that has it."""
        if self._is_form(token, word):
            return True
        if len(word) < _SHORTEST_PART or len(token) < len(word):
            return False
        tails = (token[start:] for start in range(2, len(token) - _SHORTEST_PART + 1))
        if token.startswith(word) or any(
            self._is_form(tail, word) and (word in tail or len(tail) <= len(word) + 1)
            for tail in tails
        ):
            return True
        cuts = range(2, len(word) - _SHORTEST_PART)  # for an infix, as in ausgewählt
        return any(token[:n] == word[:n] and self._is_form(token[n + 2 :], word[n:]) for n in cuts)

    def _is_form(self, token: str, word: str) -> bool:
        heads = self._inflection.heads
        if token == word or heads.get(token, token) == heads.get(word, word):
            return True
        token, word = folded(token), folded(word)
        if len(word) < _SHORTEST_PART or not word[-1].isalpha():
            return len(word) > 1 and word[-1].isalpha() and token == f"{word}s"
        stem = word[: max(len(word) - 2, _SHORTEST_PART)]
        shared = next(n for n in range(len(word), -1, -1) if token.startswith(word[:n]))
        return shared >= len(stem) and len(token) - shared <= LONGEST_ENDING


def load_glossary(
    paths: Sequence[Path],
    languages: Sequence[str],
    sentences: Iterable[str] = (),
    encoding: str | None = None,
    translate: Callable[[list[str]], Iterable[str]] = lambda terms: (),
) -> Glossary:
    """Each path is what `embed` takes as `known`, or a lexicon folder, over which the files hold.

    The direction of a file that doesn't name its languages shows in the source `sentences`, and in
    what `translate` makes of its words. In a tie, its first column is the source.
    """
    pair: Pair = languages[0], languages[1]
    folders = [path for path in paths if (path / MANIFEST).exists()]
    files = [spooled(path) for path in paths if path not in folders]

    def target_text() -> Iterator[str]:
        for file in files:
            found = gather_review(None, [file], dict.fromkeys(pair, ()), encoding).review.decisions
            yield from translate([w for r in found[:_PROBED_TERMS] for w in (r.source, r.target)])

    texts = {pair[0]: sentences, pair[1]: target_text()}
    given = between(read_known(files, texts, encoding), pair)
    records: list[Record] = []
    headwords: list[list[list[str]]] = [[], []]
    for folder in folders:
        store = Store(folder)
        codes = [matching_codes(code, store.summary["order"])[:1] for code in pair]
        if "-".join(sorted(codes[0] + codes[1])) not in store.summary["pairs"]:
            raise LexbridgeError(f"{folder} has no lexicon of `{pair[0]}` and `{pair[1]}`.")
        own = codes[0][0], codes[1][0]
        records += _folder_records(folder, store, own, given)
        for groups, way in zip(headwords, (own, own[::-1]), strict=True):
            groups += (headword.forms for headword in store.listings(way, HEADWORDS))
    records += given
    if not any(record.accepted or record.status for record in records):
        names = ", ".join(map(str, paths))
        raise LexbridgeError(f"{names} has no terms in `{pair[0]}` and `{pair[1]}`.")
    return Glossary(records, headwords)


def _folder_records(
    folder: Path, store: Store, pair: Pair, given: Sequence[Record]
) -> list[Record]:
    """The decisions that bind, and the likely terms whose translation the text leaves sure."""
    spelt = partial(normalise, language=pair[0])
    review = gather_review(folder, [], dict.fromkeys(store.summary["order"], ())).review
    decided = between(review.decisions, pair)
    commonest = [word for word, _ in store.spellings(pair, WORDS)[:_COMMONEST]]
    grammar = {word for word in commonest if len(word) <= LONGEST_PARTICLE}
    settled = {
        spelt(r.source) for r in [*decided, *given] if r.accepted or r.decision == NOT_A_TERM
    }
    learnt = [
        Record(pair, term.text, found.word, ACCEPT)
        for term in store.listings(pair, TERMS)
        if (term.termhood or 0) >= LIKELY_TERM and term.translations[0].score >= SURE
        if not settled.intersection(map(spelt, [term.text, *term.forms]))
        for found in term.translations
        if found is term.translations[0]
        or (found.together >= FURTHER[0] and found.score >= FURTHER[1])
    ]
    return [*learnt, *binding(decided, given, grammar, spelt)]


def _frame(sentence: str, use: Use) -> str:
    """A glossary's renderings are mostly nouns, in the singular."""
    start, end = use.span
    ending = "s" * (sentence[end - 1] == "s" and not use.term.text.endswith("s"))
    if not start and _DETERMINER.match(sentence, end):
        return "{} of"
    if _BEFORE_VERB.search(sentence, endpos=start) or _DETERMINER.match(sentence, end):
        return f"perform{ending} a {{}}{' of' * bool(_OBJECT.match(sentence, end))}"
    return "{}" + ending * (" " not in use.rendering and not use.rendering.endswith("s"))


def _are_particles(*words: str) -> bool:
    return all(
        len(word) <= LONGEST_PARTICLE and not UNSPACED.match(word) and word.isalpha()
        for word in words
    )


def _plain(text: str) -> str:
    return text.replace("\u2019", "'").replace("\u0130", "i")


def _pieces(text: str) -> tuple[list[str], list[Span]]:
    found = list(PIECE.finditer(MARK.sub("\0", _plain(text))))
    return [piece[0].lower() for piece in found], [piece.span() for piece in found]
