"""Applying a review to one direction's lists: splits and merges first, and then the decisions.

A record is about two strings, and an entry pools forms on both sides. So a record reaches each
entry that has its source and its target among its forms.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.glossary import FORBIDDEN, PREFERRED
from lexbridge.lexicon.linked import LinkedText
from lexbridge.lexicon.review import DICTIONARY, NOT_A_TERM, REJECTED, Record
from lexbridge.lexicon.store import (
    HEADWORDS,
    SUSPECTS,
    TERMS,
    WORDS,
    Entry,
    Forms,
    by_source,
    learnt_score,
)

Form = tuple[str, ...]
# The sentences with one of the source's forms and one of the target's, if it has any. Best first.
Search = Callable[[Forms, Forms], list[int]]


@dataclass(eq=False)
class _Concept:
    """A source of one list, with its translations and the records that are about it."""

    source: str
    forms: dict[Form, str]  # each with its spelling
    entries: list[Entry] = field(default_factory=list)
    termhood: float | None = None
    records: list[Record] = field(default_factory=list)
    is_changed: bool = False
    earlier_source: str = ""  # before it was renamed


class _List:
    """The concepts of one list, in its order."""

    def __init__(self, name: str, entries: Iterable[Entry], normalise: Callable[[str], str]):
        self.name, self._normalise = name, normalise
        self.concepts: dict[_Concept, None] = {}
        self._by_key: dict[str, _Concept] = {}
        self._by_form: dict[Form, _Concept] = {}
        for source, group in by_source(entries):
            first = group[0]
            forms = _spelt_forms(source, first.source_forms, first.source_spellings)
            self.add(_Concept(source, forms, group, first.termhood))

    def add(self, concept: _Concept) -> _Concept:
        """Also after its source or its forms have changed."""
        self.concepts[concept] = None
        self._by_key[self._normalise(concept.source)] = concept
        self._by_form |= dict.fromkeys(concept.forms, concept)
        return concept

    def find(self, key: str, form: Form) -> _Concept | None:
        found = self._by_key.get(key), self._by_form.get(form)
        return next((concept for concept in found if concept in self.concepts), None)


class Editor:
    """`lists` and `rejected` have the entries by list, and `applied` the records that took effect.

    A rejected entry has all the sentences that show it, since those are the ones to mend.
    """

    def __init__(
        self,
        text: LinkedText,
        lists: Mapping[str, list[Entry]],
        records: Sequence[Record],
        search: Search,
        tokenizers: Sequence[Tokenizer],
    ) -> None:
        self._search, self._tokenizers = search, tokenizers
        self.lists = dict(lists)
        self.rejected: dict[str, list[Entry]] = {name: [] for name in lists}
        self.rejections: dict[Pair, Entry] = {}  # one of those, by a record's source and target
        self.applied: dict[Pair, Record] = {}
        records = [record for record in records if record.origin != SUSPECTS]
        if not records:
            return
        self._vocabularies = set(text.source.words), set(text.target.words)
        self._lists = {name: _List(name, lists[name], tokenizers[0].normalise) for name in lists}
        pooled = self._lists[TERMS], self._lists[HEADWORDS]
        done = [r for r in records if r.split_off and sum(self._split(x, r) for x in pooled)]
        done += [r for r in records if r.merge_into and sum(self._merge(x, r) for x in pooled)]
        # Accepted pairs go first, as they may add the concepts that other records are about.
        pairs = sorted((r for r in records if r.target), key=lambda record: not record.accepted)
        done += [record for record in pairs if self._assign(record)]
        for record in records:
            if record.decision == NOT_A_TERM:
                if term := self._lists[TERMS].find(*self._spelt(0, record.source)):
                    del self._lists[TERMS].concepts[term]
                done.append(record)
        self.applied = {(record.source, record.target): record for record in done}
        for name, listed in self._lists.items():
            self.lists[name] = [
                e for concept in listed.concepts for e in self._edited(name, concept)
            ]

    def _split(self, listed: _List, record: Record) -> bool:
        """Each form becomes a concept of its own. Returns whether the list now has any as such."""
        texts = filter(None, map(str.strip, record.split_off.split(";")))
        parts = [self._standing_alone(listed, text) for text in texts]
        return any(parts)

    def _standing_alone(self, listed: _List, text: str) -> _Concept | None:
        key, form = self._spelt(0, text)
        whole = listed.find(key, form)
        if not whole or form not in whole.forms or len(whole.forms) == 1:
            return whole
        rest = {other: spelling for other, spelling in whole.forms.items() if other != form}
        part = _Concept(whole.forms[form], {form: whole.forms[form]}, termhood=whole.termhood)
        word = self._lists[WORDS].find(key, form)
        part.entries = self._share(whole, (form,)) or (word.entries[:1] if word else [])
        whole.entries, whole.forms = self._share(whole, tuple(rest)), rest
        if self._tokenizers[0].normalise(whole.source) == key:
            whole.source = next(iter(rest.values()))
        whole.is_changed = part.is_changed = True
        listed.add(whole)
        return listed.add(part)

    def _share(self, concept: _Concept, forms: Forms) -> list[Entry]:
        """The concept's entries, counted again in the sentences that have these of its forms."""
        occurrences = len(self._search(forms, ()))
        scale = (len(self._search(tuple(concept.forms), ())) + 1) / (occurrences + 1)
        entries = []
        for entry in concept.entries:
            sentences = self._search(forms, _target_forms(entry))
            if count := min(entry.together, len(sentences)):
                score = learnt_score(entry.score * scale * count / entry.together)
                entries.append(entry._replace(score=score, together=count, sentences=sentences))
        return sorted(entries, key=lambda entry: -entry.score)

    def _merge(self, listed: _List, record: Record) -> bool:
        """A form goes alone, and a citation form takes its others along. A new name renames."""
        key, form = self._spelt(0, record.source)
        moved, home = listed.find(key, form), listed.find(*self._spelt(0, record.merge_into))
        if moved and moved is not home and self._tokenizers[0].normalise(moved.source) != key:
            moved = self._standing_alone(listed, record.source)
        if not moved:
            return False
        if home is None or home is moved:
            home = moved
            home.earlier_source, home.source = home.source, record.merge_into
        else:
            home.entries = self._pooled(home, moved)
            home.forms |= moved.forms
            home.termhood = max(home.termhood or 0, moved.termhood or 0) or None
            del listed.concepts[moved]
        listed.add(home).is_changed = True
        return True

    def _pooled(self, *concepts: _Concept) -> list[Entry]:
        """Counts add up, and each concept's scores weigh as much as it occurs."""
        weights = [len(self._search(tuple(concept.forms), ())) or 1 for concept in concepts]
        pooled: dict[str, Entry] = {}
        for concept, weight in zip(concepts, weights, strict=True):
            for entry in concept.entries:
                key = self._tokenizers[1].normalise(entry.target)
                old = pooled.get(key, entry._replace(score=0, together=0, sentences=()))
                pooled[key] = old._replace(
                    score=learnt_score(old.score + entry.score * weight / sum(weights)),
                    together=old.together + entry.together,
                    sentences=list(dict.fromkeys([*old.sentences, *entry.sentences])),
                )
        return sorted(pooled.values(), key=lambda entry: -entry.score)

    def _assign(self, record: Record) -> bool:
        """Give the record to its source's concept in each list. Returns whether it has a decision.

        A dictionary's entry for a word that the text lacks is passed over. A reviewer's is kept.
        """
        key, form = self._spelt(0, record.source)
        if record.origin == DICTIONARY and not (form and self._search((form,), ())):
            return False
        is_word, is_decided = len(form) == 1, record.accepted or record.rejected
        found = {name: listed.find(key, form) for name, listed in self._lists.items()}
        home = WORDS if is_word else TERMS
        needed = {home if is_word or not found.get(record.origin) else record.origin}
        if record.status or record.origin == TERMS:  # the reviewer takes it for a term
            needed.add(TERMS)
        for name, concept in found.items():
            if not concept and is_decided and name in needed:
                source = key if name == WORDS else record.source
                concept = self._lists[name].add(_Concept(source, {form: source}))
            if concept:
                concept.records.append(record)
        return is_decided

    def _edited(self, name: str, concept: _Concept) -> list[Entry]:
        """The concept's entries: the preferred, the accepted, and then the others as they were."""
        if not concept.records and not concept.is_changed:
            return concept.entries
        entries = list(concept.entries)
        about: list[list[Record]] = [[] for _ in entries]
        for record in concept.records:
            place = self._place(name, concept, entries, record)
            if place is None and self._may_add(name, concept, record):
                entries.append(self._new_entry(name, concept, record))
                about.append([record])
            elif place is not None:
                about[place].append(record)
        kept: list[Entry] = []
        rejected: list[Entry] = []
        for entry, records in zip(entries, about, strict=True):
            if name != WORDS:
                spellings = tuple(concept.forms.values()) if name == TERMS else ()
                entry = entry._replace(
                    source=concept.source,
                    source_forms=tuple(concept.forms),
                    source_spellings=spellings,
                    termhood=concept.termhood,
                )
            entry, is_rejected = self._decided(name, concept, entry, records)
            (rejected if is_rejected else kept).append(entry)
            for record in records if is_rejected else ():
                self.rejections[record.source, record.target] = entry
            for record in records if entry.accepted else ():
                if record.decision == FORBIDDEN and record.target != entry.target:
                    rejected.append(self._forbidden_form(name, concept, entry, record))
        self.rejected[name] += rejected
        kept = [e for e in kept if e.accepted or not any(_is_fragment(e, r) for r in rejected)]
        kept.sort(key=lambda e: (e.status != PREFERRED, -(e.together + 1) * e.accepted))
        for entry in rejected if kept else ():  # these are said of the source, in any of its rows
            kept[0] = kept[0]._replace(
                definition=kept[0].definition or entry.definition,
                part_of_speech=kept[0].part_of_speech or entry.part_of_speech,
            )
        return [entry._replace(rank=rank) for rank, entry in enumerate(kept, 1)]

    def _forbidden_form(self, name: str, concept: _Concept, whole: Entry, record: Record) -> Entry:
        """It leaves the entry that pools it with an accepted form, as e-mail leaves email."""
        entry = self._new_entry(name, concept, record)
        entry = entry._replace(source_spellings=whole.source_spellings, termhood=whole.termhood)
        entry, _ = self._decided(name, concept, entry, [record])
        self.rejections[record.source, record.target] = entry
        return entry

    def _place(
        self, name: str, concept: _Concept, entries: Sequence[Entry], record: Record
    ) -> int | None:
        """Which entry the record is about.

        To reject `outbreak = épidémies` is to reject a plural. So a rejection reaches a pooled
        translation only if its target is the form of it that its source usually has.
        """
        key, form = self._spelt(1, record.target)
        spelt = (n for n, e in enumerate(entries) if self._tokenizers[1].normalise(e.target) == key)
        inflected = (n for n, entry in enumerate(entries) if form in _target_forms(entry))
        place = next(chain(spelt, inflected), None)
        if place is None or not record.rejected:
            return place
        entry = entries[place]
        if self._is_cited(concept, record) and self._tokenizers[1].normalise(entry.target) == key:
            return place
        if name == HEADWORDS and record.origin != HEADWORDS:  # a word's gloss isn't its lemma's
            return None
        source = (self._spelt(0, record.source)[1],)
        with_any = self._search(source, _target_forms(entry))
        return place if 2 * len(self._search(source, (form,))) > len(with_any) else None

    def _may_add(self, name: str, concept: _Concept, record: Record) -> bool:
        """A word's own translations aren't added to the headword of which it is a form."""
        is_its_own = name in (TERMS, record.origin) or self._is_cited(concept, record)
        return is_its_own and (record.accepted or record.rejected)

    def _new_entry(self, name: str, concept: _Concept, record: Record) -> Entry:
        key, form = self._spelt(1, record.target)
        target = key if name != TERMS and key in self._vocabularies[1] else record.target
        sentences = self._search(tuple(concept.forms), (form,))
        return Entry(
            concept.source,
            target,
            rank=0,
            score=0.0,
            together=len(sentences),
            sentences=sentences if name == TERMS else sentences[:1],
            source_forms=tuple(concept.forms),
            target_forms=(form,),
        )

    def _decided(
        self, name: str, concept: _Concept, entry: Entry, records: Sequence[Record]
    ) -> tuple[Entry, bool]:
        """The entry with what the records say, and whether they reject it.

        What is said of the citation form comes first, and then acceptance.
        """
        if not records:
            return entry, False
        normalise = self._tokenizers[1].normalise
        own = {id(r) for r in records if normalise(r.target) == normalise(entry.target)}
        records = sorted(
            records,
            key=lambda r: (self._is_cited(concept, r), r.accepted, bool(r.status), id(r) in own),
            reverse=True,
        )
        entry = entry._replace(
            note="\n".join(dict.fromkeys(r.full_note for r in records if r.full_note)),
            definition=next((r.definition for r in records if r.definition), ""),
            part_of_speech=next((r.part_of_speech for r in records if r.part_of_speech), ""),
        )
        decision = next((r for r in records if r.accepted or r.rejected), None)
        if decision is None:
            return entry, False
        if decision.rejected:
            sentences = self._search(tuple(concept.forms), _target_forms(entry))
            count = entry.together or len(sentences)
            entry = entry._replace(score=0.0, together=count, sentences=sentences)
            return entry._replace(status=decision.status or REJECTED), True
        if id(decision) in own:
            respells = name == decision.origin == TERMS  # there, capitals may be corrected
        else:  # another form of the translation is to be cited
            is_replaced = any(r.rejected and id(r) in own for r in records)
            respells = self._is_cited(concept, decision) and (is_replaced or bool(decision.status))
        target = decision.target if respells else entry.target
        return entry._replace(
            target=target, score=1.0, accepted=True, status=decision.status
        ), False

    def _is_cited(self, concept: _Concept, record: Record) -> bool:
        normalise = self._tokenizers[0].normalise
        return normalise(record.source) in map(normalise, (concept.source, concept.earlier_source))

    def _spelt(self, side: int, text: str) -> tuple[str, Form]:
        """The text normalised, and its tokens. A segmenter may split a word that stands alone."""
        key = self._tokenizers[side].normalise(text)
        whole = key in self._vocabularies[side]
        return key, (key,) if whole else tuple(self._tokenizers[side](text))


def _spelt_forms(text: str, forms: Forms, spellings: Sequence[str]) -> dict[Form, str]:
    if len(spellings) == len(forms) > 0:
        return dict(zip(forms, spellings, strict=True))
    if len(forms) > 1:
        return {form: " ".join(form) for form in forms}
    return {forms[0] if forms else (text,): text}


def _target_forms(entry: Entry) -> Forms:
    return entry.target_forms or ((entry.target,),)


def _is_fragment(entry: Entry, whole: Entry) -> bool:
    """Whether its translation is a rarer part of the other's."""
    part, words = _target_forms(entry)[0], _target_forms(whole)[0]
    is_part = len(part) < len(words) and set(part) <= set(words)
    return is_part and entry.together < whole.together
