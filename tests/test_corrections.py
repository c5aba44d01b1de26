"""Reading what a user knows, and what becomes of it in the next run."""

from datetime import date

import openpyxl
import pytest

from lexbridge.alignment.aligner import load_aligner
from lexbridge.api import LexbridgeError, Lexicon, embed
from lexbridge.cli import main
from lexbridge.lexicon.intake import read_known
from lexbridge.lexicon.review import Record, word_pairs
from lexbridge.lexicon.store import ALIGNER
from recipes import read_table, recipe_pairs, write_pairs

TEXTS = {"en": ["The dog saw a cat."], "es": ["El perro vio un gato."]}
HEADER = ["source", "target", "rank", "example (en)", "example (es)", "decision", "correction"]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def reviewed(source, target, decision=None, correction=None):
    return [source, target, 1, "", "", decision, correction]


def verdicts(*paths, texts=TEXTS):
    return {(d.languages, d.source, d.target): d.accepted for d in read_known(paths, texts)}


@pytest.mark.parametrize(
    ("decision", "correction", "expected"),
    [
        ("accept", None, {"gato": True}),
        (" Yes\xa0", None, {"gato": True}),
        (True, None, {"gato": True}),
        (1, None, {"gato": True}),
        ("REJECT", None, {"gato": False}),
        (0, None, {"gato": False}),
        (None, "perro", {"perro": True, "gato": False}),
        ("accept", "perro; can", {"perro": True, "can": True, "gato": True}),
        ("reject", "Gato", {"Gato": True}),
        (None, 1984, {"1984": True, "gato": False}),
        (" ", " ", {}),
    ],
)
def test_a_rows_decision(tmp_path, decision, correction, expected):
    rows = [HEADER, reviewed("a", "un"), reviewed("dog", "gato", decision, correction)]
    found = verdicts(workbook(tmp_path / "r.xlsx", lexicon=rows))
    assert found == {(("en", "es"), "dog", target): ok for target, ok in expected.items()}


def test_a_reviewer_may_move_columns_and_add_titles_and_sheets(tmp_path):
    rows = [
        ["Checked in May"],
        [],
        ["Decision", "mine", "Target", "Source"],
        ["y", 1, "dog", "perro"],
    ]
    path = workbook(tmp_path / "r.xlsx", notes=[["ask Ana"]], Hoja1=rows)
    assert read_known([path], TEXTS) == [
        Record(("es", "en"), "perro", "dog", "accept", columns={"mine": "1"}, origin="lexicon")
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("k.txt", "dog perro\ncat gato\n"),
        ("k.tsv", "perro\tdog\ngato\tcat\n"),
        ("k.csv", "\ufeffes;en\r\nperro;dog\r\n;\r\ngato;cat\r\n"),
        ("k.tsv", "Source\tTarget\ndog\tperro\ncat\tgato\n"),
        ("k.tsv", "Client glossary, March\ndog\tperro\ncat\tgato\n"),
        ("k.txt", "# exported\t2026\n#separator:tab\ndog\tperro\ncat\tgato\n"),
        ("k.tsv", "Exported by\tTermTool 3\nes\ten\nperro\tdog\ngato\tcat\n"),
        ("k.tsv", "Glossary\tversion 3\nClient:\tAcme\ndog\tperro\ncat\tgato\n"),
        ("k.csv", "Exported,12/03/26\nTerms v2,Acme\ndog,perro\ncat,gato\n"),
        ("k.csv", "Glossary\ndog,perro\ncat,gato\n"),
        ("k.csv", "id,EN,es-MX\n1,dog,perro\n2,cat,gato\n"),
        ("k.csv", "source;target;decision\ndog;perro;accept\ndog;un;\ncat;gato;ok\n"),
    ],
)
def test_a_dictionary_may_run_either_way(write, name, content):
    decisions = read_known([write(name, content)], TEXTS)
    accepted = [("dog", "perro"), ("cat", "gato")]
    assert word_pairs(decisions, ("en", "es"), [str.split] * 2) == (accepted, [])


@pytest.mark.parametrize(
    "first", ["3\ttres", "one\t1", "Name:\tNombre:", "version 3\tversión 3", "glossary\tglosario"]
)
def test_a_first_entry_is_not_taken_for_a_title(write, first):
    decisions = read_known([write("k.tsv", f"{first}\ndog\tperro\n")], TEXTS)
    assert f"{decisions[0].source}\t{decisions[0].target}" == first


