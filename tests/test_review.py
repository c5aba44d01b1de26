"""A review holds from run to run, whatever is done with the workbooks."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from lexbridge.api import LexbridgeError, Lexicon, embed, export
from lexbridge.lexicon.intake import gather_review
from lexbridge.lexicon.review import between
from recipes import faulty_pairs, recipe_pairs, write_pairs

FORWARD, BACK = "lexicon.en-es.xlsx", "lexicon.es-en.xlsx"
STORED = Path(__file__).parent / "stored"
RICE, GARLIC, HONEY = ("rice", "arroz"), ("garlic", "ajo"), ("honey", "miel")
REVIEWED = {RICE: "accept", GARLIC: "reject"}


def edit(path, pair, title="lexicon", to=None, **cells):
    """Type into the pair's row. The row and the columns are added if the sheet lacks them."""
    book = openpyxl.load_workbook(path)
    sheet = book[title]
    numbers = [n for n, row in enumerate(sheet.values, 1) if pair in (row[:2], row[2:4])]
    if not numbers:
        sheet.append(pair)
    for name, value in cells.items():
        header = [cell.value for cell in sheet[1]]
        column = [*header, name].index(name) + 1
        sheet.cell(1, column).value = name
        sheet.cell(numbers[0] if numbers else sheet.max_row, column).value = value
    book.save(to or path)
    return to or path


def shown(path, pair, title="lexicon"):
    header, *rows = openpyxl.load_workbook(path)[title].values
    (row,) = (row for row in rows if pair in (row[:2], row[2:4]))
    return dict(zip(header, row, strict=True))


def gather(folder, *known):
    return gather_review(folder, known, {"en": ["rice dog"], "es": ["arroz perro"]})


def decided(folder, *known):
    records = between(gather(folder, *known).review.records, ("en", "es"))
    return {
        (record.source.lower(), record.target.lower()): record.decision
        for record in records
        if record.cells["decision"]
    }


def run(out, pairs=None, **options):
    return embed(write_pairs(out.parent, pairs or faulty_pairs()), out, cores=1, **options)


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A folder whose second run took in an edit of each direction's workbook."""
    out = tmp_path_factory.mktemp("reviewed") / "out"
    run(out)
    edit(out / FORWARD, RICE, decision="accept", note="long\ngrain", Domain="food")
    edit(out / FORWARD, ("chicken", "pollo"), note="ask Ana")
    edit(out / FORWARD, faulty_pairs()[30], "suspects", note="mended", Who="Ana")
    edit(out / BACK, GARLIC[::-1], decision="reject")
    run(out)
    return out


@pytest.fixture
def out(reviewed, tmp_path):
    return shutil.copytree(reviewed, tmp_path / "out")


def test_both_workbooks_are_taken_in_and_named(reviewed):
    lexicon = Lexicon(reviewed)
    best = lexicon.lookup("arroz", "es")[0]
    assert (best.word, best.accepted, best.note) == ("rice", True, "long\ngrain; Domain: food")
    assert "ajo" not in [found.word for found in lexicon.lookup("garlic")]
    assert f"Taken in from {BACK}: 1 rejected." in lexicon.summary["notes"]
    assert not lexicon.summary["warnings"]
    row = shown(reviewed / BACK, RICE[::-1])
    assert (row["decision"], row["note"], row["Domain"]) == ("accept", "long\ngrain", "food")
    assert shown(reviewed / FORWARD, faulty_pairs()[30], "suspects")["Who"] == "Ana"


def test_only_the_users_cells_are_stored(reviewed):
    records = json.loads((reviewed / "review.json").read_bytes())["records"]
    assert sorted(r.get("note", "") for r in records) == ["", "ask Ana", "long\ngrain", "mended"]


def test_a_review_holds_through_other_texts(out, write):
    without_chicken = [pair for pair in recipe_pairs(60) if "chicken" not in pair[0]]
    run(out, without_chicken, known=write("k.tsv", "kale\tberza\nrice\tarroz\n"))
    assert shown(out / FORWARD, ("chicken", "pollo"))["note"] == "ask Ana"
    assert shown(out / FORWARD, faulty_pairs()[30], "suspects")["note"] == "mended"

    edit(out / FORWARD, HONEY, decision="accept")
    english, spanish = write_pairs(out.parent, without_chicken).values()
    embed({"en": english, "gl": spanish}, out, cores=1)

    lexicon = run(out, [*recipe_pairs(60), ("Buy the kale.", "Compra la berza.")])
    assert all(lexicon.lookup(word)[0].accepted for word in ("kale", "rice", "honey"))
    assert lexicon.lookup("chicken")[0].note == "ask Ana"
    assert lexicon.summary["notes"] == []


def test_a_change_outlives_echoes_and_old_files(out, write):
    edit(out / FORWARD, RICE, "headwords", decision="reject", note=None)
    edit(out / FORWARD, GARLIC, decision=None)
    edit(out / BACK, HONEY[::-1], decision="accept")
    expected = {RICE: "reject", HONEY: "accept"}
    assert decided(out) == expected
    assert not shown(run(out).folder / FORWARD, RICE, "headwords")["note"]
    old = out / "lexicon.en-es.edited-1.xlsx"
    dictionary = write("k.tsv", "Rice\tArroz\ngarlic\tajo\n")
    assert decided(out, old, dictionary) == expected
    continued = edit(old, ("milk", "leche"), to=out.parent / "mine.xlsx", decision="accept")
    assert decided(out, continued) == expected | {("milk", "leche"): "accept"}


