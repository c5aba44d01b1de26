"""The one way from a user's files to sentence pairs: documents are aligned, and the rest read."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lexbridge.alignment.beads import CONFIDENT, Bead, align_sentences
from lexbridge.alignment.repair import TEACHING_PAIRS, realign
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Row, Tally
from lexbridge.corpus.splitting import Sentence
from lexbridge.corpus.text import UNSPACED
from lexbridge.errors import LexbridgeError, some
from lexbridge.formats.document_pairs import DocumentFile, are_documents, pair_files
from lexbridge.formats.documents import read_document
from lexbridge.formats.parallel import each_text, one_after_another, read_rows
from lexbridge.formats.sentence_pairs import PairedText, ScoredPair, Unpaired
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.verses import MISNUMBERED

NO_PARTNER, UNSURE = "without a partner", "with no sure partner"
COPIED, UNRELATED = "left untranslated", "in documents that aren't translations"

# Two documents are translations if the aligner expects so much of the shorter one to be paired.
_LEAST_PAIRED_SHARE = 0.3
_FEWEST_COPIED_WORDS = 4  # a shorter text, such as a name, may well be its own translation
_MOST_NAMED = 10  # files, in a message

_Text = Mapping[str, Source]  # by language


@dataclass(frozen=True)
class DocumentPair:
    text: str  # the name of the text that it is a part of
    files: tuple[DocumentFile, DocumentFile]
    sentences: tuple[list[Sentence], list[Sentence]]


def read_parallel(sources: _Text, tally: Tally, *, as_written: bool = False) -> Iterator[Row]:
    """As `read_rows`, with the confident pairs of documents and of misnumbered verses too.

    Rows that are read `as_written` are not cleaned, and no verse is moved.
    """
    texts = each_text(sources).items()
    documents = {name: text for name, text in texts if len(text) > 1 and are_documents(text)}
    aligned = _document_rows(documents, tally)

    def rows(name: str, text: _Text) -> Iterable[Row]:
        if name in aligned:
            return aligned[name]
        if as_written or len(text) != 2:
            return read_rows(text, tally, verbatim=as_written)
        return _with_verses_paired(text, tally)

    return one_after_another(sources, tally, rows)


def pair_verses(
    rows: Sequence[Row],
    books: Mapping[str, str],
    languages: Pair,
    tally: Tally,
    known: Iterable[Pair] = (),
    min_score: float = CONFIDENT,
) -> list[ScoredPair]:
    """Align the misnumbered verses of each book. `books` has theirs, by reference."""
    if not books:
        return []
    verses: dict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for row in rows:
        if row.ref in books:
            verses[books[row.ref]][not row.texts[0]].append(row)
    passages = [
        ([row.texts[0] for row in sources], [row.texts[1] for row in targets])
        for sources, targets in verses.values()
    ]
    sound = [(row.texts[0], row.texts[1]) for row in rows if all(row.texts)]
    found = realign(passages, sound, languages, known)
    pairs = []
    for (sources, targets), beads in zip(verses.values(), found, strict=True):
        for bead in beads:
            if bead.probability >= min_score:
                sides = [sources[n] for n in bead.source], [targets[n] for n in bead.target]
                pairs.append(joined_rows(*sides, bead.probability))
    if pairs:
        tally.used += len(pairs)
        tally.repaired += len(pairs)
        tally.left_out[MISNUMBERED] -= sum(len(p.source_refs + p.target_refs) for p in pairs)
        tally.notes.append(f"In those chapters, {len(pairs):,} pairs were found by their words.")
    return pairs


def joined_rows(sources: Sequence[Row], targets: Sequence[Row], score: float) -> ScoredPair:
    """The first texts of some rows, with the second texts of others."""
    return ScoredPair(
        " ".join(row.texts[0] for row in sources),
        " ".join(row.texts[1] for row in targets),
        score,
        tuple(row.ref for row in sources),
        tuple(row.ref for row in targets),
    )


def _with_verses_paired(text: _Text, tally: Tally) -> Iterator[Row]:
    """A stream, up to the first misnumbered verse."""
    books: dict[str, str] = {}
    rows = read_rows(text, tally, misnumbered=books)
    earlier: deque[Row] = deque(maxlen=TEACHING_PAIRS)
    for row in rows:
        if books:
            break
        earlier.append(row)
        yield row
    else:
        return
    first, second = text
    rest = [row, *rows]
    pairs = pair_verses([*earlier, *rest], books, (first, second), tally)
    by_ref = {pair.ref: pair for pair in pairs}
    taken = {ref for pair in pairs for ref in pair.source_refs + pair.target_refs}
    for row in rest:
        if pair := by_ref.get(row.ref):
            yield Row(row.ref, (pair.source, pair.target))
        elif row.ref not in taken:
            yield row


def read_documents(
    texts: Mapping[str, _Text], languages: Pair, *, presplit: bool = False
) -> tuple[list[DocumentPair], list[str]]:
    """The documents of all the texts, and the files without a partner."""
    documents, unpaired_files = [], list[str]()
    for name, text in texts.items():
        pairs, unpaired = pair_files(text, languages)
        unpaired_files += map(str, unpaired)
        for files in pairs:
            source, target = (_sentences(files[n], languages[n], presplit) for n in (0, 1))
            documents.append(DocumentPair(name, files, (source, target)))
    return documents, unpaired_files


def align_documents(
    documents: Sequence[DocumentPair],
    languages: Pair,
    known: Iterable[Pair] = (),
    min_score: float = CONFIDENT,
) -> list[PairedText]:
    """One word model serves them all. They are refused if none is a translation."""
    found = align_sentences([document.sentences for document in documents], languages, known)
    bitexts = [
        _bitext(document, beads, languages, min_score)
        for document, beads in zip(documents, found, strict=True)
    ]
    if all(bitext.warnings for bitext in bitexts):
        more = f" Nor do the {len(bitexts) - 1:,} others give any." if len(bitexts) > 1 else ""
        raise LexbridgeError(bitexts[0].warnings[0] + more)
    return bitexts


def _sentences(file: DocumentFile, language: str, presplit: bool) -> list[Sentence]:
    """A reference begins with the file's path in its folder."""
    sentences = read_document(file.source, language, presplit=presplit)
    folder = file.name.removesuffix(Path(file.name).name)
    folder = clean(folder.encode(errors="replace").decode())
    return [replace(one, ref=folder + one.ref) for one in sentences] if folder else sentences