def test_a_reviewer_overrules_a_dictionary(tmp_path, write):
    review = workbook(tmp_path / "r.xlsx", lexicon=[HEADER, reviewed("dog", "gato", "no")])
    dictionary = write("k.tsv", "gato\tdog\n")
    for paths in ((review, dictionary), (dictionary, review)):
        assert verdicts(*paths) == {(("en", "es"), "dog", "gato"): False}


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"lexicon": [HEADER, reviewed("dog", "gato", "x")]}, "sheet lexicon, row 2: .* 'x'"),
        ({"s": [HEADER, reviewed("dog", "gato", None, date(2026, 3, 1))]}, "cell G2: .* date"),
        ({"s": [["en", "es"], ["March", date(2026, 3, 1)]]}, "cell B2: .* date"),
        ({"s": [["March", date(2026, 3, 1)]]}, "cell B1: .* date"),
        ({"lexicon": [HEADER, reviewed(None, "gato", "accept")]}, "needs both"),
        ({"lexicon": [HEADER[1:], reviewed("dog", "gato", "accept")[1:]]}, "needs both"),
        ({"lexicon": [["source", "target", "rank", "score"], [*"ab", 1, 1]]}, "no `decision`"),
        (
            {
                name: [HEADER, reviewed("a", "b", v)]
                for name, v in (("lexicon", "y"), ("terms", "n"))
            },
            "accepted in .* sheet lexicon, row 2, but rejected in .* sheet terms, row 2",
        ),
        (
            {"s": [[name.replace("es", "de") for name in HEADER], reviewed("a", "b", "y")]},
            "is about en and de, but the text has en, es",
        ),
    ],
)
def test_a_refusal_names_the_place(tmp_path, sheets, message):
    with pytest.raises(LexbridgeError, match=message):
        verdicts(workbook(tmp_path / "r.xlsx", **sheets))


def test_only_sure_links_reach_the_aligner():
    decisions = [
        Record(("en", "es"), *pair)
        for pair in [
            ("baking powder", "levadura", "accept"),
            ("powder", "levadura", "reject"),  # as a word; it is still a part of that term
            ("olive oil", "aceite de oliva", "accept"),
            ("black pepper", "sal", "reject"),
            ("dog", "gato", "reject"),
        ]
    ]
    accepted, rejected = word_pairs(decisions, ("es", "en"), [str.split] * 2)
    assert accepted == [("levadura", "baking"), ("levadura", "powder")]
    assert rejected == [("gato", "dog")]


def decide(path, changes):
    book = openpyxl.load_workbook(path)
    for (title, source, target), cells in changes.items():
        (row,) = (r for r in book[title].rows if (r[0].value, r[1].value) == (source, target))
        row[7].value, row[8].value = cells
    book.save(path)


@pytest.mark.slow
def test_decisions_hold_and_carry_over_in_place(tmp_path, capsys):
    files, out = write_pairs(tmp_path, recipe_pairs()), tmp_path / "out"
    embed(files, out, method="quick", cores=1)
    book = out / "lexicon.en-es.xlsx"
    changes = {
        ("lexicon", "rice", "arroz"): ("accept", None),
        ("lexicon", "garlic", "ajo"): ("reject", None),
        ("lexicon", "chicken", "pollo"): (None, "carne de ave"),
        ("terms", "sweet potato", "boniato"): ("accept", "camote"),
        ("terms", "sweet potato", "batata"): ("reject", None),
    }
    decide(book, changes)
    edited = book.read_bytes()
    corpus = [f"{code}={path}" for code, path in files.items()]
    command = ["embed", *corpus, "--method", "quick", "--cores", "1", "--out", str(out)]
    assert main([*command, "--known", str(book)]) == 0
    assert "known pairs: 4 accepted, 3 rejected" in capsys.readouterr().out
    assert (out / "lexicon.en-es.edited-1.xlsx").read_bytes() == edited

    def check():
        lexicon = Lexicon(out)
        for word, source, first in [
            ("rice", "en", "arroz"),
            ("arroz", "es", "rice"),
            ("chicken", "en", "carne de ave"),
            ("carne de ave", "es", "chicken"),
            ("Sweet potato", "en", "boniato"),
        ]:
            best = lexicon.lookup(word, source)[0]
            assert (best.word, best.score, best.accepted, best.guess) == (first, 1, True, False)
        assert [found.word for found in lexicon.lookup("sweet potato")][:2] == ["boniato", "camote"]
        rows = {
            (row["source"], row["target"])
            for path in out.glob("*.tsv")
            if not path.name.startswith("suspects")
            for row in read_table(path)
        }
        for pair in [("garlic", "ajo"), ("chicken", "pollo"), ("sweet potato", "batata")]:
            assert not rows & {pair, pair[::-1]}
        return {
            (frozenset((d.source, d.target)), d.accepted)
            for d in read_known([book], {"en": [], "es": []})
        }

    first = check()
    assert len(first) == 7
    # The other direction's workbook has them all too, even those for words that the text lacks.
    embed(files, out, method="quick", cores=1, known=out / "lexicon.es-en.xlsx")
    assert check() == first


def test_a_dictionary_teaches_the_aligner(tmp_path, write):
    """Word order alone would link kale to brotes."""
    pairs = [*recipe_pairs(60), ("Buy the kale sprouts.", "Compra los brotes berzas.")]
    known = write("known.txt", "Kale berzas\nzebra cebra\n")
    files = write_pairs(tmp_path, pairs)
    lexicon = embed(files, tmp_path / "out", method="quick", cores=1, known=known)
    aligner = load_aligner(lexicon.folder / ALIGNER, ("en", "es"))
    english, spanish = aligner.words
    links = aligner.links[[english.index("kale")]].toarray()[0]
    assert spanish[links.argmax()] == "berzas"
    assert lexicon.summary["known"] == {"accepted": 1, "rejected": 0, "unused": 1}
    assert not lexicon.lookup("zebra")
