"""terms.csv: how many of a glossary's terms are found and translated right, beside a baseline."""

import ast
import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lexbridge.alignment import MEAN, POSTERIOR
from lexbridge.atomic import write_json
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.genre_corpora import linked_text, prepared_text
from lexbridge.experiments.tables import Recorded, publish_table, read_json
from lexbridge.formats.sources import read_lines
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.lexicon.terms import find_terms
from lexbridge.settings.corpus import Tokenizing
from lexbridge.settings.methods import AlignerSettings
from lexbridge.weights import Weights

Tokens = tuple[str, ...]

_COLUMNS = ["corpus", "pair", "method", "gold_terms", "found", "translated", "data"]
_LONGEST_NGRAM = 6  # tokens
# Only the baseline has a stop list, and only for English.
_STOP_WORDS = frozenset(
    """
    a about above after again against all also am among an and any are as at be because been before
    being below between both but by can cannot could did do does doing down during each few for
    from further had has have having he her here him his how however i if in into is it its just
    may me might more most much must my no nor not now of off on once only or other our out over
    own per same shall she should since so some such than that the their them then there these they
    this those through to too under until up upon us very via was we were what when where whether
    which while who whom why will with within without would you your
    """.split()  # noqa: SIM905
)


def score(
    languages: list[str],
    tokenizing: Tokenizing,
    aligner: AlignerSettings,
    first: int,
    seed: int,
    files: list[Path],
    glossaries: list[Path],
    out: Path,
    weights: Sequence[Path] = (),
) -> None:
    """Score the `first` terms of several words. `files` are one for each language, or one.

    `weights` are those of function words, stems and termhood, if not the shipped ones.
    A term is found in any of its forms, and is right if its first translation has a listed form.
    """
    prepared = prepared_text(languages, files, tokenizing, seed)
    tokenizers = [prepared.tokenizers[code] for code in languages]
    # The baseline gets fewer and surer links, which suit it.
    text, precise = linked_text(prepared, languages, aligner, (POSTERIOR, MEAN))
    entries = (entry for path in glossaries for entry in read_glossary(path))
    gold = _gold_terms(text, entries, tokenizers)
    fitted = {path.stem: Weights.load(path) for path in weights}
    terms = [
        entry
        for entry in find_terms(text, fitted=fitted)[0].entries
        if entry.rank == 1 and _has_several_words(entry.source_forms[0])
    ]
    ngrams = _commonest_ngrams(text.source, first)
    spans = _commonest_spans(precise, set(ngrams) & set(gold))
    firsts: dict[str, dict[Tokens, Sequence[Tokens]]] = {
        "frequency": {term: [span] for term, span in spans.items()},
        "lexbridge": {form: e.target_forms for e in terms[:first] for form in e.source_forms},
    }
    rows = []
    for method, translations in firsts.items():
        right = [
            bool(gold[term] & set(translations[term])) for term in gold if term in translations
        ]
        rows.append(
            {
                "pair": "-".join(languages),
                "method": method,
                "gold_terms": len(gold),
                "found": 100 * len(right) / len(gold) if gold else None,
                "translated": 100 * sum(right) / len(right) if right else None,
            }
        )
    write_json(out, rows)


def table(recorded: Recorded, scores: list[Path], sources: list[Path], out: Path) -> None:
    """Each file of `scores` is named after its corpus."""
    rows = [{"corpus": path.stem} | row for path in scores for row in read_json(path)]
    metrics = {
        "found": "gold:several_words,twice,translation_in_half_of_sentences|match:any_form",
        "translated": "of:found|candidate:first|gold:any|match:any_form",
    }
    publish_table(out, rows, _COLUMNS, settings=recorded, inputs=sources, metrics=metrics)


def read_glossary(path: Path) -> Iterator[tuple[str, str]]:
    """Terms with their translations, from a CSV file of TICO-19's or a .terms file of SAP's."""
    try:
        if path.suffix == ".terms":
            for line in filter(str.strip, read_lines(path)):
                yield from ((term, right) for term, _, right in ast.literal_eval(line))
        else:
            for row in csv.DictReader(read_lines(path)):
                yield row["sourceString"] or "", row["targetString"] or ""
    except (KeyError, SyntaxError, TypeError, ValueError, csv.Error) as error:
        raise LexbridgeError(
            f"{path} is not a glossary: a CSV file with the columns sourceString and targetString, "
            "or a .terms file with a list of (term, machine's translation, right one) on each line."
        ) from error


def _has_several_words(tokens: Tokens) -> bool:
    return sum(token[0].isalnum() for token in tokens) > 1


def _sentence_tokens(side: Side) -> list[Tokens]:
    return [tuple(side.words[word] for word in ids.tolist()) for ids in side.tokens.split()]


def _gold_terms(
    text: LinkedText, entries: Iterable[tuple[str, str]], tokenizers: Sequence[Tokenizer]
) -> dict[Tokens, set[Tokens]]:
    """The terms of several words that occur twice, with a listed translation half of the time."""
    listed = defaultdict(set)
    for term, translation in entries:
        listed[tuple(tokenizers[0](term))].add(tuple(tokenizers[1](translation)))

    def spaced(tokens: Tokens) -> str:
        return f" {' '.join(tokens)} "

    sources, targets = (list(map(spaced, _sentence_tokens(s))) for s in (text.source, text.target))
    gold = {}
    for tokens in filter(_has_several_words, listed):
        term, translations = spaced(tokens), list(map(spaced, listed[tokens]))
        partners = [targets[n] for n, sentence in enumerate(sources) if term in sentence]
        borne_out = sum(any(t in partner for t in translations) for partner in partners)
        if len(partners) > 1 and 2 * borne_out >= len(partners):
            gold[tokens] = listed[tokens]
    return gold


def _commonest_ngrams(side: Side, count: int) -> list[Tokens]:
    """Those without punctuation but hyphens, that don't begin or end in a stop word."""
    counts: Counter[Tokens] = Counter()
    for tokens in _sentence_tokens(side):
        for start, first in enumerate(tokens):
            if not first[0].isalpha() or first in _STOP_WORDS:
                continue
            for end, last in enumerate(tokens[start + 1 : start + _LONGEST_NGRAM], start + 2):
                if last[0].isalnum() and last not in _STOP_WORDS:
                    counts[tokens[start:end]] += 1
                elif not last[0].isalnum() and last != "-":
                    break
    return sorted(counts, key=lambda ngram: (-counts[ngram], len(ngram)))[:count]


def _commonest_spans(text: LinkedText, terms: Iterable[Tokens]) -> Mapping[Tokens, Tokens]:
    """For each term, the commonest run of tokens from its first link to its last."""
    strings, target_strings = text.source.strings, text.target.strings
    source, target = text.linked_tokens
    places = defaultdict(list)
    for place, token in enumerate(strings):
        places[token].append(place)
    commonest = {}
    for term in terms:
        spans: Counter[Tokens] = Counter()
        for start in places[term[0]]:
            if tuple(strings[start : start + len(term)]) == term:
                linked = target[(source >= start) & (source < start + len(term))]
                if len(linked):
                    spans[tuple(target_strings[linked.min() : linked.max() + 1])] += 1
        commonest[term] = max(spans, key=spans.__getitem__, default=())
    return commonest
