"""The language models, XLM and fastText."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from lexbridge.corpus.sentences import BOS, EOS, Sentences
from lexbridge.embeddings.encoder_decoder import MultilingualTask
from lexbridge.embeddings.gensim_vectors import train_fasttext
from lexbridge.embeddings.language_model import MASK, XlmTask, corrupt, join
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.pipelines.configuration import load_config
from toy import CPU, method_settings, model_settings, toy_corpus, train

PAPER = "configs/paper.yaml"
TINY = {"size": 8, "hidden": 8, "epochs": 1}


def language_model_task(method, corpus, *overlays, **changes):
    settings = method_settings(method, *overlays, **changes)
    return ConfiguredMethod.named(method, settings).load()(corpus, settings, CPU, 1), settings


@pytest.mark.parametrize("method", ["mnlm", "shared_lm", "fasttext"])
def test_unsupervised_methods_never_see_which_verses_are_aligned(method):
    def vectors(corpus):
        if method == "fasttext":  # which is all that VecMap reads
            settings = load_config().fasttext.changed(size=8, subsample=0, buckets=100, epochs=1)
            return [train_fasttext(corpus, c, settings, 1).matrix for c in ("en", "ja")]
        task, settings = language_model_task(method, corpus, **TINY)
        history = train(task, settings).history
        return [*task.vectors().values(), np.array(history[0]["dev_loss"])]

    corpus, rng = toy_corpus(100), np.random.default_rng(0)
    train_side, dev_side = (
        {code: side.take(rng.permutation(len(side))) for code, side in part.items()}
        for part in (corpus.train, corpus.dev)
    )
    scrambled = replace(corpus, train=train_side, dev=dev_side)
    assert all(map(np.array_equal, vectors(corpus), vectors(scrambled)))


@pytest.mark.parametrize("method", ["mnlm", "shared_lm"])
def test_a_language_models_loss_is_that_of_plain_torch(method):
    corpus = toy_corpus(60)
    model = language_model_task(method, corpus, PAPER, **TINY)[0].model
    batch = [side.take(np.arange(3)) for side in corpus.train.values()]
    expected = 0
    for n, side in enumerate(batch):
        table = model.tables[n].weight.detach().clone()
        table[[BOS, EOS]] = model.marks
        for ids, backward in ((ids, b) for ids in side.enclose(BOS, EOS).split() for b in (0, 1)):
            ids = torch.tensor(ids).flip(0) if backward else torch.tensor(ids)
            states = table[ids[:-1]]
            for lstm in model.stacks[2 * backward :][:2] if method == "mnlm" else model.stacks:
                states = lstm(states)[0]
            if method == "mnlm":
                output = model.output_tables[n].weight.detach().clone()
                output[EOS], ids[-1] = model.end[0], EOS
                logits = states @ output.T
                logits[:, BOS] = -torch.inf
            else:
                logits = states @ model.projection.T @ table.T
            expected += torch.nn.functional.cross_entropy(logits, ids[1:], reduction="sum").item()
    loss = model(batch, [False, True], np.random.default_rng(0), 0)
    assert loss.total.item() == pytest.approx(expected, rel=1e-5)


def test_the_papers_language_model_stops_when_its_loss_stalls():
    task, settings = language_model_task(
        "mnlm", toy_corpus(60), PAPER, size=8, hidden=8, batch_size=8
    )
    losses = [scores["train_loss"] for scores in train(task, settings).history]
    gains = 1 - np.divide(losses[1:], losses[:-1])
    assert 2 < len(losses) < 50
    assert gains[-1] < 0.005 <= gains[:-1].min()


def test_tlm_restarts_positions_at_the_second_sentence():
    batch = {0: Sentences.join([[0, 1], [2]]), 2: Sentences.join([[1], [0, 2]])}
    text, positions, codes = join(batch, [np.arange(3), None, 10 + np.arange(3)])
    assert [ids.tolist() for ids in text.split()] == [[0, 1, 11], [2, 10, 12]]
    assert (positions.tolist(), codes.tolist()) == ([0, 1, 0, 0, 0, 1], [0, 0, 2, 0, 2, 2])


def test_masking_is_80_10_10_of_15_percent_and_spares_the_marks():
    ids = np.tile([BOS, 7, 7, 7, 7, EOS], 20_000)
    inputs, chosen = corrupt(ids, 0.15, 5000, np.random.default_rng(0))
    assert set(ids[chosen]) == {7}
    assert np.array_equal(np.delete(inputs, chosen), np.delete(ids, chosen))
    shares = len(chosen) / 80_000, np.mean(inputs[chosen] == MASK), np.mean(inputs[chosen] == 7)
    assert shares == pytest.approx((0.15, 0.8, 0.1), abs=0.01)


def test_the_papers_xlm_takes_every_language_and_pair_and_one_row_for_a_spelling():
    corpus = toy_corpus(60, ("en", "es", "ja"))
    settings = method_settings("xlm", PAPER, size=8, feed_forward=8)
    task = XlmTask(corpus, settings, CPU, 1)
    assert len(list(task.losses(np.arange(30), 0, np.random.default_rng(0)))) == 3 + 3
    stops = [task.vectors()[c][corpus.vocabularies[c].words.index(".")] for c in ("en", "es")]
    assert np.array_equal(*stops)


@pytest.mark.parametrize("tied", [True, False])
def test_without_tying_the_softmax_trains_no_input_row(tied):
    settings = model_settings(PAPER, **TINY, tied=tied)
    task = MultilingualTask(toy_corpus(60), settings, CPU, 1)
    next(task.losses(np.arange(1), 0, np.random.default_rng(0))).total.backward()
    assert bool(task.model.tables[0].weight.grad.any(dim=1).all()) == tied
