import json
from dataclasses import replace
from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import plain_aligner as plain
from lexbridge.alignment import SYMMETRIZATIONS, bitext, hmm
from lexbridge.alignment.aligner import (
    Aligner,
    consistent_spans,
    load_aligner,
    phrase_pairs,
    save_aligners,
)
from lexbridge.alignment.bitext import Bitext, Grid
from lexbridge.alignment.classifier import FEATURES, MIRRORED, feature_names, shipped_classifier
from lexbridge.alignment.decoding import symmetrize
from lexbridge.alignment.emissions import Emissions, Shares, Smoothing
from lexbridge.alignment.spelling import Spellings, extend_stems, first_letters
from lexbridge.alignment.training import KEPT, LinkCounter, agree
from lexbridge.corpus.sentences import Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import aer_interval, alignment_scores, read_gold
from lexbridge.experiments import alignment_table, link_fitting
from lexbridge.experiments.gold_links import read_helfi
from lexbridge.pipelines.configuration import load_config
from lexbridge.weights import shipped
from toy import toy_rows

SETTINGS = load_config().aligner


def one_batch(pairs):
    """The grid of pairs of id lists, its only batch, and a way to cut cells into each pair's."""
    grid = Grid([Sentences.join(side) for side in zip(*pairs, strict=True)])
    (batch,) = grid.batches(1 << 30)

    def by_pair(cells):
        parts = np.split(cells, batch.cell_starts[1:-1])
        return [part.reshape(rows, -1) for part, rows in zip(parts, grid.lengths[0], strict=True)]

    return grid, batch, by_pair


def random_posteriors(lengths, generated, jumps):
    """For each pair: its emissions [steps, states], those of no word, and the posteriors."""
    rng = np.random.default_rng(0)
    _, batch, by_pair = one_batch([([0] * n, [0] * m) for n, m in lengths])
    starts = batch.sides[generated].starts
    emissions = rng.random(batch.cell_starts[-1], np.float32) ** 6
    unlinked = rng.random(starts[-1], np.float32) / 20
    if jumps is None:
        found, taken = hmm.unordered_posteriors(batch, generated, emissions, unlinked), None
    else:
        found, taken = hmm.posteriors(batch, generated, emissions, unlinked, jumps, 1)
    grids = ([g.T if generated else g for g in by_pair(cells)] for cells in (emissions, found))
    return list(zip(next(grids), np.split(unlinked, starts[1:-1]), next(grids), strict=True)), taken


JUMPS = np.random.default_rng(0).random(hmm.JUMPS)


@pytest.mark.parametrize("generated", [0, 1])
def test_forward_backward_equals_the_sum_over_all_paths(generated):
    pairs, taken = random_posteriors([(3, 2), (2, 4), (1, 1)], generated, JUMPS)
    for emissions, unlinked, found in pairs:
        expected, jumps = plain.posteriors_by_paths(emissions, unlinked, JUMPS)
        assert found == pytest.approx(expected, abs=1e-5)
        taken -= jumps
    assert taken == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(("generated", "jumps"), list(product([0, 1], [JUMPS, None])))
def test_the_band_and_running_sums_equal_a_full_matrix(generated, jumps):
    lengths = [
        (1, 70),
        (250, 240),
        (15, 16),
        (31, 1),
        *zip(range(2, 40), range(45, 7, -1), strict=True),
    ]
    for emissions, unlinked, found in random_posteriors(lengths, generated, jumps)[0]:
        assert np.abs(found - plain.posteriors(emissions, unlinked, jumps)).max() < 1e-4


