"""Rare names, for a model that has a language from one small text.

Such a model drops a rare name, or writes a common one in its place. So it is shown a common name
as a stand-in, and the rare one's spelling takes that one's place in the translation. The names
and their spellings come from the links of the training pairs.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import regex
from anyascii import anyascii
from rapidfuzz.distance import Levenshtein, Prefix

from lexbridge.atomic import write_json
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.markup import Span
from lexbridge.corpus.text import UNSPACED
from lexbridge.errors import LexbridgeError
from lexbridge.settings.methods import AlignerSettings
from lexbridge.translation.folder import NAMES

# Japanese writes foreign names in katakana. Other unspaced text has no words that could be names.
_TOKEN = regex.compile(rf"[\p{{Katakana}}ー]+|(?:(?!{UNSPACED.pattern})\w)+|\S")
_LONGEST_ALIGNED = 150  # tokens
_LEAST_LIKENESS = 0.5  # of a name's two spellings
_COMMON = 20  # uses, from which a model knows a name
_RELIABLE = 0.67  # the share of a stand-in's uses, on either side, that are linked to each other
# A name has idioms, which a model would carry over, if it is this share of all names' uses (in
# Christ), or if this share of its uses are beside one word (the Pharisees).
_MOST_OF_ALL, _MOST_BESIDE_ONE = 0.1, 0.4
_MOST_UNINFLECTED = 0.9  # the share of its commonest form, in a name that inflects
_LEAST_EXAMPLES = 50  # names, from which new ones are transliterated
_UNSEEN_CONTEXT = 0.03  # added to the share of a stand-in's uses that are beside some word
_SAME_ENDING = 100  # multiplies the odds of a stand-in that inflects as the name does
_SHORTEST_STEM, _LONGEST_AFFIX = 3, 5  # letters
_UNSEEN_TRIGRAM = 3e-4  # added to a trigram's share among the names' or the other words'
_LEAST_LOG_ODDS = 2  # that a sentence's first word is a name
_WINDOWS = [(before, after) for before in range(3) for after in range(4)]  # letters of context


@dataclass(frozen=True)
class StandIn:
    """A common name."""

    name: str
    forms: list[str]  # in the target language, the commonest first
    inflects: bool
    uses: int
    neighbours: dict[str, int]  # how often it has each of `_neighbours`

    def fit(self, neighbours: Iterable[str], spelling: str) -> float:
        """Naive Bayes, since a place has other neighbours than a person.

        Where names inflect, those that end alike take the same endings.
        """
        shares = (self.neighbours.get(one, 0) / self.uses + _UNSEEN_CONTEXT for one in neighbours)
        inflects_alike = self.inflects and spelling[-1] == self.forms[0][-1]
        return self.uses * math.prod(shares) * (_SAME_ENDING if inflects_alike else 1)

    def replaced(self, word: str, spelling: str) -> str | None:
        """If the word is a form of this name, `spelling` with the same affixes."""
        plain = self.forms[0]
        stems = {plain[: Prefix.similarity(plain, form)] for form in self.forms}
        for stem in sorted(stems, key=len, reverse=True):
            if (stem == plain or len(stem) >= _SHORTEST_STEM) and (affixes := _affixes(word, stem)):
                own_ending = plain[len(stem) :]
                if spelling.endswith(own_ending):
                    return affixes[0] + spelling.removesuffix(own_ending) + affixes[1]
                return affixes[0] + spelling
        if word not in self.forms:
            return None
        prefix, found, ending = word.partition(plain.lower())
        return prefix + spelling.lower() + ending if found else spelling


class RareName(NamedTuple):
    spelling: str  # in the target language
    stand_in: StandIn

    def hidden(self, word: str) -> str | None:
        """If the word is a form of this name, its stand-in with the same affixes."""
        if not (affixes := _affixes(word, self.spelling)):
            return None
        prefix, ending = affixes
        return prefix + self.stand_in.forms[0] + ending

    def restored(self, word: str) -> str | None:
        return self.stand_in.replaced(word, self.spelling)


@dataclass(frozen=True)
class Disguise:
    """One sentence's rare names, by their spellings in the source."""

    names: Mapping[str, RareName] = field(default_factory=dict)
    inflects: bool = False  # whether the target language gives names endings

    def source(self, text: str) -> str:
        stand_ins = {word: name.stand_in.name for word, name in self.names.items()}
        return self._edited(text, [stand_ins.get])

    def target(self, text: str) -> str:
        return self._edited(text, [name.hidden for name in self.names.values()])

    def read(self, output: str) -> str:
        """With the rare names for their stand-ins."""
        return self._edited(output, [name.restored for name in self.names.values()])

    def lost(self, translation: str) -> int:
        """How many of the names it lacks."""

        def is_form(word: str, spelling: str) -> bool:
            if self.inflects:
                return bool(_affixes(word, spelling[: max(_SHORTEST_STEM, len(spelling) - 2)]))
            is_prefixed = word.istitle() and word.endswith(spelling.lower())  # as in Wagalilaya
            return word.endswith(spelling) or (is_prefixed and len(spelling) > _LONGEST_AFFIX)

        words = _TOKEN.findall(translation) if self.names else []
        spellings = [name.spelling for name in self.names.values()]
        return sum(not any(is_form(word, spelling) for word in words) for spelling in spellings)

    def _edited(self, text: str, edits: Sequence[Callable[[str], str | None]]) -> str:
        """Each word is replaced by the first of the `edits` that gives anything for it."""

        def edited(word: regex.Match) -> str:
            return next(filter(None, (edit(word[0]) for edit in edits)), word[0])

        return _TOKEN.sub(edited, text) if self.names else text


