"""Faulty stretches are found before learning, and sound text is left as it is."""

from random import Random

import numpy as np
import pytest

from lexbridge.alignment import screening as screening_module
from lexbridge.alignment.screening import Faults, screen, sound_pairs, sound_rows
from lexbridge.api import align
from lexbridge.corpus.segments import Row
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate
from recipes import faulty_pairs, recipe_pairs
from toy import toy_rows

ENGLISH, SPANISH = map(list, zip(*recipe_pairs(), strict=True))


def rows_of(*sides):
    return [Row(str(n), texts) for n, texts in enumerate(zip(*sides, strict=True), 1)]


def shuffled(sentences):
    return Random(0).sample(sentences, len(sentences))


def repaired(sources, targets):
    """Each paired source's target, by its number."""
    rows = sound_pairs(rows_of(sources, targets), ["en", "es"], Faults())
    return {n: row.texts[1] for n, row in enumerate(rows) if row.texts[1]}


@pytest.mark.parametrize("count", [5, 10, 25, 60, 240])
def test_a_sound_text_of_any_size_is_left_as_it_is(count):
    assert list(repaired(ENGLISH[:count], SPANISH[:count]).values()) == SPANISH[:count]
    assert not screen(ENGLISH[:count], SPANISH[:count]).runs


@pytest.mark.parametrize("offset", [1, 3, -2, -7])
def test_a_shifted_stretch_is_put_back_in_step(offset):
    spanish = [*SPANISH[:50], *np.roll(SPANISH[50:130], offset).tolist(), *SPANISH[130:]]
    screening = screen(ENGLISH, spanish)
    pairs = repaired(ENGLISH, spanish)
    assert all(text == SPANISH[n] for n, text in pairs.items())
    assert len(pairs) >= 236 - abs(offset)
    assert [n for run in screening.runs for n in run.pairs] == list(range(50, 130))
    assert max(screening.runs, key=lambda run: len(run.pairs)).offset == offset


def test_a_text_that_is_shifted_from_its_start_is_saved():
    pairs = repaired(ENGLISH, ["Recetas.", *SPANISH[:-1]])
    assert all(text == SPANISH[n] for n, text in pairs.items())
    assert len(pairs) > 230


def test_a_stretch_that_is_far_out_of_step_is_saved():
    pairs = repaired(ENGLISH, [*SPANISH[:50], *np.roll(SPANISH[50:130], 20), *SPANISH[130:]])
    assert [pairs[n] for n in range(55, 110)] == SPANISH[55:110]


def test_a_shuffled_stretch_is_found_and_paired_again():
    spanish = [*SPANISH[:50], *shuffled(SPANISH[50:110]), *SPANISH[110:]]
    [(rows, offset)] = screen(ENGLISH, spanish).runs
    assert offset is None
    assert len(set(rows) ^ set(range(50, 110))) <= 2
    pairs = repaired(ENGLISH, spanish)
    assert all(text == SPANISH[n] for n, text in pairs.items())
    assert len(pairs) > 185


def test_an_unrelated_stretch_is_left_out():
    others = [row["es"] for row in toy_rows("village", 60)]
    pairs = repaired(ENGLISH, [*SPANISH[:50], *others, *SPANISH[110:]])
    assert len(set(pairs) ^ {*range(50), *range(110, 240)}) <= 2


def test_a_loose_passage_and_a_new_subject_are_no_faults():
    spanish = SPANISH.copy()
    for n in range(50, 100):  # only the verb and one thing are translated
        spanish[n] = " ".join(spanish[n].split()[:3]) + ", si te parece bien."
    village = toy_rows("village", 30)
    english = ENGLISH + [row["en"] for row in village]
    assert not screen(english, spanish + [row["es"] for row in village]).runs


def test_a_word_list_and_a_text_of_copies_are_not_refuted():
    words = [f"{a}{b}{c}" for a in "bdfg" for b in "aeiou" for c in "klmn"]
    assert not screen(words, [word[::-1].upper() + "ы" for word in shuffled(words)]).runs
    assert not screen(ENGLISH[:3] * 50, SPANISH[:3] * 50).runs


@pytest.mark.parametrize("copies", [1, 3])
def test_unrelated_texts_are_refused_even_if_their_pairs_repeat(copies):
    rows = rows_of(ENGLISH * copies, shuffled(SPANISH) * copies)
    with pytest.raises(LexbridgeError, match="`en` and `es` are not translations"):
        list(sound_pairs(rows, ["en", "es"], Faults()))


def test_health_is_far_above_chance():
    health = screen(ENGLISH, SPANISH).health
    assert health.score > 80
    assert health.chance < 3


def test_a_long_text_is_screened_in_parts(monkeypatch):
    monkeypatch.setattr(screening_module, "_PAIRS_AT_ONCE", 150)
    faults = Faults()
    rows = list(sound_pairs(rows_of(*zip(*faulty_pairs(), strict=True)), ["en", "es"], faults))
    assert [row.texts for row in rows[100:103]] == [
        (ENGLISH[100], ""),
        (ENGLISH[101], SPANISH[101]),
        (ENGLISH[102], SPANISH[102]),
    ]
    assert (faults.kept, faults.moved, faults.left_out) == (239, 19, 1)


