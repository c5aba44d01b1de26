import ctranslate2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.corpus.sentences import BOS, Vocabulary
from lexbridge.pipelines.configuration import load_config, read_yaml
from lexbridge.pipelines.fitting import TranslationTask, loop_settings
from lexbridge.training.layers import Masks
from lexbridge.training.loop import Checkpoint, token_batches, train
from lexbridge.translation.bitext import Bitext
from lexbridge.translation.folder import (
    OUTPUT_BIAS,
    TABLES,
    Architecture,
    Weights,
    export_engine,
    spelling,
)
from lexbridge.translation.transformer import Transformer
from toy import CPU, ROOT, logits_of

VOCABULARY = Vocabulary(dict.fromkeys(["<s>", "<unk>", *"abcdefghijklmnopqr"], 1))
RNG = np.random.default_rng(0)


def reversals(count):
    rows = [RNG.integers(3, len(VOCABULARY), RNG.integers(2, 6)) for _ in range(count)]
    return Bitext.build([ids, ids[::-1]] for ids in rows)


TRAIN, DEV = reversals(1000), reversals(20)


def make_task(*overlays, shape=None, phrases=0, **changes):
    config = load_config(*(read_yaml(ROOT / name) for name in overlays))
    training = config.translation.training.changed(batch_size=200, **changes)
    settings = loop_settings(training, TRAIN, 0.01)
    rng = np.random.default_rng(1)
    arrays = {name: rng.normal(0, 0.2, (len(VOCABULARY), 32)) for name in TABLES}
    arrays[OUTPUT_BIAS] = rng.normal(0, 1, len(VOCABULARY))
    start = Weights(Architecture(32, 48, 2, 1, 2, **(shape or {"pre_norm": True})), arrays)
    torch.manual_seed(1)
    sparse = training.table_optimizer == "rows"
    model = Transformer(start, CPU, sparse=sparse, dropout=training.dropout)
    parts = {"train": TRAIN, "dev": DEV, "phrases": DEV}
    return TranslationTask(model, parts, training, settings.epochs, 1, phrases), settings


@pytest.mark.slow
def test_it_learns_to_reverse():
    task, settings = make_task(epochs=25, softmax_samples=5, dropout=0.02)
    assert task.evaluate()["dev_loss"] > 3
    assert train(task, settings, 1, None).history[-1]["dev_loss"] < 0.5


def test_the_loss_is_torchs_smoothed_cross_entropy_whatever_the_padding():
    task, _ = make_task()
    task.model.loss(DEV, RNG, None, 0.1).backward()
    ours = [p.grad.to_dense() for p in task.model.parameters()]
    task.model.zero_grad()
    expected = sum(
        torch.nn.functional.cross_entropy(
            logits_of(task.model, source, [BOS, *target[:-1]]),
            torch.from_numpy(target).long(),
            label_smoothing=0.1,
            reduction="sum",
        )
        for source, target in zip(DEV.source.split(), DEV.target.split(), strict=True)
    )
    expected.backward()
    assert task.model.loss(DEV, RNG, None, 0.1).item() == pytest.approx(expected.item(), rel=1e-5)
    for found, parameter in zip(ours, task.model.parameters(), strict=True):
        assert torch.allclose(found, parameter.grad, atol=1e-3)


@pytest.mark.parametrize(
    "shape",
    [{"pre_norm": True}, {"pre_norm": False, "activation": "swish", "scale_embeddings": False}],
)
def test_ctranslate2_scores_as_torch_does(tmp_path, shape):
    task, settings = make_task(shape=shape, epochs=0.3)
    train(task, settings, 1, None)
    export_engine(task.model.weights(), [VOCABULARY] * 2, tmp_path / "engine")
    words = [
        [[spelling(VOCABULARY.words[i - 3]) for i in ids[:-1]] for ids in side.split()]
        for side in (DEV.source, DEV.target)
    ]
    scores = ctranslate2.Translator(str(tmp_path / "engine")).score_batch(*words)
    for row, found in enumerate(scores):
        loss = task.model.loss(DEV.take(np.array([row])), RNG, None, 0).item()
        assert -sum(found.log_probs) == pytest.approx(loss, abs=1e-3)