@dataclass(frozen=True)
class Names:
    languages: list[str]
    spellings: dict[str, str]  # each name's commonest form in the target language
    common: frozenset[str]  # those that need no stand-in
    stand_ins: list[StandIn]
    words: frozenset[str]  # all of the source text's, in lower case

    @classmethod
    def learn(
        cls,
        pairs: Iterable[Sequence[str]],
        languages: list[str],
        aligner: AlignerSettings,
        earlier: Self | None = None,
    ) -> Self | None:
        """The pairs' names, added to those of an `earlier` adaptation.

        There are no new ones if no name is common, or if capitals mostly mark other words, as in
        German.
        """
        tokenized = (list(map(_TOKEN.findall, pair)) for pair in pairs)
        tokens = [pair for pair in tokenized if max(map(len, pair)) <= _LONGEST_ALIGNED]
        counts = [Counter(word for pair in tokens for word in pair[side]) for side in (0, 1)]
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        neighbours: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence, place, form in _linked_names(tokens, counts, aligner):
            forms[sentence[place]][form] += 1
            neighbours[sentence[place]].update(_neighbours(sentence, place))
        capitalised = {
            word
            for sentence, _ in tokens
            for place, word in enumerate(sentence)
            if _is_capitalised(word)
            and _is_inside(sentence, place)
            and word.lower() not in counts[0]
        }
        old = earlier or cls(languages, {}, frozenset(), [], frozenset())
        stand_ins = old.stand_ins or list(_stand_ins(forms, neighbours, counts))
        if not stand_ins or 2 * len(capitalised & forms.keys()) < len(capitalised):
            return earlier
        spellings = {
            name: own.most_common(1)[0][0]
            for name, own in forms.items()
            if 2 * own.total() >= counts[0][name]
        }
        common = old.common | {name for name in spellings if counts[0][name] >= _COMMON}
        words = old.words | set(map(str.lower, counts[0]))
        return cls(languages, old.spellings | spellings, common, stand_ins, words)

    def save(self, folder: Path) -> None:
        sets = {"common": sorted(self.common), "words": sorted(self.words)}
        write_json(folder / NAMES, asdict(self) | sets)

    @classmethod
    def load(cls, folder: Path, languages: Sequence[str] | None) -> Self | None:
        """None unless the folder has names for these languages."""
        if not languages or not (folder / NAMES).exists():
            return None
        try:
            stored = json.loads((folder / NAMES).read_bytes())
            stored["stand_ins"] = [StandIn(**fields) for fields in stored["stand_ins"]]
            stored |= {key: frozenset(stored[key]) for key in ("common", "words")}
            names = cls(**stored)
        except (ValueError, KeyError, TypeError) as error:
            raise LexbridgeError(
                f"{folder} is damaged: {NAMES} can't be read. Copy it again, or delete it."
            ) from error
        return names if names.languages == list(languages) else None

    def disguise(self, sentence: str, terms: Mapping[Span, str]) -> Disguise:
        """`terms` are a glossary's renderings, by their places in the sentence. They hold."""
        found = list(_TOKEN.finditer(sentence))
        tokens = [token[0] for token in found]
        taken = [self.spellings[word] for word in tokens if word in self.common]
        names: dict[str, RareName] = {}
        for place, token in enumerate(found):
            if token[0] in names or not (spelling := self._rare_spelling(tokens, place)):
                continue
            if any(start <= token.start() < end for start, end in terms):
                spelling = terms.get(token.span(), "")
            free = [one for one in self.stand_ins if not any(_clash(one, word) for word in taken)]
            if _TOKEN.fullmatch(spelling) and free:
                best = max(free, key=lambda one: one.fit(_neighbours(tokens, place), spelling))
                names[token[0]] = RareName(spelling, best)
                taken.append(best.forms[0])
        return Disguise(names, any(one.inflects for one in self.stand_ins))

    def _rare_spelling(self, tokens: Sequence[str], place: int) -> str | None:
        word = tokens[place]
        if word in self.spellings:
            return None if word in self.common else self.spellings[word]
        if not _is_capitalised(word) or word.lower() in self.words:
            return None
        is_name = _is_inside(tokens, place) or self._log_odds(word) > _LEAST_LOG_ODDS
        has_examples = len(self.spellings) >= _LEAST_EXAMPLES
        return self._transliterate(word) if is_name and has_examples else None

    def _log_odds(self, word: str) -> float:
        """That it is a name, by its letters."""
        as_name, as_word = (
            sum(math.log(shares.get(trigram, 0) + _UNSEEN_TRIGRAM) for trigram in _trigrams(word))
            for shares in self._trigram_shares
        )
        return as_name - as_word

    @cached_property
    def _trigram_shares(self) -> list[dict[str, float]]:
        """Among the names' trigrams, and among the other words'."""
        shares = []
        for words in (self.spellings, self.words.difference(map(str.lower, self.spellings))):
            counts = Counter(trigram for word in words for trigram in _trigrams(word))
            total = counts.total()
            shares.append({trigram: count / total for trigram, count in counts.items()})
        return shares

    @cached_property
    def _transliterate(self) -> Callable[[str], str]:
        """Where most names are copied, so is a new one."""
        copied = sum(name == spelling for name, spelling in self.spellings.items())
        return str if 2 * copied > len(self.spellings) else Transliterator(self.spellings.items())