def test_the_later_workbook_wins_in_a_new_folder(out):
    new = edit(out / FORWARD, RICE, decision="reject")
    old = out / "lexicon.en-es.edited-1.xlsx"
    old.touch()
    assert decided(None, new, old) == decided(None, old, new) == {RICE: "reject", GARLIC: "reject"}


def test_a_copy_that_was_saved_during_a_run_is_taken_in(out):
    edit(out / FORWARD, HONEY, to=out / "lexicon.en-es.edited-2.xlsx", decision="y")
    assert decided(out) == REVIEWED | {HONEY: "accept"}


def test_a_workbook_that_was_saved_under_another_name_is_taken_in(out):
    edit(out / FORWARD, HONEY, to=out / "Ana final.xlsx", decision="y")
    (out / "lexicon.en-es.csv").write_text("source,target,decision\nmilk,leche,no\n")
    (out / "~$Ana final.xlsx").write_text("Ana")
    book = openpyxl.Workbook()
    book.active.append(["dog", "perro"])
    book.save(out / "invoice.xlsx")
    assert decided(out) == REVIEWED | {HONEY: "accept", ("milk", "leche"): "reject"}
    (out / "lexicon.en-es.ods").write_text("")
    with pytest.raises(LexbridgeError, match="Save it as an Excel workbook"):
        gather(out)


def test_a_corrections_note_and_columns_reach_the_export(out):
    edit(out / FORWARD, HONEY, correction="melaza", note="client's wish", Domain="sweets")
    edit(out / FORWARD, ("rice", "paella"), correction="arroz", note="a dish")
    export(run(out).folder, out / "g.csv", min_score=1)
    glossary = (out / "g.csv").read_text("utf-8")
    assert "honey,melaza,client's wish; Domain: sweets" in glossary
    assert 'rice,arroz,"long\ngrain; Domain: food"' in glossary


def test_another_spelling_is_the_same_pair(out):
    edit(out / FORWARD, ("Rice", "ARROZ"), "terms", decision="reject")
    assert decided(out) == REVIEWED | {RICE: "reject"}


@pytest.mark.parametrize("name", [FORWARD, "mine.xlsx"])
def test_hiding_moving_and_deleting_change_nothing(out, name):
    book = openpyxl.load_workbook(edit(out / FORWARD, HONEY, decision="accept"))
    sheet = book["lexicon"]
    for row in sheet.rows:
        row[5].value, row[6].value = row[6].value, row[5].value
    sheet.delete_rows(next(n for n, row in enumerate(sheet.values, 1) if row[:2] == RICE))
    sheet.sheet_state = "hidden"
    book.active = book["terms"]
    del book["headwords"], book["lexbridge round 1"]
    (out / FORWARD).unlink()
    book.save(out / name)
    assert decided(out, out / name) == REVIEWED | {HONEY: "accept"}


def test_edits_that_decide_nothing_are_named(out):
    edit(out / FORWARD, ("dog", "perro"))
    edit(out / FORWARD, HONEY, target="melaza")
    edit(out / FORWARD, HONEY, "headwords", forms="honey honeys")
    typed_over, added, forms = gather(out).warnings
    assert "honey = melaza has no decision" in typed_over
    assert "dog = perro has no decision" in added
    assert "sheet headwords" in forms
    assert decided(out) == REVIEWED


def test_an_old_workbooks_rows_are_not_taken_for_edits(out):
    old = edit(out / FORWARD, HONEY, to=out.parent / "old.xlsx", decision="accept")
    run(out, recipe_pairs(200, seed=1))
    assert gather(out, old).warnings == []


def test_the_file_can_be_edited_by_hand(out):
    path = out / "review.json"
    path.write_text(path.read_text("utf-8").replace('"accept"', '"reject"'), "utf-8-sig")
    edit(out / FORWARD, HONEY, note="the workbook still accepts rice")
    assert decided(out) == {RICE: "reject", GARLIC: "reject"}
    path.write_text(path.read_text("utf-8").replace('"reject"', '"maybe"'), "utf-8")
    with pytest.raises(LexbridgeError, match=r"review.json, records, number \d, decision"):
        gather(out)


def test_deleting_the_file_starts_afresh(out):
    (out / "review.json").unlink()
    assert "known" not in run(out).summary
    assert gather(out).review.records == []
    assert decided(out, out / "lexicon.en-es.edited-1.xlsx") == {RICE: "accept"}


def test_a_second_format_folder_keeps_its_decisions(tmp_path):
    out = shutil.copytree(STORED / "format2/lexicon", tmp_path / "out")
    assert decided(out) == {HONEY: "accept", GARLIC: "reject"}
    assert not any(record.note for record in gather(out).review.records)
    edit(out / FORWARD, HONEY, decision="reject")
    edit(out / FORWARD, GARLIC, decision=None)
    edit(out / BACK, RICE[::-1], decision="accept", note="guess: never seen together; no, sure")
    assert decided(out) == {HONEY: "reject", RICE: "accept"}
    assert run(out).lookup("rice")[0].note == "no, sure"


def test_a_first_format_workbook_may_be_given_decisions(tmp_path):
    out = shutil.copytree(STORED / "format1/lexicon", tmp_path / "out")
    edit(out / FORWARD, ("cat", "gato"), decision="reject")
    assert decided(out) == {("cat", "gato"): "reject"}
