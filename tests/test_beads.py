"""The sentence aligner, on two invented languages that share no spelling."""

import csv
import random
from dataclasses import replace

import numpy as np
import pytest

from lexbridge.alignment.bead_lattice import NEVER, TYPES, Band, decode
from lexbridge.alignment.bead_words import stems
from lexbridge.alignment.beads import CONFIDENT, Bead, align_sentences
from lexbridge.corpus.splitting import Sentence
from lexbridge.experiments import sentence_table
from lexbridge.settings.config import SentenceSet

WORDS = 300
SPELLINGS = [
    [f"{a}{b}{c}o" for a in "bdfglm" for b in "aeiou" for c in "bdfglmnprt"],
    [chr(0x4E00 + n) for n in range(WORDS)],
]


def meanings(count, seed=0, length=None):
    rng = random.Random(seed)
    weights = [1 / (rank + 3) for rank in range(WORDS)]
    return [
        rng.choices(range(WORDS), weights, k=length or rng.randint(4, 20)) for _ in range(count)
    ]


def written(sentences, side):
    space = "" if side else " "
    return [Sentence(space.join(SPELLINGS[side][n] for n in words), "", 0) for words in sentences]


def confident(*documents, known=()):
    """Each document is two lists of meanings, or of sentences."""
    documents = [
        [
            side if isinstance(side[0], Sentence) else written(side, n)
            for n, side in enumerate(sides)
        ]
        for sides in documents
    ]
    found = align_sentences(documents, ("xx", "zh"), known)
    for sides, beads in zip(documents, found, strict=True):
        assert [n for bead in beads for n in bead.source] == list(range(len(sides[0])))
        assert [n for bead in beads for n in bead.target] == list(range(len(sides[1])))
    return [
        {(tuple(b.source), tuple(b.target)) for b in beads if b.probability >= CONFIDENT}
        for beads in found
    ]


def one_to_one(sources):
    return {((source,), (target,)) for target, source in enumerate(sources)}


@pytest.mark.parametrize("start", [0, 80, 160])
def test_a_missing_run_is_stepped_over(start):
    text = meanings(360)
    kept = [n for n in range(360) if not start <= n < start + 200]
    [found] = confident((text, [text[n] for n in kept]))
    assert found <= one_to_one(kept)
    assert len(found) >= 156


def test_one_sentence_may_answer_to_five():
    text = meanings(150)
    joined = [word for sentence in text[70:75] for word in sentence]
    [found] = confident(([*text[:70], joined, *text[75:]], text))
    assert ((70,), (70, 71, 72, 73, 74)) in found


def test_a_document_that_is_no_translation_gives_no_pairs():
    text, unrelated = meanings(150), (meanings(60, 1), meanings(60, 2))
    assert confident(unrelated) == [set()]
    assert confident((text, text), unrelated) == [one_to_one(range(150)), set()]


def test_known_words_decide_what_lengths_cannot():
    text = [range(8 * n, 8 * n + 8) for n in range(12)]  # no word comes twice
    kept = [n for n in range(12) if n != 4]
    sides = text, [text[n] for n in kept]
    assert confident(sides) != [one_to_one(kept)]
    assert confident(sides, known=zip(*SPELLINGS, strict=True)) == [one_to_one(kept)]


def test_time_codes_count_though_the_clocks_differ():
    rng = random.Random(0)
    starts = np.cumsum([rng.uniform(2, 6) for _ in range(80)])
    kept = [n for n in range(80) if n % 20 != 10]
    lengths = [rng.randint(4, 20) for _ in starts]
    for n in range(10, 80, 20):
        lengths[n - 1 : n + 2] = [lengths[n]] * 3
    source = [Sentence("a" * k, "", 0, (t, t + 2)) for k, t in zip(lengths, starts, strict=True)]
    later = 1.001 * starts + 30
    target = [Sentence("z" * lengths[n], "", 0, (later[n], later[n] + 2)) for n in kept]
    assert confident((source, target)) == [one_to_one(kept)]
    untimed = [replace(sentence, seconds=None) for sentence in target]
    assert confident((source, untimed)) != [one_to_one(kept)]


def laid_out(sentences, paragraphs):
    return [replace(s, paragraph=p) for s, p in zip(sentences, paragraphs, strict=True)]


