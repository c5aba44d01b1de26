"""The search for one sentence's translation: what to try, and which result to keep."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

import regex

from lexbridge.corpus.markup import Span
from lexbridge.lexicon.findings import FORBIDDEN, MISSING, NAME, NUMBER, OMITTED, PLACEHOLDER
from lexbridge.lexicon.literals import changed_numbers
from lexbridge.translation import faults
from lexbridge.translation.faults import LOOP, TAG_PLACE, UNKNOWN_WORD, UNTRANSLATED, size
from lexbridge.translation.glossary import Glossary, Use
from lexbridge.translation.layout import LETTER, MARK, Sentence
from lexbridge.translation.links import Links
from lexbridge.translation.masking import Masking, glued, whole
from lexbridge.translation.names import Disguise
from lexbridge.translation.protection import Alphabet
from lexbridge.translation.translator import UNKNOWN, Hypothesis, Query, Translator

_STOP = regex.compile(r"(?<=\w\w[.!?;]) |(?<=；)(?=.)")
_COMMA = regex.compile(r"(?<=[:,]) |(?<=[：，、])")
_ARTICLE = regex.compile(r"\b\p{L}{1,5}[ '’]")
_ARTICLE_BEFORE = regex.compile(f"{_ARTICLE.pattern}$")
_ARTICLES = 6  # that are tried before a forced term
_DOUBT = 0.5  # each failed check multiplies the confidence by this
_PARTLY = "partly missing"  # from some of a term's places, where a pronoun may rightly stand
_COSTS = {_PARTLY: 1, MISSING: 2, NAME: 2, UNKNOWN_WORD: 2}
_USUAL_COST = 6  # of any other fault
_POOLED = 2  # hypotheses of each search for terms


@dataclass(frozen=True)
class Plan:
    """One way to put a sentence to the model."""

    numbered: bool = False  # see `Masking`
    masked: tuple[str, ...] = ()
    is_disguised: bool = False  # common names stand in for the rare ones
    inserted: tuple[Use, ...] = ()  # terms whose renderings are written into the source
    is_reworded: bool = False  # each of them in its frame
    prefix: str = ""
    banned: tuple[str, ...] = ()
    may_repeat: bool = True
    is_cut: bool = False  # into clauses, each translated by itself

    @property
    def is_for_terms(self) -> bool:
        return bool(self.inserted or self.prefix)


@dataclass(frozen=True)
class Draft:
    text: str  # with marks
    plan: Plan
    log_probability: float  # the mean of its tokens'
    faults: tuple[str, ...]

    @property
    def confidence(self) -> float:
        return math.exp(self.log_probability) * _DOUBT ** len(set(self.faults))

    @property
    def cost(self) -> int:
        """A term can still be forced, but what is lost stays lost."""
        return sum(_COSTS.get(fault, _USUAL_COST) for fault in self.faults)


class Drafter:
    def __init__(
        self,
        sentence: Sentence,
        translator: Translator,
        alphabet: Alphabet,
        glossary: Glossary,
        tag: str,
    ) -> None:
        """`tag` names the target language to a model that has several."""
        self._sentence, self._source, self._tag = sentence, sentence.text, tag
        self._translator, self._alphabet, self._glossary = translator, alphabet, glossary
        self._uses = glossary.uses(self._source)
        self._disguise = Disguise()
        if translator.names and not tag:
            terms = {use.span: use.rendering for use in self._uses}
            self._disguise = translator.names.disguise(self._source, terms)
        self._tried: list[Plan] = []
        self._drafts: list[Draft] = []
        self._forced: list[Use] = []  # the terms that the model didn't write by itself
        self._inflected = 0  # how many of them it has had the chance to inflect
        self._score = cache(lambda *pair: translator.score([pair])[0])

    def next_plans(self) -> list[Plan]:
        if not LETTER.search(self._source):
            return []
        plans = self._remedies(self._best()) if self._drafts else [Plan()]
        new = [plan for plan in plans if plan not in self._tried]
        if not new and self._inflected < len(self._forced):
            new = list(self._inflecting(self._best()))
        self._tried += new
        return new

    def query(self, plan: Plan) -> Query:
        source, masking = self._source_with(plan.inserted, plan), self._masking(plan)
        lines = map(masking.show_source, _clauses(source) if plan.is_cut else [source])
        return Query(
            "\n".join(lines), masking.show_target(plan.prefix), plan.banned, plan.may_repeat
        )

    def take(self, plan: Plan, hypotheses: Sequence[Hypothesis]) -> None:
        drafts = []
        for hypothesis in hypotheses:
            text = self._with_unknown(self._masking(plan).read(hypothesis.text))
            unknown = (UNKNOWN_WORD,) * (UNKNOWN in text)
            text = " ".join(text.replace(UNKNOWN, "").split())
            text = faults.with_accents(self._source, faults.with_digits(self._source, text))
            for use in self._forced:
                if use.is_verb:
                    text = use.without_coinage(text)
            drafts.append(
                Draft(text, plan, hypothesis.log_probability, self._faults(text) + unknown)
            )
            if not drafts[-1].faults and not plan.is_for_terms:
                break
        self._drafts += sorted(drafts, key=lambda draft: draft.cost)[:_POOLED]

    def finish(self) -> Draft:
        """The best draft, with its tags. What it lost is put back, but is still a fault."""
        if not self._drafts:
            draft = Draft(self._source, Plan(), 0.0, ())
        elif missing := self._missing((draft := self._best()).text):
            # The last resort, for a model that neither copies a rendering nor can be led to it.
            places = self._places(draft, missing)
            text = _replaced(draft.text, [(span, use.rendering) for span, use in places])
            draft = self._rescored(replace(draft, text=text, faults=self._faults(text)))
        text, found = draft.text, [fault for fault in draft.faults if fault != _PARTLY]
        if LOOP in found:
            text = faults.without_loops(text)
        if not size(text):
            text = self._source
        if {PLACEHOLDER, NUMBER, LOOP}.intersection(found):
            text = self._with_lost(draft.plan, text)
        if faults.is_untranslated(self._source, text):
            found.append(UNTRANSLATED)
        if self._sentence.copied_letters > size(self._source) or self._unknown_words():
            found.append(UNKNOWN_WORD)
        text = glued(self._source, faults.with_quotes(self._source, text))
        if self._sentence.tags:
            wordings = _wordings(self._forced, draft.plan)
            pairs = [replace(t, span=_shifted(t.span, wordings)) for t in self._sentence.tags]
            text, are_placed = self._links(draft.plan, text, self._forced).with_tags(pairs)
            if not are_placed:
                found.append(TAG_PLACE)
        return replace(draft, text=text, faults=tuple(found))

    def _with_lost(self, plan: Plan, text: str) -> str:
        """With each mark once, and with the source's numbers in place of any that were made up."""
        text = MARK.sub(lambda mark: mark[0] * (mark.string.index(mark[0]) == mark.start()), text)
        lost, new = changed_numbers(self._source, text)
        for right, wrong in zip(lost, new, strict=False):
            text = whole(wrong).sub(right, text, count=1)
        found = [whole(number).search(self._source) for number in lost[len(new) :]]
        found += [mark for mark in MARK.finditer(self._source) if mark[0] not in text]
        text = self._links(plan, text).with_lost(one.span() for one in found if one)
        return faults.put_in_turn(self._sentence, text)

    def _faults(self, text: str) -> tuple[str, ...]:
        found = faults.find_faults(self._sentence, text)
        found += [NAME] * self._disguise.lost(text)
        found += [MISSING] * len(self._missing(text)) + [_PARTLY] * bool(self._partly(text))
        return (*found, *[FORBIDDEN] * len(self._glossary.forbidden(self._uses, text)))

    def _missing(self, text: str) -> list[Use]:
        uses = (use for use in self._uses if use.rendering)
        return [use for use in uses if not self._glossary.renderings(use.term, text)]

    def _partly(self, text: str) -> list[Use]:
        terms = [use.term for use in self._uses]
        counts = (len(self._glossary.renderings(term, text)) for term in terms)
        return [u for u, n in zip(self._uses, counts, strict=True) if 0 < n < terms.count(u.term)]

    def _best(self) -> Draft:
        """The likeliest of those with the fewest faults."""
        least = min(draft.cost for draft in self._drafts)
        drafts = [draft for draft in self._drafts if draft.cost == least]
        if any(draft.plan.is_for_terms for draft in drafts):
            drafts = list(map(self._rescored, drafts))
        return max(drafts, key=lambda draft: draft.log_probability)

    def _rescored(self, draft: Draft) -> Draft:
        """On one scale, however it was found.

        The source as it is knows the terms' grammar. With their renderings in it, it tells a
        translation that has them in the right place from one that only adds them.
        """
        masking = self._masking(replace(draft.plan, masked=()))
        plans = Plan(), Plan(is_reworded=True)
        sources = self._source, *(self._source_with(self._forced, plan) for plan in plans)
        target = masking.show_target(draft.text)
        scores = [self._score(masking.show_source(source), target) for source in sources]
        if not all(scores):
            return draft
        plain, *inserted = map(fmean, scores)
        # A model readily copies a noun into a verb's place. Only the rewording shows that.
        if not any(use.is_verb for use in self._forced):
            inserted = [max(inserted)]
        return replace(draft, log_probability=fmean([plain, *inserted]))

    def _remedies(self, draft: Draft) -> Iterator[Plan]:
        plan, found = replace(draft.plan, prefix=""), set(draft.faults)
        lost = changed_numbers(self._source, draft.text)[0]
        if lost := lost + faults.lost_stars(self._source, draft.text):
            yield replace(plan, masked=tuple(dict.fromkeys([*plan.masked, *lost])))
        if found & {PLACEHOLDER, NUMBER}:
            numbered = replace(plan, numbered=True)
            if self._masking(numbered).labels != self._masking(plan).labels:
                yield numbered
        if NAME in found:
            yield replace(plan, is_disguised=True)
        if LOOP in found:
            yield replace(plan, may_repeat=False)
        if found & {OMITTED, LOOP, PLACEHOLDER, NUMBER} and _clauses(self._source)[1:]:
            yield replace(plan, is_cut=True)
        unwanted = [draft.text[a:b] for a, b in self._glossary.forbidden(self._uses, draft.text)]
        if unwanted := unwanted + [UNKNOWN] * (UNKNOWN_WORD in found):
            yield replace(draft.plan, banned=tuple(dict.fromkeys([*plan.banned, *unwanted])))
        if found & {MISSING, _PARTLY}:
            yield from self._term_plans(draft, self._missing(draft.text))

    def _term_plans(self, draft: Draft, missing: Sequence[Use]) -> Iterator[Plan]:
        """The ways to get terms out. Their results are pooled, and the model chooses."""
        wanted = [*missing, *self._partly(draft.text), *draft.plan.inserted]
        self._forced = [use for use in self._uses if use in wanted or use in self._forced]
        uses = tuple(use for use in self._uses if use in wanted)
        yield replace(draft.plan, inserted=uses)
        if any(use.frame != "{}" for use in missing):
            yield replace(draft.plan, inserted=uses, is_reworded=True)
        if verbs := [use.rendering for use in missing if use.is_verb]:
            masked = tuple(dict.fromkeys([*draft.plan.masked, *verbs]))  # so that they stay nouns
            yield replace(draft.plan, inserted=uses, is_reworded=True, prefix="", masked=masked)
        if ignored := [use.rendering for use in missing if use in draft.plan.inserted]:
            yield replace(draft.plan, prefix="", masked=(*draft.plan.masked, *ignored))
        if draft.plan.is_cut or not missing or not (places := self._places(draft, missing)):
            return
        span, use = places[0]
        if self._alphabet.can_write(use.rendering):
            others = tuple(one for one in uses if one != use or one in draft.plan.inserted)
            prefix = _replaced(draft.text[: span[1]], [(span, use.rendering)])
            yield replace(draft.plan, inserted=others, prefix=prefix)

    def _inflecting(self, draft: Draft) -> Iterator[Plan]:
        """A copied rendering lacks its ending. The model goes on from it, and sees the term."""
        places = [
            (span, use)
            for use in self._forced
            for span in self._glossary.renderings(use.term, draft.text)[:1]
        ]
        places.sort(key=lambda place: place[0])
        for number, (span, use) in enumerate(places[self._inflected :], self._inflected):
            self._inflected = number + 1
            later = [one for _, one in places[number + 1 :]]
            others = tuple(one for one in self._forced if one in later and one.term is not use.term)
            if draft.plan.is_cut or not self._alphabet.can_write(use.rendering):
                continue
            old, prefix = draft.text[: span[1]], self._with_article(draft, span)
            self._drafts = [replace(d, text=d.text.replace(old, prefix, 1)) for d in self._drafts]
            if use in draft.plan.inserted or prefix != old:
                yield replace(draft.plan, inserted=others, prefix=prefix)
                return

    def _with_article(self, draft: Draft, span: Span) -> str:
        """The draft to the span's end. The short word before it was chosen too soon to agree."""
        text, masking = draft.text[: span[1]], self._masking(replace(draft.plan, masked=()))
        if not (article := _ARTICLE_BEFORE.search(text, endpos=span[0])):
            return text
        source, before = masking.show_source(self._source), text[: article.start()]
        options = [text]
        for guess in self._translator.continuations(
            Query(source, masking.show_target(before)), _ARTICLES
        ):
            guess = masking.read(guess)
            if guess.startswith(before) and (other := _ARTICLE.match(guess, len(before))):
                options.append(before + other[0] + text[span[0] :])
        found, rest = self._faults(draft.text), draft.text[span[1] :]
        options = [one for one in options if self._faults(one + rest) == found]
        return max(options, key=lambda one: sum(self._score(source, masking.show_target(one))[:-1]))

    def _places(self, draft: Draft, missing: Sequence[Use]) -> list[tuple[Span, Use]]:
        """What the draft has in the place of each term, in its order."""
        links = self._links(draft.plan, draft.text, draft.plan.inserted)
        if links.are_guesses:
            return []
        taken = [piece.span() for piece in regex.finditer(r"\p{Co}|\d+", draft.text)]
        for use in self._uses:
            taken += self._glossary.renderings(use.term, draft.text)
        places, wordings = [], _wordings(draft.plan.inserted, draft.plan)
        for use in missing:
            if span := links.find(_shifted(use.span, wordings), taken):
                taken.append(span)
                places.append((span, use))
        return sorted(places, key=lambda place: place[0])

    def _source_with(self, uses: Sequence[Use], plan: Plan) -> str:
        return _replaced(self._source, _wordings(uses, plan))

    def _masking(self, plan: Plan) -> Masking:
        disguise = self._disguise if plan.is_disguised else Disguise()
        return Masking(
            self._source, plan.masked, plan.numbered, self._alphabet, self._tag, disguise
        )

    def _links(self, plan: Plan, text: str, inserted: Sequence[Use] = ()) -> Links:
        return Links(self._translator, self._masking(plan), self._source_with(inserted, plan), text)

    def _with_unknown(self, output: str) -> str:
        """An unknown token is a rendering's letter or, among whole words, one of the source's."""
        if UNKNOWN not in output:
            return output
        if self._translator.reads_words:
            spans = [mark.span() for mark in MARK.finditer(self._source) if mark[0] not in output]
            spans += self._unknown_words()[: max(output.count(UNKNOWN) - len(spans), 0)]
            for start, end in sorted(spans):
                output = output.replace(UNKNOWN, self._source[start:end], 1)
            return output
        for word in (word for use in self._uses for word in use.rendering.split()):
            spelt = "".join(c if self._alphabet.knows(1, c) else UNKNOWN for c in word)
            if spelt.replace(UNKNOWN, ""):
                output = output.replace(spelt, word)
        return output

    def _unknown_words(self) -> list[Span]:
        """Not the terms, whose renderings are known."""
        spans = self._alphabet.unknown_words(MARK.sub(" ", self._source))
        terms = [use.span for use in self._uses if use.rendering]
        return [(a, b) for a, b in spans if not any(start <= a < end for start, end in terms)]