def _linked_names(
    pairs: Sequence[Sequence[Sequence[str]]],
    counts: Sequence[Counter[str]],
    settings: AlignerSettings,
) -> Iterator[tuple[Sequence[str], int, str]]:
    """A source sentence, the place of a name in it, and that name in the translation.

    A name is spelt alike on both sides, and is mostly capitalised on each side that has capitals,
    of which there must be one.
    """
    from lexbridge.alignment.aligner import Aligner
    from lexbridge.alignment.bitext import Bitext

    def may_be_name(word: str, side: int) -> bool:
        if word.lower() == word.upper():
            return len(word) > 1 and word[0].isalpha()
        return not word.isupper() and counts[side][word.lower()] < counts[side][word]

    if not pairs:
        return
    text = Bitext.of([[[word.lower() for word in side] for side in pair] for pair in pairs])
    links = Aligner.train(text, settings).align(text)
    source_ids, target_ids = (
        side.ids[side.starts[links.pairs] + places]
        for side, places in zip(text.sides, (links.first, links.second), strict=True)
    )
    alike = text.spellings[0].likeness(text.spellings[1], source_ids, target_ids) >= _LEAST_LIKENESS
    columns = (column[alike].tolist() for column in (links.pairs, links.first, links.second))
    for pair, first, second in zip(*columns, strict=True):
        name, form = pairs[pair][0][first], pairs[pair][1][second]
        has_capital = name != name.lower() or form != form.lower()
        if has_capital and may_be_name(name, 0) and may_be_name(form, 1):
            yield pairs[pair][0], first, form