WORDS = 7
sentence = st.lists(st.integers(0, WORDS - 1), min_size=1, max_size=8)


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=20))
def test_counts_and_emissions_equal_the_plain_ones_with_a_pair_and_its_copies_left_out(pairs):
    rng, (grid, batch, by_pair) = np.random.default_rng(0), one_batch([*pairs, pairs[0]])
    pairs = [[*pairs, pairs[0]][row] for row in grid.rows]
    # Copies of a pair get the same posteriors, and a row's sum stays under 1.
    weights = rng.random((WORDS, WORDS, 8), np.float32) / 8
    grids = [weights[np.array(a)[:, None], b, np.arange(len(b))] for a, b in pairs]
    cells = np.concatenate([cells.ravel() for cells in grids])
    shape = len(grid.sides[0].ids), KEPT
    shares = Shares(np.zeros(shape, np.uint16), np.zeros(shape, np.float32))
    agree(batch, [cells, np.ones_like(cells)], 0, shares)
    given_by = np.zeros((len(pairs), WORDS, WORDS))
    for table, (first, second), cells in zip(given_by, pairs, grids, strict=True):
        for word, row in zip(first, cells, strict=True):
            for j in np.argsort(-row)[:KEPT]:
                table[word, second[j]] += row[j]
    links = LinkCounter(grid, (WORDS, WORDS)).count(shares, 1)
    assert links.toarray() == pytest.approx(given_by.sum(axis=0), abs=1e-4)

    alike, stems = np.eye(WORDS, dtype=np.float32), np.arange(WORDS, dtype=np.int32) // 2
    counts = [np.bincount(side.ids, minlength=WORDS) for side in grid.sides]
    classes = np.arange(WORDS, dtype=np.int32) % 3
    affinities = plain.affinities(links.toarray(), classes, Smoothing().class_prior)
    tables = links, csr_array(alike), csr_array(links.shape)
    emissions = Emissions(*tables, counts, [stems] * 2, [classes] * 2, Smoothing())
    reverse, forward = map(by_pair, emissions.of(batch, (shares, grid.copies()))[0])
    for n, (first, second) in enumerate(pairs):
        others = given_by[[pair != pairs[n] for pair in pairs]].sum(axis=0)
        how = [stems] * 2, Smoothing()
        expected = plain.emissions(others, alike, affinities, counts[0], *how, first, second)
        assert reverse[n] == pytest.approx(expected, abs=1e-5)
        expected = plain.emissions(others.T, alike, affinities.T, counts[1], *how, second, first)
        assert pytest.approx(expected, abs=1e-5) == forward[n].T


def toy_pairs(count, languages=("en", "es")):
    rows = toy_rows("village", count)
    return [[row[code].lower().replace(".", " .").split() for code in languages] for row in rows]


def learn(pairs, **options):
    text = Bitext.of(pairs)
    aligner = Aligner.train(text, SETTINGS, **options)
    found = aligner.align(text, threads=options.get("threads", 1))
    return aligner, found._replace(scores=aligner.scores), text.sides, text.spellings


@pytest.fixture(scope="module")
def trained():
    return learn(toy_pairs(300))


@pytest.fixture(scope="module")
def links(trained):
    aligner = trained[0]

    def find(*pairs, how="posterior"):
        tokens = [[sentence.split() for sentence in pair] for pair in pairs]
        return aligner.align(Bitext.of(tokens, aligner.words), how).sets()

    return find


SWAPPED = {(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 5), (6, 6)}


@pytest.mark.parametrize("how", SYMMETRIZATIONS)
def test_a_new_sentence_is_aligned_across_word_order(links, how):
    pair = "the red fox stole the drum .", "el zorro rojo robó el tambor ."
    assert links(pair, ("", "el"), how=how) == [SWAPPED, set()]


def test_unseen_words_are_aligned_by_stem_and_by_spelling(links):
    by_stem = "the whiter monkeys saw the egg .", "el monos blancos vio el huevo ."
    by_spelling = "the electric zebra saw the egg .", "el cebra eléctrico vio el huevo ."
    assert links(by_stem, by_spelling) == [SWAPPED, SWAPPED]


def same_links(one, other):
    return all(np.array_equal(a, b) for a, b in zip(one[:4], other[:4], strict=True))