def _wordings(uses: Sequence[Use], plan: Plan) -> list[tuple[Span, str]]:
    """What the plan writes into the source in the place of each."""
    return [
        (use.span, (use.frame if plan.is_reworded else "{}").format(use.rendering)) for use in uses
    ]


def _replaced(text: str, wordings: Sequence[tuple[Span, str]]) -> str:
    for (start, end), words in reversed(wordings):
        is_first = text[start].isupper() and not LETTER.search(text[:start])
        text = text[:start] + (words[0].upper() + words[1:] if is_first else words) + text[end:]
    return text


def _shifted(span: Span, wordings: Sequence[tuple[Span, str]]) -> Span:
    """The span in the `_replaced` text. It takes in whole the wordings that it touches."""
    start, end = span
    for (first, last), words in reversed(wordings):
        growth = len(words) - (last - first)
        start = start + growth if last <= start else min(start, first)
        end = max(end, last) + growth if first < end else end
    return start, end


def _clauses(source: str) -> list[str]:
    """Cut at every stop that the splitter passed over, or else at the comma nearest the middle."""
    if _STOP.search(source):
        return _STOP.split(source)
    cuts = [cut for cut in _COMMA.finditer(source) if size(source[cut.end() :])]
    middle = min(cuts, key=lambda cut: abs(cut.start() - len(source) / 2), default=None)
    return [source[: middle.start()], source[middle.end() :]] if middle else [source]
