from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.corpus.prepared import Corpus, Split
from lexbridge.corpus.sentences import RESERVED, Sentences, Vocabulary
from lexbridge.embeddings.encoder_decoder import MultilingualTask
from lexbridge.embeddings.subword_init import SubwordInit, character_ngrams
from lexbridge.training.device import using_device
from lexbridge.training.layers import attend, cross_entropy, draw_candidates, run_lstm
from lexbridge.training.lstm_cells import tanh
from plain_model import plain_loss
from toy import CPU, model_settings, p_at_1, toy_corpus, train

# Three languages; the second lacks a verse, and so does the third.
BATCH = [
    [[3, 4, 5, 3], [6], [0, 7, 4, 4, 8, 9], [5, 6]],
    [[4, 3], [], [5, 5, 6, 0, 9], [7, 8, 3]],
    [[], [3, 9, 9], [4], [6, 7, 8, 5, 3, 3, 4]],
]


def paper_task(words=12, batch=BATCH, device=CPU, **changes):
    sides = {str(n): Sentences.join(side) for n, side in enumerate(batch)}
    vocabulary = Vocabulary({f"w{n}": 2 for n in range(words)})
    corpus = Corpus(dict.fromkeys(sides, vocabulary), sides, sides)
    settings = model_settings("configs/paper.yaml", **({"size": 10, "hidden": 8} | changes))
    task = MultilingualTask(corpus, settings, device, 0)
    with torch.no_grad():
        for parameter in task.model.parameters():
            parameter *= 8  # far from the linear regime, where faults would hide
    return task, list(sides.values())


def gradients(loss, module):
    found = torch.autograd.grad(loss, list(module.parameters()), materialize_grads=True)
    return [gradient.to_dense() for gradient in found]


@pytest.mark.parametrize("words", [7, 200])  # each side of the choice of how to bracket E W x
@pytest.mark.parametrize("optimizer", ["adam", "rows"])
def test_fast_path_gives_the_plain_loss_and_gradients(words, optimizer):
    task, batch = paper_task(words, table_optimizer=optimizer)
    reference, _ = paper_task(words)
    masks = {
        (language, role): 2.0 * (torch.rand(words + 3, 10) < 0.5)
        for language in range(3)
        for role in ("encoder", "decoder")
    }
    fast = task.loss(
        batch,
        {target: [0, 1, 2] for target in range(3)},
        [False, True],
        lambda language, role, rows: masks[language, role][rows],
        np.random.default_rng(0),
    )
    plain = sum(
        plain_loss(reference.model, BATCH, source, backward, lambda n, r, t: t * masks[n, r])
        for source in range(3)
        for backward in (False, True)
    )
    torch.testing.assert_close(fast.total, plain)
    torch.testing.assert_close(
        gradients(fast.total, task.model), gradients(plain, reference.model), atol=2e-4, rtol=1e-4
    )


def test_paper_config_updates_once_for_each_source_and_direction():
    task, _ = paper_task(dropout=0)
    found = [loss.total for loss in task.losses(np.arange(4), 0, np.random.default_rng(0))]
    expected = [
        plain_loss(task.model, BATCH, source, backward, lambda n, role, table: table)
        for source in range(3)
        for backward in (False, True)
    ]
    torch.testing.assert_close(found, expected)


def test_paper_config_has_the_papers_shapes_and_start():
    model = MultilingualTask(toy_corpus(50), model_settings("configs/paper.yaml"), CPU, 0).model
    assert [(lstm.hidden_size, lstm.num_layers) for lstm in model.encoder] == [(250, 1)] * 2
    assert [(lstm.hidden_size, lstm.num_layers) for lstm in model.decoders] == [(500, 2)] * 2
    assert model.projection.shape == (500, 500)
    assert all(0.099 < weights.abs().max() <= 0.1 for weights in model.parameters())


def test_a_language_may_lack_a_whole_batch():
    task, _ = paper_task(dropout=0, update="batch")
    two, _ = paper_task(batch=BATCH[:2], dropout=0, update="batch")
    two.model.load_state_dict(task.model.state_dict(), strict=False)
    losses = [next(t.losses(np.array([0]), 0, np.random.default_rng(0))) for t in (task, two)]
    torch.testing.assert_close(losses[0].total, losses[1].total)
    assert losses[0].predictions == 2 * 2 * (5 + 3)


def test_without_reconstruction_only_translations_are_scored():
    task, batch = paper_task(dropout=0, update="batch", reconstruction=0)
    rng = np.random.default_rng(0)
    others = {0: [1, 2], 1: [0, 2], 2: [0, 1]}
    expected = task.loss(batch, others, [False, True], None, rng)
    torch.testing.assert_close(next(task.losses(np.arange(4), 0, rng)).total, expected.total)


def test_work_grows_linearly_with_the_languages():
    def predictions(languages):
        task, _ = paper_task(batch=[BATCH[0]] * languages, update="batch", translation_sources=1)
        return next(task.losses(np.arange(4), 0, np.random.default_rng(0))).predictions

    assert predictions(6) == 3 * predictions(2)


def test_bf16_stays_close_to_fp32():
    def run(precision):
        task, _ = paper_task(device=replace(CPU, precision=precision), update="batch")
        loss = next(task.losses(np.arange(4), 0, np.random.default_rng(0))).total
        return loss.item(), torch.cat([each.ravel() for each in gradients(loss, task.model)])

    (exact, exact_gradient), (rough, rough_gradient) = run(torch.float32), run(torch.bfloat16)
    assert rough != exact
    assert rough == pytest.approx(exact, rel=0.01)
    assert torch.cosine_similarity(exact_gradient, rough_gradient, dim=0) > 0.999