def test_links_and_counts_are_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(hmm, "_BATCH_CELLS", 1)
    (aligner, found, *_), (again, found_again, *_) = (
        learn(toy_pairs(300), threads=n) for n in (1, 3)
    )
    assert same_links(found, found_again)
    assert np.array_equal(aligner.links.toarray(), again.links.toarray())
    assert np.array_equal(aligner.scores, again.scores)


def test_training_and_aligning_share_one_grid_and_one_search_for_alike_words(monkeypatch):
    grids, searches = Mock(wraps=Grid), Mock(wraps=bitext._weigh_cooccurrences)
    monkeypatch.setattr(bitext, "Grid", grids)
    monkeypatch.setattr(bitext, "_weigh_cooccurrences", searches)
    learn(toy_pairs(50))
    assert grids.call_count == 1
    assert searches.call_count == 2  # the other is for the first guess at the stems' links


def test_a_stored_aligner_gives_the_same_links_in_both_directions(trained, tmp_path):
    aligner, found, sides, spellings = trained
    save_aligners(tmp_path / "file", {("en", "es"): aligner})
    stored = load_aligner(tmp_path / "file", ("en", "es"))
    assert stored.stems == aligner.stems
    assert np.array_equal(stored.scores, aligner.scores)
    assert stored.align(Bitext(sides, spellings)).sets() == found.sets()
    back = load_aligner(tmp_path / "file", ("es", "en")).align(Bitext(sides[::-1], spellings[::-1]))
    assert [{(i, j) for j, i in links} for links in back.sets()] == found.sets()


def test_a_stored_table_with_a_wrong_index_is_refused(trained, tmp_path):
    aligner = trained[0]
    damaged = replace(aligner, links=aligner.links.copy())
    damaged.links.indices[0] = 10**6
    save_aligners(tmp_path / "file", {("en", "es"): damaged})
    with pytest.raises(LexbridgeError, match="not a whole lexbridge model"):
        load_aligner(tmp_path / "file", ("en", "es"))


def test_a_wrong_pair_scores_lowest_even_if_it_is_repeated():
    pairs = toy_pairs(300)
    wrong = [
        ["zip", "qux", "the", "zip", "dog", "of", "blor"],
        ["vio", "mek", "wug", "pan", "tam", "mek"],
    ]
    _, found, *_ = learn([*[wrong] * 5, [[], ["el"]], *pairs])
    assert found.scores[0] < np.nanmin(found.scores[6:]) - 0.1
    assert np.isnan(found.scores[5])


def test_known_pairs_draw_links_and_rejected_ones_lose_them():
    pairs = [[["the", "zib", "vork", "."], ["el", "mau", "tek", "."]], *toy_pairs(100)]
    for known, expected in (("mau", (1, 1)), ("tek", (1, 2))):
        found = learn(pairs, known=[("zib", known), ("absent", "el")])[1]
        assert {link for link in found.sets()[0] if link[0] == 1} == {expected}

    def count(**priors):
        aligner, _, _, (english, spanish) = learn(pairs, **priors)
        return aligner.links[english.words.index("dog"), spanish.words.index("perro")]

    assert count(rejected=[("dog", "perro")]) < 0.7 * count()


def test_stems_are_found_behind_prefixes_and_before_suffixes():
    rng = np.random.default_rng(0)

    def strings(count, letters):
        return ["".join(rng.choice(list("bdeghilmnoprstu"), letters)) for _ in range(count)]

    roots, meanings, affixes, particles = (
        strings(400, 4),
        strings(400, 6),
        strings(12, 4),
        strings(12, 2),
    )
    for inflect in (lambda affix, root: affix + root, lambda affix, root: root + affix):
        pairs = []
        for words in rng.integers((12, 400), size=(800, 5, 2)):
            forms = [inflect(affixes[affix], roots[root]) for affix, root in words]
            pairs.append([forms, [w for a, r in words for w in (particles[a], meanings[r])]])
        aligner, _, _, spellings = learn(pairs)
        assert np.isin(aligner.stems[0], roots).mean() > 0.9
        unseen = inflect("zzzz", roots[0])
        assert extend_stems(aligner.stems[0], [*spellings[0].words, unseen])[-1] == roots[0]