def _stand_ins(
    forms: Mapping[str, Counter[str]],
    neighbours: Mapping[str, Counter[str]],
    counts: Sequence[Counter[str]],
) -> Iterator[StandIn]:
    """The common names that are always translated, and only as themselves."""
    most_uses = max(_MOST_OF_ALL * sum(own.total() for own in forms.values()), 5 * _COMMON)
    for name, own in forms.items():
        uses, ranked = own.total(), [form for form, _ in own.most_common()]
        has_idioms = uses > most_uses or max(neighbours[name].values()) > _MOST_BESIDE_ONE * uses
        is_reliable = uses >= _RELIABLE * max(counts[0][name], counts[1][ranked[0]])
        if uses >= _COMMON and is_reliable and not has_idioms:
            inflects = own[ranked[0]] < _MOST_UNINFLECTED * uses
            yield StandIn(name, ranked, inflects, uses, dict(neighbours[name]))


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and word[1:].islower()


def _is_inside(tokens: Sequence[str], place: int) -> bool:
    """Whether it can't be a sentence's first word."""
    return place > 0 and (tokens[place - 1][0].isalpha() or tokens[place - 1] in ",;(")


def _neighbours(tokens: Sequence[str], place: int) -> list[str]:
    before, after = ["^", *tokens][place].lower(), [*tokens, "."][place + 1].lower()
    return [f"{before} _", f"_ {after}"] if after[0].isalpha() else [f"{before} _"]


def _clash(stand_in: StandIn, word: str) -> bool:
    """Whether either could be taken for a form of the other."""
    begins_alike = word[:_SHORTEST_STEM] == stand_in.forms[0][:_SHORTEST_STEM]
    return begins_alike or bool(stand_in.replaced(word, word))


def _affixes(word: str, stem: str) -> Pair | None:
    """What the word has before and after the stem, if it is a form of it."""
    prefix, found, ending = word.partition(stem)
    return (prefix, ending) if found and max(len(prefix), len(ending)) <= _LONGEST_AFFIX else None


def _trigrams(word: str) -> list[str]:
    padded = f"^{word.lower()}$"
    return [padded[start : start + 3] for start in range(len(word))]


class Transliterator:
    """Each letter becomes what it became in the known names, by a vote of its contexts."""

    def __init__(self, names: Iterable[Pair]) -> None:
        self._counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        for source, target in names:
            source = source.lower()
            for place, letters in enumerate(_letter_links(source, target.lower())):
                for context in _contexts(source, place):
                    self._counts[context][letters] += 1

    def __call__(self, name: str) -> str:
        """A letter that no name had stays as it is."""
        source, spelling = name.lower(), ""
        for place, letter in enumerate(source):
            votes: dict[str, float] = defaultdict(float)
            for context in _contexts(source, place):
                counts = self._counts.get(context, Counter())
                for letters, count in counts.items():
                    votes[letters] += count / (counts.total() + 0.5)
            spelling += max(votes, key=votes.__getitem__, default=letter)
        return spelling.capitalize() or name


def _contexts(word: str, place: int) -> list[tuple[int, str]]:
    padded, centre = f"  {word}   ", place + 2
    return [(before, padded[centre - before : centre + after + 1]) for before, after in _WINDOWS]


def _letter_links(source: str, target: str) -> list[str]:
    """What each letter of `source` becomes, by the edits between the two in Latin letters."""
    sounds = [[anyascii(letter).lower() or "?" for letter in word] for word in (source, target)]
    owners = [place for place, sound in enumerate(sounds[0]) for _ in sound]
    linked = [  # for each Latin letter of the target, a place in the source
        owners[max(0, min(edit.src_start + offset, edit.src_end - 1))]
        for edit in Levenshtein.opcodes("".join(sounds[0]), "".join(sounds[1]))
        for offset in range(edit.dest_end - edit.dest_start)
    ]
    parts, start = [""] * len(source), 0
    for letter, sound in zip(target, sounds[1], strict=True):
        parts[linked[start]] += letter
        start += len(sound)
    return parts