@given(st.lists(st.lists(st.integers(0, 4), max_size=6), max_size=5).filter(any), st.integers(1, 2))
def test_own_lstm_agrees_with_torchs(sentences, layers):
    torch.manual_seed(0)
    parts = torch.nn.ModuleList([torch.nn.LSTM(3, 4, layers), torch.nn.Embedding(5, 3)])
    results = []
    for native in (False, True):
        text = Sentences.join(sentences)
        states, rows = run_lstm(parts[0], parts[1].weight, text, CPU, native=native)
        results.append([states[rows], *gradients((3 * states).sin().sum(), parts)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("threads", [1, 3])
def test_own_lstm_agrees_with_torchs_over_several_panels_and_threads(threads):
    rng = np.random.default_rng(0)
    text = Sentences.join([rng.integers(5, size=n) for n in rng.integers(9, size=35)])
    results = []
    with using_device("cpu", "fp32", threads):
        torch.manual_seed(0)
        parts = torch.nn.ModuleList([torch.nn.LSTM(3, 37), torch.nn.Embedding(5, 3)])
        for native in (False, True):
            states, _ = run_lstm(parts[0], parts[1].weight, text, CPU, native=native)
            results.append([states, *gradients((3 * states).sin().sum(), parts)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("keys_are_values", [True, False])
def test_own_attention_agrees_with_the_gpus_padded_one(keys_are_values):
    torch.manual_seed(0)
    parts = torch.nn.ParameterList(torch.randn(7, 19) for _ in range(2 if keys_are_values else 3))
    queries = Sentences.join([[0, 6], [], [], [2, 0, 5]])
    seen = Sentences.join([[3, 1, 6], [], [4], [0, 3]])
    results = []
    for native in (False, True):
        sums = attend(parts[0], parts[1], parts[-1], queries, seen, CPU, native=native)
        results.append([sums, *gradients(sums.sin().sum(), parts)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_the_cells_tanh_holds_from_zero_to_saturation():
    values = np.append(np.linspace(-12, 12, 2401), [1e-20, -1e30, 1e30]).astype(np.float32)
    np.testing.assert_allclose(list(map(tanh, values)), np.tanh(values), rtol=1e-6)


def test_softmax_over_several_blocks_agrees_with_torchs():
    torch.manual_seed(0)
    parts = torch.nn.ParameterList([torch.randn(600, 4), torch.randn(17000, 4)])
    targets, offsets = torch.randint(17000, (600,)), torch.randn(17000)
    ours = cross_entropy(*parts, targets, offsets, CPU)
    logits = parts[0] @ parts[1].T + offsets
    theirs = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
    torch.testing.assert_close(
        [ours, *gradients(ours, parts)], [theirs, *gradients(theirs, parts)], atol=1e-4, rtol=1e-4
    )


def test_corrected_sample_estimates_the_full_denominator():
    rng = np.random.default_rng(0)
    logits, own = rng.normal(size=200), np.array([1, 2, 50])
    draws = [draw_candidates(own, 200, 20, rng) for _ in range(2000)]
    assert all(len(set(rows)) == 23 and list(rows[:3]) == [1, 2, 50] for rows, _ in draws)
    estimate = np.mean([np.exp(logits[rows] + offsets).sum() for rows, offsets in draws])
    assert estimate == pytest.approx(np.exp(logits).sum(), rel=0.02)


@pytest.mark.slow
def test_learns_a_dictionary_though_languages_lack_sentences():
    corpus = toy_corpus(
        1200, ("en", "es", "ja"), lambda code, n: n % 5 == {"es": 0, "ja": 1}.get(code)
    )
    settings = model_settings(size=48, hidden=48, epochs=4, subsample=0.01, dropout=0.1)
    task = MultilingualTask(corpus, settings, CPU, 1)
    assert p_at_1(corpus, task.vectors(), "ja") < 10
    history = train(task, settings).history
    assert history[-1]["dev_loss"] < history[0]["dev_loss"]
    assert min(p_at_1(corpus, task.vectors(), code) for code in ("es", "ja")) > 70


@pytest.mark.parametrize(("verses", "expected"), [(19_999, "copying"), (20_000, "uniform")])
def test_only_a_large_corpus_gets_the_uniform_start_by_default(verses, expected):
    batch = [[[3]] * verses] * 2
    chosen, wanted = (paper_task(batch=batch, start=start)[0] for start in ("auto", expected))
    torch.testing.assert_close(chosen.model.state_dict(), wanted.model.state_dict())


def test_the_model_with_subwords_learns_and_uses_them(tmp_path):
    corpus = toy_corpus(300, min_count=1)
    SubwordInit.prepare(corpus, 32, 0).save(tmp_path / "subword_init")
    settings = model_settings(size=32, hidden=32, epochs=8, subsample=0.003)
    task = MultilingualTask(corpus, settings, CPU, 1, SubwordInit.load(tmp_path / "subword_init"))
    history = train(task, settings).history
    assert history[-1]["dev_loss"] < history[0]["dev_loss"]
    assert task.model.subwords.abs().max() > 0.01
    assert p_at_1(corpus, task.vectors(), "ja") > 60


def test_languages_share_the_ngrams_that_occur_in_three_words():
    assert character_ngrams("gato") == ["<gat", "gato", "ato>"]
    assert character_ngrams("話し") == ["<話し>", "話"]
    texts = {"en": {"1": ["nation", "a"]}, "es": {"1": ["natal", "nativo"]}}
    subword_init = SubwordInit.prepare(Corpus.build(texts, Split(["1"], []), 1), 2, 0, "ngrams")
    bags = [[ids.tolist() for ids in side.split()[RESERVED:]] for side in subword_init.subwords]
    assert bags == [[[], [0]], [[0], [0]]]  # all but "a" have "<nat"