def test_paragraphs_that_disagree_do_no_harm():
    text = meanings(150)
    sides = [laid_out(written(text, side), np.arange(150) // (3 + side)) for side in (0, 1)]
    assert confident(sides) == [one_to_one(range(150))]


def test_paragraphs_that_agree_tell_where_a_fragment_belongs():
    text = meanings(150)
    source, target = (written(text, side) for side in (0, 1))
    target.insert(75, Sentence("z", "", 0))

    def owner_of_fragment(first_paragraph):
        """Paragraphs of three sentences. The fragment is in that of sentence 74."""
        paragraphs = ((np.arange(150) - first_paragraph) // 3).tolist()
        sides = laid_out(source, paragraphs), laid_out(target, [*paragraphs[:75], *paragraphs[74:]])
        [beads] = align_sentences([sides], ("xx", "zh"))
        return next(bead for bead in beads if 75 in bead.target)

    at_end, inside = owner_of_fragment(0), owner_of_fragment(1)
    assert at_end.source == range(74, 75)
    assert at_end.probability > max(CONFIDENT, inside.probability + 0.2)


def test_known_sentences_teach_a_short_document():
    text = meanings(420)
    known = [tuple(written([words], side)[0].text for side in (0, 1)) for words in text[20:]]
    same_length = [words[:6] for words in text[:20] if len(words) >= 6]
    sides = same_length, same_length[1:]
    assert confident(sides, known=known) == [one_to_one(range(1, len(same_length)))]


def test_empty_and_tiny_documents():
    one, blank = [Sentence("Apollo 11, 1969.", "", 0)], [Sentence("", "", 0)]
    documents = [([], []), (one, []), ([], one), (one, one), (blank, blank)]
    found = align_sentences(documents, ("en", "fr"))
    alone = [Bead(range(1), range(0), 0)], [Bead(range(0), range(1), 0)]
    assert found[:3] == [[], *alone]
    assert found[3][0].probability > CONFIDENT
    assert align_sentences([], ("en", "fr")) == []


def test_posteriors_are_those_of_all_paths_counted_out():
    band = Band.around(np.array([(0, 0), (2, 2)]), 1)
    scores = np.full((band.size, len(TYPES)), NEVER, np.float32)
    scores[[4, 8], 0] = np.log([2, 3])  # two beads of one and one
    scores[8, TYPES.tolist().index([2, 2])] = np.log(1.5)
    paired = np.array([1.0, 0, 0, 0])
    decoding = decode(band, scores, paired, np.tile(paired, (4, 1)))
    assert decoding.path.tolist() == [[0, 0], [1, 1], [2, 2]]
    assert decoding.probabilities == pytest.approx([6 / 7.5] * 2)


def test_the_table_scores_spoilt_lines_and_gold_beads(tmp_path):
    text = meanings(120)
    lines = [[sentence.text for sentence in written(text, side)] for side in (0, 1)]
    spoilt = sentence_table.spoil(*lines, 0.3, seed=1)
    assert {(len(a), len(b)) for a, b in spoilt.gold} == {(1, 1), (1, 2), (2, 1), (1, 0), (0, 1)}
    contents = [*spoilt[:2], [f"{list(a)}:{list(b)}" for a, b in spoilt.gold]]
    files = [tmp_path / name for name in ("a.en", "a.zh", "a.gold")]
    for path, content in zip(files, contents, strict=True):
        path.write_text("\n".join(content), "utf-8")
    settings = SentenceSet(pair="en-zh", documents=[["a", "b", "c"]], published={"other": 12.5})
    scores, out = tmp_path / "toy.json", tmp_path / "table.csv"
    sentence_table.score(settings, 0, files, scores)
    sentence_table.table({"synthetic_verses": 1}, [scores], files, out)
    ours, baseline, quoted = csv.DictReader(out.read_text("utf-8").splitlines())
    assert float(ours["f1"]) > 95 > float(baseline["f1"]) > 70
    assert (quoted["origin"], float(quoted["f1"])) == ("published", 12.5)


def test_recall_leaves_out_sentences_without_a_partner():
    gold = [((0,), (0,)), ((1,), ()), ((2, 3), (1,))]
    found = [((0,), (0,)), ((1,), ()), ((2,), (1,)), ((3,), ())]
    scores = sentence_table.strict_scores([found], [gold])
    assert scores == {"f1": 50, "precision": 50, "recall": 50}


def test_stems_need_no_spaces():
    assert stems("Mountains, ٢٠24!", "en") == ["mount", ",", "2024", "!"]
    assert stems("東京のPCです", "ja") == ["東", "京", "の", "pc", "です"]
    assert stems("น้ำตก", "th")[-2:] == ["ตก", "ก"]