@pytest.mark.parametrize("faulty", ["en", "es", "ja"])
def test_one_shifted_language_of_three_is_brought_in_step_with_both_others(faulty):
    village = toy_rows("village", 300)
    texts = {code: [row[code] for row in village] for code in ("en", "es", "ja")}
    true_rows = set(zip(*texts.values(), strict=True))
    texts[faulty][100:200] = np.roll(texts[faulty][100:200], 1).tolist()
    rows, found = sound_rows(rows_of(*texts.values()), list(texts))
    whole = [row.texts for row in rows if all(row.texts)]
    assert len(whole) > 290
    assert set(whole) <= true_rows
    assert all(faulty in pair for pair, faults in found.items() if faults.stretches)


@pytest.mark.parametrize("faulty", ["en", "es", "ja"])
def test_an_unrelated_stretch_in_one_language_costs_the_other_two_nothing(faulty):
    village = toy_rows("village", 300)
    texts = {code: [row[code] for row in village] for code in ("en", "es", "ja")}
    texts[faulty][100:200] = shuffled(texts[faulty][100:200])
    rows, found = sound_rows(rows_of(*texts.values()), list(texts))
    for side, code in enumerate(texts):
        assert ([row.texts[side] for row in rows] == texts[code]) == (code != faulty)
    for pair, faults in found.items():
        assert faults.kept + faults.left_out == 300
        assert faults.left_out > 0 if faulty in pair else faults.left_out == 0


def test_the_language_that_all_are_paired_with_stays():
    village = toy_rows("village", 300)
    texts = {code: [row[code] for row in village] for code in ("es", "en", "ja")}
    texts["es"][50:100] = shuffled(texts["es"][50:100])
    texts["ja"][150:250] = shuffled(texts["ja"][150:250])
    rows, _ = sound_rows(rows_of(*texts.values()), list(texts), [("en", "es"), ("en", "ja")])
    assert [row.texts[1] for row in rows] == texts["en"]


def test_a_few_odd_pairs_at_the_end_are_not_moved_past_it():
    english = ENGLISH + [f"Note {letter}: see the table above." for letter in "ABCD"]
    spanish = SPANISH + [sentence * 4 for sentence in SPANISH[:4]]
    assert all(run.offset is None for run in screen(english, spanish).runs)


def test_a_sorted_word_list_is_not_shifted(data_file):
    lines = data_file("muse/en-fr.txt").read_text("utf-8").splitlines()[:5000]
    assert not screen(*zip(*sorted(map(str.split, lines)), strict=True)).runs


def test_a_short_text_of_loose_subtitles_loses_nothing(data_file):
    lines = data_file("samples/jesc-tokenized.tsv").read_text("utf-8").splitlines()[600:700]
    assert not screen(*zip(*(line.split("\t") for line in lines), strict=True)).runs


def test_align_gives_a_faulty_line_no_links(caplog):
    alignments = list(align(faulty_pairs()))
    assert len(alignments) == 240
    assert [int(pair.ref) for pair in alignments if pair.score is None] == list(range(101, 121))
    assert not any(pair.links for pair in alignments[100:120])
    assert "From 101 to 120" in caplog.text


def test_the_moved_rows_of_a_real_memory_are_paired_again(data_file):
    sources = locate(data_file("tico19/all.en-fr.tmx.zip"))
    _, found = sound_rows(list(read_rows(sources)), list(sources))
    assert found["en", "fr"].moved >= 130
    assert 295 <= found["en", "fr"].moved + found["en", "fr"].left_out <= 303


@pytest.mark.parametrize("language", ["zho-CN", "jpn", "fin", "swa"])
@pytest.mark.parametrize("count", [150, 1997])
def test_real_news_loses_nothing(data_file, language, count):
    names = "ntrex/newstest2019-src.eng.txt", f"ntrex/newstest2019-ref.{language}.txt"
    sides = [data_file(name).read_text("utf-8").split("\n")[:count] for name in names]
    assert not screen(*sides).runs


def test_a_foreign_stretch_is_found_where_the_evidence_is_weak(data_file):
    names = "ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.jpn.txt"
    english, japanese = (data_file(name).read_text("utf-8").split("\n") for name in names)
    runs = screen(english[:300], japanese[:125] + japanese[415:465] + japanese[175:300]).runs
    assert len({n for run in runs for n in run.pairs} ^ set(range(125, 175))) < 5


def test_a_list_of_similar_names_in_a_real_text_is_kept(data_file):
    lines = data_file("alignments/jaen.src-tgt").read_text("utf-8").split("\n")[:-1]
    assert not screen(*zip(*(line.split(" ||| ") for line in lines), strict=True)).runs
