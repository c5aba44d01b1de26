"""The languages of a file that has several, and which of its labels stand for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from lexbridge.corpus.codes import base_code, full_code, matching_codes, names_language, script_of
from lexbridge.errors import LexbridgeError
from lexbridge.formats.registry import TABLE, Contents, read_units
from lexbridge.formats.sources import ORIGINAL, ROLES, SOURCE, TARGET, Source, Unit

SIDES = {SOURCE: SOURCE, "msgid": SOURCE, TARGET: TARGET, "msgstr": TARGET}

_MOST_LABELS, _MOST_COMBINATIONS = 2000, 100_000
_MOST_KEPT = 120_000_000  # roughly, bytes of units
_SAMPLE = 200  # texts of a column that tell whether it holds sentences
_NUMBER = re.compile(r"[\W\d]+")
# A key such as menu.open or item_7, an address, a time, or a reference such as GEN 1:1.
_IDENTIFIER = re.compile(r"(?=.*(?:\d|\w[_./:]+\w))[!-~]+|(?:[!-~]+ ){1,2}\d+:[\d:.a-z+-]+")
_NUMBERED = re.compile(r"(?:\S+ ){1,2}[\d.]+")  # Step 1 is a text, or else a row's name
_ROW_NAME = re.compile(r"id|no|nr", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(r"id|[a-z]{3}", re.IGNORECASE)
_WORD, _SENTENCE = re.compile(r"[!-~]+"), re.compile(r"(?s)\S+\s.*")


class Labels:
    """A file's own names for its languages, and what one pass over it shows about them."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.counts: Counter[str] = Counter()  # of texts, in the order met
        self.together: set[tuple[str, ...]] = set()  # labels that share a unit
        self.samples: dict[str, list[str]] = defaultdict(list)
        # All the units, if they are few enough to save a second pass.
        self.units: list[Unit] | None = None if contents.format is TABLE else []
        size = 0
        for unit in read_units(contents):
            if len(self.together) < _MOST_COMBINATIONS:
                self.together.add(tuple(unit.texts))
            for label, text in unit.texts.items():
                size += 300 + len(text)
                filled = bool(text.strip())
                self.counts[label] += filled
                if filled and self.counts[label] <= _SAMPLE:
                    self.samples[label].append(text[:200].strip())
            if len(self.counts) > _MOST_LABELS:
                raise LexbridgeError(
                    f"{contents.file} has over {_MOST_LABELS:,} languages or keys."
                )
            if self.units is not None and max(size, 500 * len(self.units)) < _MOST_KEPT:
                self.units.append(unit)
            else:
                self.units = None
        self.filled = [label for label, count in self.counts.items() if count]

    def by_language(self) -> dict[str, list[str]]:
        """The labels by code. A region is kept only where a unit has two of one language."""
        if self.contents.format.holds == "columns":
            return {full_code(name): [name] for name in self._language_columns()}
        regional = with_several_regions(
            {full_code(name) for name in unit if self.counts[name]} for unit in self.together
        )
        found = defaultdict(list)
        for name in self.filled:
            if name not in ROLES:
                code = full_code(name) if base_code(name) in regional else base_code(name)
                found[code].append(name)
        return found

    def choose(self, source: Source, code: str, *, as_target: bool) -> list[str]:
        """The labels to read as the language `code`, the best first.

        `as_target` prefers a bilingual file's translations, as for each of en=en.po de=de.po.
        """
        wanted, holds = str(source.column or code), self.contents.format.holds
        sources = {unit[0] for unit in self.together if unit}
        targets = [name for name in self.filled if name not in sources]
        target_fits = len(targets) == 1 and (targets == [TARGET] or matching_codes(wanted, targets))
        if holds == "columns":
            exact = [name for name in self.counts if name.casefold() == wanted.casefold()]
            chosen = exact or matching_codes(wanted, filter(names_language, self.counts))
        elif holds == "two" and wanted.lower() in SIDES:
            chosen = targets if SIDES[wanted.lower()] == TARGET else sorted(sources)
        elif as_target and target_fits:
            chosen = targets
        else:
            chosen = self._tags_for(wanted, is_named=bool(source.column))
        refuse_to_mix(str(source), code, chosen, self.together)
        if not source.column and any((ORIGINAL, name) in self.together for name in chosen):
            chosen = [*chosen, ORIGINAL]  # a message that isn't reworded stands as it is
        if any(self.counts[name] for name in chosen):
            return chosen
        if not self.filled:
            raise LexbridgeError(f"{source} has no text.")
        example = f"source or --column {code}=target" if holds == "two" else self.filled[-1]
        raise LexbridgeError(
            f"{source} has no text in `{wanted}`, only in {self.filled[:30]}. If one of these is "
            f"meant, name it, as in --column {code}={example} (`column` in a config)."
        )

    def _tags_for(self, wanted: str, *, is_named: bool) -> list[str]:
        """The language tags that fit a code. `is_named` if the user gave it as the column."""
        exact = [name for name in self.counts if full_code(name) == full_code(wanted)]
        regions = self.by_language().get(full_code(wanted), [])
        exact_first = sorted(regions, key=lambda name: name not in exact)
        tags = exact_first or matching_codes(wanted, self.counts)
        if is_named and exact and len(set(map(script_of, tags))) > 1:
            return exact
        if not tags and not is_named:  # it is the side that the file doesn't name
            return [role for role in (TARGET, SOURCE, ORIGINAL) if self.counts[role]][:1]
        return tags

    def _language_columns(self) -> list[str]:
        """The columns that are named like a language, and hold more than identifiers."""

        def mostly(name: str, pattern: re.Pattern[str]) -> bool:
            texts = self.samples[name]
            return 2 * sum(bool(pattern.fullmatch(text)) for text in texts) > len(texts)

        names = [name for name in self.filled if names_language(name) and not mostly(name, _NUMBER)]
        for pattern in (_IDENTIFIER, _NUMBERED):
            fitting = [name for name in names if mostly(name, pattern)]
            row_names = list(filter(_ROW_NAME.fullmatch, fitting))
            if len(fitting) == len(names) == 2 and (pattern is _NUMBERED or not row_names):
                continue  # the table has no other text
            unwanted = fitting if pattern is _IDENTIFIER else row_names
            names = [name for name in names if name not in unwanted]
        # Such a name may well be a word, so single words under it count only in a list of words.
        doubtful = {n for n in names if _DOUBTFUL_NAME.fullmatch(n) and mostly(n, _WORD)}
        sure = [name for name in names if name not in doubtful]
        return sure if len(sure) > 1 or any(mostly(name, _SENTENCE) for name in sure) else names


def with_several_regions(groups: Iterable[Iterable[str]]) -> set[str]:
    """The languages that some group has two codes of, as pt beside pt_br."""
    counts = (Counter(map(base_code, codes)) for codes in groups)
    return {base for bases in counts for base, count in bases.items() if count > 1}


def refuse_to_mix(
    where: str, code: str, names: Collection[str], together: Iterable[Sequence[str]]
) -> None:
    """Regions may merge into one language. Scripts may not, nor two texts of one unit."""
    in_a_unit = ({full_code(name) for name in names if name in unit} for unit in together)
    if len(set(map(script_of, names))) > 1 or any(len(codes) > 1 for codes in in_a_unit):
        raise LexbridgeError(
            f"{where} has {' beside '.join(names)}, which can't be read as one language. Pick by "
            f"the full codes with --languages, or choose one as in --column {code}={min(names)} "
            "(`column` in a config)."
        )