@pytest.mark.parametrize("pairs", [[], [[[], []]], [[["a"], []]], [[["a"], ["b"]]]])
def test_a_text_with_nothing_to_learn_from_is_aligned(pairs):
    assert len(learn(pairs)[1].sets()) == len(pairs)


def test_a_sentence_whose_grid_would_not_fit_is_refused():
    with pytest.raises(LexbridgeError, match="2,001 tokens"):
        learn([[["a"] * 2001, ["b"]]])


def test_the_classifier_equals_its_formula_and_learns():
    features = np.random.default_rng(0).random((3000, FEATURES), np.float32)
    hidden, bias, output, output_bias = shipped_classifier()
    views = features, features[:, MIRRORED]
    logits = sum(np.maximum(view @ hidden + bias, 0) @ output for view in views) + output_bias
    expected = 1 / (1 + np.exp(-logits))
    assert shipped_classifier().probabilities(features) == pytest.approx(expected, abs=1e-4)
    labels = features[:, 0] + features[:, MIRRORED[0]] > 1
    examples = {"features": features[500:], "labels": labels[500:].astype(np.float32)}
    fitted = link_fitting.fit_classifier([examples], load_config().link_classifier.fitting)
    assert np.mean((fitted.probabilities(features[:500]) > 0.5) == labels[:500]) > 0.93


def test_the_shipped_classifier_has_todays_features_and_free_sources():
    weights = shipped("link_classifier")
    assert weights.features == feature_names()
    assert len(set(weights.features)) == FEATURES
    assert [source["licence"] for source in weights.sources] == ["CC BY 4.0", "CC BY-SA 3.0"]


def test_helfi_gives_an_affixs_link_to_its_word(tmp_path):
    greek = ["1 - PREP ἐν en", "2 - ART τῷ tō", "3a - DAT (οἴκῳ) oikō", "3b - - - -", "3c - - . ."]
    finnish = ["v1 v1 VERSE Mk␣1:1␣", "(2) 3a|@|-|talossa", "1|%case|LOC|", "3b 3c|.|-|.␣"]
    for name, rows in (("greek", greek), ("finnish", finnish)):
        lines = ("v1\t" + row.replace("|" if "|" in row else " ", "\t") + "\n" for row in rows)
        (tmp_path / name).write_text("".join(lines), "utf-8")
    book = read_helfi(tmp_path / "greek", tmp_path / "finnish")
    assert book.pairs == [[["ἐν", "τῷ", "οἴκῳ", "."], ["talossa", "."]]]
    assert book.links[0][0] == {(0, 0), (1, 0), (2, 0), (3, 1)}


word = st.text("abelmnoрусский犬", min_size=1, max_size=12)


@given(st.lists(word, min_size=1, max_size=5), st.lists(word, min_size=1, max_size=20))
def test_likeness_and_the_search_equal_the_plain_ones(ours, theirs):
    ours, theirs = Spellings(ours), Spellings(theirs)
    expected = np.array([[plain.likeness(a, b) for b in theirs.sounds] for a in ours.sounds])
    found = ours.likeness(theirs, *np.indices(expected.shape).reshape(2, -1))
    assert found == pytest.approx(expected.ravel())
    best = np.take_along_axis(expected, ours.most_alike(theirs, 3), axis=1)
    assert best == pytest.approx(-np.sort(-expected)[:, :3])


def test_the_search_finds_a_changed_word_among_many():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abdeghilmnorstu"), (20_000, 9))]
    changed = Spellings([f"{word[:4]}x{word[5:]}" for word in words[::100]])
    assert changed.most_alike(Spellings(words), 1)[:, 0].tolist() == list(range(0, 20_000, 100))