@pytest.mark.parametrize("overlays", [[], ["configs/paper.yaml"]])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, overlays):
    def run(checkpoint, batches=None):
        task, settings = make_task(*overlays, min_updates=9, max_updates=9, checks=3, dropout=0.1)
        losses, budget = task.losses, iter(range(batches or 9))
        task.losses = lambda *arguments: [next(budget), losses(*arguments)][1]
        assert train(task, settings, 1, checkpoint).batches == 9
        return [array.tobytes() for array in task.model.weights().arrays.values()]

    checkpoint = Checkpoint(tmp_path / "checkpoint", "same", 0)
    with pytest.raises(StopIteration):
        run(checkpoint, 4)
    assert run(checkpoint, 5) == run(None)


def levelling_task(losses, **changes):
    """Its epochs have two batches, and its dev losses are given."""
    task, settings = make_task(epochs=5, level_off=0.01, **changes)
    scripted = iter(losses)
    task.evaluate = lambda: {"dev_loss": next(scripted)}
    task.batches = lambda rng: [np.arange(4)] * 2
    return task, settings


@pytest.mark.parametrize(
    ("losses", "epochs"), [([5, 4, 3.99, 3], 4), ([5, 5.1, 5], 3), ([9, 8, 7, 6, 5], 5)]
)
def test_a_run_ends_an_epoch_after_its_dev_loss_levels_off(losses, epochs):
    run = train(*levelling_task(losses), 1, None)
    assert (run.batches, len(run.history)) == (2 * epochs, epochs)


def test_a_run_that_resumes_after_levelling_off_ends_as_an_unbroken_one(tmp_path):
    def weights(losses, checkpoint):
        task, settings = levelling_task(losses)
        assert train(task, settings, 1, checkpoint).batches == 6
        return [array.tobytes() for array in task.model.weights().arrays.values()]

    checkpoint = Checkpoint(tmp_path / "checkpoint", "same", 0)
    with pytest.raises(StopIteration):
        weights([5, 5], checkpoint)
    assert weights([4], checkpoint) == weights([5, 5, 4], None)


def test_levelling_off_shortens_no_trial_and_no_run_below_its_least_updates():
    per_epoch = len(make_task()[0].batches(RNG))
    run = train(*levelling_task([5] * 5, min_updates=4 * per_epoch), 1, None)
    assert len(run.history) == 4

    fixed = levelling_task([5] * 5, min_updates=5 * per_epoch, max_updates=5 * per_epoch)
    assert len(train(*fixed, 1, None).history) == 5

    training = load_config().translation.training.changed(level_off=0.01)
    trial = loop_settings(training, TRAIN, 0.01, share=0.5)
    assert (trial.level_off, trial.checks) == (None, 1)


def test_phrases_come_only_in_the_first_part_of_a_run():
    task, _ = make_task(phrases=0.5)
    assert [len(list(task.losses(np.arange(3), done, RNG))) for done in (0.4, 0.5)] == [2, 1]


def test_dropout_masks_keep_the_mean():
    masks = Masks(0.25, CPU)
    one, other = (masks.draw(torch.empty(100, 500), RNG) for _ in range(2))
    assert (one == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert (one * other).mean() == pytest.approx(1, abs=0.02)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1), st.integers(1, 90))
def test_token_batches_hold_each_pair_once_within_the_budget(lengths, tokens):
    source, target = np.array(lengths).T
    one, other = (token_batches(source, target, tokens, np.random.default_rng(n)) for n in (0, 1))
    assert sorted(np.concatenate(one)) == list(range(len(lengths)))
    assert len(one) == len(other)
    longest = np.maximum(source, target)
    assert all(len(rows) == 1 or len(rows) * longest[rows].max() <= tokens for rows in one)