def _bitext(
    document: DocumentPair, beads: Sequence[Bead], languages: Pair, min_score: float
) -> PairedText:
    bitext, expected = PairedText(languages), 0.0
    judged: list[tuple[tuple[list[Sentence], list[Sentence]], ScoredPair, str]] = []
    for bead in beads:
        source = [document.sentences[0][n] for n in bead.source]
        target = [document.sentences[1][n] for n in bead.target]
        refs = [tuple(dict.fromkeys(one.ref for one in side)) for side in (source, target)]
        pair = ScoredPair(_joined(source), _joined(target), bead.probability, *refs)
        if not source or not target:
            reason = NO_PARTNER
        elif _is_copy(pair):
            reason = COPIED
        else:
            reason = UNSURE if bead.probability < min_score else ""
            expected += bead.probability * min(len(source), len(target))
        judged.append(((source, target), pair, reason))

    names = [str(file.source) for file in document.files]
    sizes = list(map(len, document.sentences))
    copies = sum(reason == COPIED for _, _, reason in judged)
    translated = min(sizes) - copies
    if 0 in sizes:
        bitext.warnings.append(f"{names[sizes.index(0)]} has no text, and gives no pairs.")
    elif expected <= _LEAST_PAIRED_SHARE * translated or _is_all_copied(judged):
        bitext.warnings.append(
            f"{names[0]} and {names[1]} don't seem to be translations of each other, and give no "
            "pairs."
        )
    for sides, pair, reason in judged:
        if reason := UNRELATED if bitext.warnings else reason:
            for code, side in zip(languages, sides, strict=True):
                bitext.unpaired += (Unpaired(code, one.ref, one.text, reason) for one in side)
        else:
            bitext.pairs.append(pair)
    return bitext


def _is_copy(pair: ScoredPair) -> bool:
    return pair.source == pair.target and (
        sum(map(str.isalpha, pair.source.split())) >= _FEWEST_COPIED_WORDS
        or len(UNSPACED.findall(pair.source)) >= 2 * _FEWEST_COPIED_WORDS
    )


def _is_all_copied(judged: Sequence[tuple[object, ScoredPair, str]]) -> bool:
    return all(pair.source == pair.target for _, pair, reason in judged if reason != NO_PARTNER)


def _joined(sentences: Sequence[Sentence]) -> str:
    """Chinese and Japanese have no space after their own full stops."""
    text = ""
    for sentence in sentences:
        text += sentence.text if not text or text[-1] in "。！？」』" else f" {sentence.text}"
    return text


def _document_rows(texts: Mapping[str, _Text], tally: Tally) -> dict[str, list[Row]]:
    """Each text's first language is aligned with each of its others."""
    by_pair: dict[Pair, dict[str, _Text]] = {}
    for name, text in texts.items():
        first, *others = text
        for other in others:
            by_pair.setdefault((first, other), {})[name] = text
    # By text; and by a source's reference, its words, and how often it has been there before.
    found: dict[str, dict[tuple[str, str, int], dict[str, str]]] = {name: {} for name in texts}
    for languages, sharing in by_pair.items():
        documents, unpaired_files = read_documents(sharing, languages)
        if unpaired_files:
            named = some(unpaired_files, _MOST_NAMED)
            tally.warnings.append(f"These files are not paired: {named}.")
        repeats: Counter[tuple[str, str, str]] = Counter()
        for document, bitext in zip(documents, align_documents(documents, languages), strict=True):
            tally.warnings += bitext.warnings
            tally.left_out.update(f"sentence(s) {one.reason}" for one in bitext.unpaired)
            for pair in bitext.pairs:
                place = document.text, pair.ref, pair.source
                repeats[place] += 1
                row = found[document.text].setdefault((*place[1:], repeats[place]), {})
                row |= zip(languages, (pair.source, pair.target), strict=True)
    rows: dict[str, list[Row]] = {name: [] for name in texts}
    for name, text in texts.items():
        seen: Counter[str] = Counter()
        for (ref, _, _), row in found[name].items():
            seen[ref] += 1
            distinct = ref if seen[ref] == 1 else f"{ref} ({seen[ref]})"
            rows[name].append(Row(distinct, tuple(row.get(code, "") for code in text)))
        tally.used += len(rows[name])
    return rows