def test_symmetrisation_known_answers():
    forward, reverse = {(0, 0), (0, 1), (3, 3), (0, 5)}, {(0, 0), (1, 1), (5, 6)}
    assert symmetrize(forward, reverse, "intersect") == {(0, 0)}
    grown = {(0, 0), (0, 1), (1, 1)}
    assert symmetrize(forward, reverse, "grow-diag") == grown
    assert symmetrize(forward, reverse, "grow-diag-final-and") == grown | {(3, 3), (5, 6)}
    assert symmetrize(forward, reverse, "grow-diag-final") == forward | reverse


def test_gold_links_and_aer(write):
    gold = read_gold(write("gold", "1-1 2-2 2p3\n"), 1)
    assert gold == [({(0, 0), (1, 1)}, {(0, 0), (1, 1), (1, 2)})]
    scores = alignment_scores([{(0, 0), (1, 2), (4, 4)}], gold)
    assert scores == pytest.approx({"aer": 40, "precision": 200 / 3, "recall": 50})
    assert read_gold(write("table", "a b\tc\t1-0\n"), 0) == [({(1, 0)}, {(1, 0)})]
    low, high = aer_interval([{(0, 0), (1, 1)}, {(5, 5), (6, 6)}] * 50, gold * 100)
    assert (low, high) == pytest.approx((40, 60), abs=1.5)  # 50, less or more 1.96 * 5
    with pytest.raises(LexbridgeError, match="line 1: '0-1'"):
        read_gold(write("gold", "0-1\n"), 1)


def test_spellings_compare_across_scripts():
    ours, theirs = Spellings(["Давид", "Philippa", "犬"]), Spellings(["david", "filipa", "quan"])
    assert ours.likeness(theirs, np.arange(3), np.arange(3)).tolist() == [1, 1, 0]
    stems = first_letters(["walked", "walks", "wall", "歩く", "歩いた"])
    assert stems == ["walk", "walk", "wall", "歩", "歩"]


def test_phrase_spans_keep_their_links_inside():
    spans = [
        (s.start, s.stop, t.start, t.stop) for s, t in consistent_spans({(0, 0), (1, 2), (2, 1)})
    ]
    assert spans == [(0, 1, 0, 1), (0, 3, 0, 3), (2, 3, 1, 2), (1, 3, 1, 3), (1, 2, 2, 3)]


def test_phrase_pairs_are_translations():
    pairs = [
        [row[code].lower().split() for code in ("en", "ja")] for row in toy_rows("village", 200)
    ]
    found = phrase_pairs(pairs, 0, SETTINGS)
    assert (("big", "man"), ("大きい", "男")) in found
    assert len(found) == len(set(found))


@pytest.mark.slow
def test_a_gold_set_in_tables_is_scored_by_a_classifier_fitted_on_given_links(tmp_path):
    lines = [
        f"{' '.join(english)}\t{' '.join(spanish)}\t0-0 {len(english) - 1}-{len(spanish) - 1}\n"
        for english, spanish in toy_pairs(60)
    ]
    files = [tmp_path / f"{part}.tsv" for part in ("dev", "test", "train")]
    for path, part in zip(files, (lines[:20], lines[20:30], lines[30:]), strict=True):
        path.write_text("".join(part), "utf-8")
    # As a job gets it, by way of JSON.
    gold = load_config().gold_alignments["xlwa_es"]
    gold = type(gold).model_validate_json(gold.model_dump_json())
    examples, out = tmp_path / "examples", tmp_path / "score.json"
    link_fitting.link_examples(SETTINGS, gold, files, examples)
    fitting = load_config().link_classifier.fitting
    alignment_table.score(SETTINGS, fitting, gold, "lexbridge", files, [], [examples], [], out)
    record = json.loads(out.read_bytes())
    assert (record["training_pairs"], record["test_sentences"]) == (60, 10)
    # Only a classifier that was fitted on this habit links nothing but the ends.
    assert record["symmetrization"] == "posterior"
    assert record["aer_low"] <= record["aer"] == record["default_aer"] < 10
