"""`bitext`, and documents as the text of the other commands."""

import json
from pathlib import Path

import pytest

from lexbridge.api import LexbridgeError, align, bitext, check, embed
from lexbridge.cli import main
from lexbridge.corpus.segments import Tally
from lexbridge.formats.document_pairs import are_documents, pair_files
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sentence_pairs import WRITERS, ScoredPair
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import locate
from lexbridge.formats.verses import MISNUMBERED
from lexbridge.pipelines import domains
from lexbridge.pipelines.pairing import read_parallel
from lexbridge.settings.translation import Domain
from recipes import faulty_pairs, recipe_pairs, write_pairs
from toy import toy_rows

PAIRS = recipe_pairs(120)
ENGLISH, SPANISH = map(list, zip(*PAIRS, strict=True))
NOTE = "This paragraph was written for the original edition only, and nobody has put it in since."


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def document(name, sentences=("Text.",)):
    """Three sentences to a paragraph."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    paragraphs = (" ".join(sentences[n : n + 3]) for n in range(0, len(sentences), 3))
    path.write_text("\n\n".join(paragraphs) + "\n", "utf-8")
    return path


def guide():
    document("en/a.md", [*ENGLISH[:30], NOTE, *ENGLISH[30:60]])
    document("es/a.md", SPANISH[:60])
    document("en/more/a.md", ENGLISH[60:])
    document("es/more/a.md", SPANISH[60:])
    document("en/new.md")
    return {"en": "en", "es": "es"}


def read_back(path):
    return [row.texts for row in read_rows(locate(path))]


@pytest.mark.parametrize("names", [("d/a.en.md", "d/a.es.md"), ("en/a.txt", "es/a.txt")])
def test_earlier_output_in_a_folder_is_not_read_in_place_of_its_documents(names):
    source, target = map(document, names, (ENGLISH[:30], SPANISH[:30]))
    WRITERS[".tmx"](source.with_name("a.tmx"), ("en", "es"), [ScoredPair("a", "b", 1, "a", "b")])
    found = bitext({"en": source.parent, "es": target.parent})
    assert (found.pairs[0].source, found.pairs[0].target) == PAIRS[0]


def test_two_folders_give_pairs_and_a_report_of_the_rest(capsys):
    guide()
    assert main(["bitext", "en=en", "es=es", "--out", "pairs.jsonl"]) == 0
    records = list(map(json.loads, Path("pairs.jsonl").read_text("utf-8").splitlines()))
    assert len(records) > 114
    assert {(record["en"], record["es"]) for record in records} <= set(PAIRS)
    assert all(0.5 < record["score"] <= 1 for record in records)
    assert records[-1]["refs"]["es"][0].startswith("more/a.md:")
    report = capsys.readouterr().out
    assert f"{Path('en/new.md')} is not paired" in report
    assert "`en` sentence(s)" in report


@pytest.mark.parametrize(
    ("folders", "names"),
    [
        (("d", "d"), ("d/guide.en.md", "d/guide.es.md")),
        (("d", "d"), ("d/en/README.md", "d/es/README.md")),
        (("d", "d"), ("d/README.md", "d/README.es.md")),
        (("d", "d"), ("d/guide_EN.docx", "d/guide-es-MX.html")),
        (("d", "d"), ("d/en.txt", "d/es.txt")),
        (("d", "d/spanish"), ("d/guide.md", "d/spanish/guide.md")),
        (("a", "b"), ("a/guide.en.md", "b/guide.es.md")),
        (("a", "b"), ("a/es-intro.md", "b/es-intro.md")),
    ],
)
def test_files_pair_by_name(folders, names):
    paths = list(map(document, names))
    lone = document(f"{folders[0]}/other.md")
    sources = {code: Source(Path(name)) for code, name in zip(("en", "es"), folders, strict=True)}
    [pair], unpaired = pair_files(sources, ("en", "es"))
    assert [file.source.path for file in pair] == paths
    assert [source.path for source in unpaired] == [lone]


def test_a_corpus_with_notes_beside_it_is_not_taken_for_documents():
    document("d/notes.md")
    Path("d/pairs.tsv").write_text("en\tes\none\tuno\n")
    assert not are_documents(locate("d"))
    tally = Tally()
    assert [row.texts for row in read_parallel(locate("d"), tally)] == [("one", "uno")]
    assert "notes.md" in tally.warnings[0]


@pytest.mark.parametrize("text", ["d", {"en": "d", "es": "d"}])
def test_a_folder_with_paired_documents_and_a_memory_is_refused(text):
    document("d/a.en.md", ENGLISH[:30])
    document("d/a.es.md", SPANISH[:30])
    WRITERS[".tmx"](Path("d/old.tmx"), ("en", "es"), [ScoredPair("a", "b", 1, "a", "b")])
    with pytest.raises(LexbridgeError, match=r"both TMX and documents.*old\.tmx.*en=d es=d"):
        embed(text, "lexicon")
    assert bitext(text).unpaired_files == [str(Path("d/old.tmx"))]


def test_the_ending_of_a_document_is_not_taken_for_a_language():
    for name in ("d/corpus.en", "d/corpus.es", "d/notes.md"):
        document(name)
    assert list(locate("d")) == ["en", "es"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_output_is_read_back(suffix):
    texts = [('"Yes," <b> & she', "- Sí, él"), ("=1+1", '"Dos"'), ("'=x", "a\\b; c")]
    pairs = [ScoredPair(*sides, 0.9, ("a.md:1", "a.md:2"), ("b.md:1",)) for sides in texts]
    WRITERS[suffix](path := Path(f"pairs{suffix}"), ("en", "es"), pairs)
    assert read_back(path) == texts


def test_out_replaces_nothing_of_a_users():
    files = write_pairs(Path(), PAIRS[:30])
    Path("mine.tsv").write_text("mine")
    with pytest.raises(LexbridgeError, match="--force"):
        bitext(files, "mine.tsv", presplit=True)
    assert Path("mine.tsv").read_text() == "mine"
    bitext(files, "mine.tsv", presplit=True, force=True, min_score=0)
    assert read_back("mine.tsv") == PAIRS[:30]
    with pytest.raises(LexbridgeError, match="is being read"):
        bitext("mine.tsv", "mine.tsv", force=True)


@pytest.mark.parametrize("other", [ENGLISH, [row["es"] for row in toy_rows("village", 100)]])
def test_documents_that_are_no_translations_give_no_pairs(other):
    files = {"en": document("a.md", ENGLISH), "es": document("b.md", other)}
    with pytest.raises(LexbridgeError, match="don't seem to be translations"):
        bitext(files, "pairs.tmx", min_score=0)
    assert not Path("pairs.tmx").exists()


def test_a_memory_is_repaired():
    rows = "".join(f"{source}\t{target}\n" for source, target in faulty_pairs())
    Path("memory.tsv").write_text(f"en\tes\n{rows}", "utf-8")
    result = bitext("memory.tsv", "repaired.tmx")
    assert read_back("repaired.tmx")[100:119] == recipe_pairs()[101:120]
    assert (result.pairs[100].source_refs, result.pairs[100].target_refs) == (("103",), ("102",))
    assert [(one.language, one.ref) for one in result.unpaired] == [("en", "102"), ("es", "121")]


def test_chapters_under_another_numbering_are_paired_by_their_words():
    def job(name, sentences, lengths):
        verses, lines = iter(sentences), ["\\id JOB"]
        for chapter, last in lengths.items():
            lines += [
                f"\\c {chapter}",
                "\\p",
                *(f"\\v {n + 1} {next(verses)}" for n in range(last)),
            ]
        Path(name).write_text("\n".join(lines), "utf-8")
        return name

    files = {
        "en": job("en.usfm", ENGLISH, {1: 22, 39: 30, 40: 24, 41: 34}),
        "es": job("es.usfm", SPANISH, {1: 22, 39: 35, 40: 27, 41: 26}),
    }
    tally = Tally()
    assert [row.texts for row in read_parallel(locate(files), tally)] == PAIRS[:110]
    assert (tally.repaired, tally.left_out[MISNUMBERED], tally.reasons) == (88, 0, "")
    assert [(pair.source, pair.target) for pair in bitext(files).pairs] == PAIRS[:110]


def test_embed_check_and_align_take_documents():
    text = guide()
    lexicon = embed(text, "lexicon")
    assert lexicon.lookup("milk", "en", "es")[0].word == "leche"
    report = lexicon.summary["pairs"]["en-es"]
    assert report["used"] > 114
    assert report["left_out"]
    document("es/a.md", [SPANISH[0].replace(".", " %s."), *SPANISH[1:60]])
    assert [found.ref.split(":")[0] for found in check("lexicon", text) if found.is_breach] == [
        "a.md"
    ]
    assert {(pair.source_text, pair.target_text) for pair in align(text)} & set(PAIRS)


def test_adapt_reads_documents():
    paths = {code: Path(name) for code, name in guide().items()}
    domain = Domain(train=[{"en": "en", "es": "es"}])
    domains.read(domain, paths, ["en", "es"], 5, 0, Path("text"))
    rows = [row.texts for row in domains.read_part(Path("text"), "train", ["en", "es"])]
    assert len(rows) > 100
    assert set(rows) <= set(PAIRS)


def test_line_files_of_different_length_are_sent_to_bitext():
    files = {"en": document("a.txt", ENGLISH), "es": document("b.txt", SPANISH[:60])}
    with pytest.raises(LexbridgeError, match="lexbridge bitext"):
        embed(files, "lexicon")


def test_prose_with_a_stray_quote_mark_is_not_taken_for_a_table():
    files = write_pairs(
        Path(), [('"Wait, wait" he said, twice.', '"Espera, espera" dijo.'), *PAIRS]
    )
    assert len(bitext(files, presplit=True).pairs) > 114


def test_documents_in_three_languages_make_rows_of_three():
    rows = toy_rows("village", 90)
    codes = "en", "es", "ja"
    files = {code: document(f"{code}.md", [row[code] for row in rows]) for code in codes}
    found = [row.texts for row in read_parallel(locate(files), Tally()) if all(row.texts)]
    assert len(found) > 75
    assert {texts[:2] for texts in found} <= {(row["en"], row["es"]) for row in rows}
