import copy
import logging
import re
import sys
import tempfile
import time
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.embeddings.encoder_decoder import MultilingualTask
from lexbridge.errors import LexbridgeError
from lexbridge.training import loop
from lexbridge.training.device import claim_gpu, using_device
from lexbridge.training.loop import Checkpoint, LoopSettings, length_batches
from lexbridge.training.optimizer import Optimizer, OptimizerSettings, row_rmsprop
from toy import CPU, model_settings, toy_corpus, train

SMALL = {"size": 8, "hidden": 8, "epochs": 3, "batch_size": 16}
CORPUS = toy_corpus(60)  # 48 training verses: three whole batches


class Killed(Exception):
    pass


def run(settings, checkpoint=None, die_after=None):
    """Returns the weights, the dev history, and how many batches this call trained on."""
    task, calls = MultilingualTask(CORPUS, settings, CPU, 1), []
    losses = task.losses

    def counted(*arguments):
        if len(calls) == die_after:
            raise Killed
        calls.append(1)
        return losses(*arguments)

    task.losses = counted
    history = train(task, settings, checkpoint).history
    return [w.detach().numpy().tobytes() for w in task.model.parameters()], history, len(calls)


@pytest.mark.parametrize("overlays", [[], ["configs/paper.yaml"]])
@pytest.mark.parametrize("die_after", [1, 3, 8])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, overlays, die_after):
    settings = model_settings(*overlays, **SMALL)
    checkpoint = Checkpoint(tmp_path / "checkpoint", "same", 0)
    with pytest.raises(Killed):
        run(settings, checkpoint, die_after)
    assert run(settings, checkpoint) == (*run(settings)[:2], 9 - die_after)


@pytest.mark.parametrize("fault", ["other settings", "cut off", "one bit", "empty"])
def test_an_unusable_checkpoint_is_passed_over(tmp_path, caplog, fault):
    settings, path = model_settings(**SMALL), tmp_path / "checkpoint"
    with pytest.raises(Killed):
        run(settings, Checkpoint(path, "other" if fault == "other settings" else "same", 0), 4)
    saved = path.read_bytes()
    damaged = {"cut off": saved[:-9], "one bit": saved[:-1] + bytes([saved[-1] ^ 1]), "empty": b""}
    path.write_bytes(damaged.get(fault, saved))
    assert run(settings, Checkpoint(path, "same", 0)) == run(settings)
    assert "starting afresh" in caplog.text


def test_keep_best_returns_the_epoch_with_the_lowest_dev_loss():
    settings = model_settings(**SMALL, keep="best")
    task, seen = MultilingualTask(CORPUS, settings, CPU, 1), []

    def evaluate():
        seen.append(task.model.projection.clone())
        return {"dev_loss": [3.0, 1.0, 2.0][len(seen) - 1]}

    task.evaluate = evaluate
    train(task, settings)
    assert [torch.equal(task.model.projection, each) for each in seen] == [False, True, False]


def test_nan_stops_training_with_a_message():
    settings = model_settings(**SMALL)
    task = MultilingualTask(CORPUS, settings, CPU, 1)
    task.model.projection.data[0, 0] = torch.nan
    with pytest.raises(LexbridgeError, match="diverged"):
        train(task, settings)


def test_progress_shows_loss_dev_score_speed_and_time_left(caplog):
    with caplog.at_level(logging.INFO):
        run(model_settings(**SMALL))
    assert re.fullmatch(
        r"epoch 3.00/3 \| loss [\d.]+ \| dev loss [\d.]+ \| dev retrieval [\d.]+ \| "
        r"[\d,]+ tokens/s \| 0:00:00 left",
        caplog.messages[-1],
    )


def test_row_optimizer_catches_up_on_the_steps_a_row_sat_out():
    table = torch.nn.Embedding.from_pretrained(torch.ones(3, 2), freeze=False, sparse=True)
    state = {}
    for rows in ([0, 1], [0], [0, 1]):
        table.zero_grad()
        table(torch.tensor(rows)).sum().backward()
        row_rmsprop(table.weight.data, table.weight.grad, state, 0.1, 0.5)
    decay, beta = np.exp(-0.05), 0.999
    always = ((decay - 0.1) * decay - 0.1) * decay - 0.1
    twice = (decay - 0.1) * decay**2 - 0.1 / np.sqrt((1 - beta) * (1 + beta**2) / (1 - beta**3))
    assert table.weight[:, 0].tolist() == pytest.approx([always, twice, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("rule", "torchs"),
    [("adam", partial(torch.optim.AdamW, fused=True)), ("sgd", torch.optim.SGD)],
)
def test_our_rules_take_the_steps_of_torchs_optimisers(rule, torchs):
    torch.manual_seed(0)
    ours = torch.nn.Linear(3, 2)
    reference, inputs = copy.deepcopy(ours), torch.randn(4, 3)
    settings = OptimizerSettings(
        optimizer=rule,
        learning_rate=0.1,
        weight_decay=0.2,
        table_optimizer="rows",
        table_learning_rate=0,
        table_weight_decay=0,
        schedule="constant",
        clip=1e9,
    )
    optimizer, peer = (
        Optimizer(ours, settings),
        torchs(reference.parameters(), 0.1, weight_decay=0.2),
    )
    for batch in range(3):
        for model in (ours, reference):
            model(inputs).square().sum().backward()
        optimizer.step(batch, 3)
        peer.step()
        peer.zero_grad()
    assert torch.equal(ours.weight, reference.weight)


@given(st.lists(st.integers(1, 50), min_size=1, max_size=300), st.integers(1, 9))
def test_batches_hold_each_row_once(lengths, size):
    batches = length_batches(np.array(lengths), size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert len(batches) == -(-len(lengths) // size)


def test_batches_have_similar_lengths():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 100, 3200)
    assert max(np.ptp(lengths[rows]) for rows in length_batches(lengths, 32, rng)) < 6


def test_a_time_limit_ends_the_run_and_spaces_its_checks(monkeypatch):
    settings = model_settings(**SMALL)
    task, seen, clock = MultilingualTask(CORPUS, settings, CPU, 1), [], count()
    losses = task.losses
    task.losses = lambda rows, done, rng: seen.append(done) or losses(rows, done, rng)
    monkeypatch.setattr(time, "process_time", lambda: 2 * next(clock))  # two seconds a batch
    run = train(task, settings, cpu_minutes=0.5, checks=3)
    assert (run.batches, len(run.history)) == (15, 3)
    assert seen == pytest.approx(np.arange(15) / 15)


def test_dropout_can_wait_for_the_second_epoch():
    settings = model_settings(**SMALL)
    task, modes = MultilingualTask(CORPUS, settings, CPU, 1), []
    task.losses = lambda *_: modes.append(task.model.training) or []
    loop.train(task, replace(LoopSettings.of(settings), dropout_after=1), 1, None)
    assert modes == [False] * 3 + [True] * 6


def test_relative_rates_follow_each_tensors_scale_and_spare_frozen_ones():
    weights = torch.nn.ParameterList([torch.full((4,), value) for value in (10.0, 0.0, 1.0)])
    weights[2].requires_grad_(False)
    constant = {"schedule": "constant", "learning_rate": 0.1, "weight_decay": 0}
    settings = replace(LoopSettings.of(model_settings(**constant)), relative_rates=True)
    optimizer = Optimizer(weights, settings)
    sum(weights).sum().backward()
    optimizer.step(0, 1)
    assert [tensor[0].item() for tensor in weights] == pytest.approx([9, -0.002, 1])


@pytest.fixture
def locks_in_tmp_path(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_jobs_take_a_gpu_each_and_wait_for_a_free_one(monkeypatch, locks_in_tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with claim_gpu("ab", 1) as first, ExitStack() as second_job:
        second = second_job.enter_context(claim_gpu("ab", 1))
        monkeypatch.setattr(time, "sleep", lambda seconds: second_job.close())
        with claim_gpu("ab", 1) as third:
            assert (first, second, third) == (0, 1, 1)
    assert "waiting for a free GPU" in caplog.text


def test_a_gpu_whose_first_operation_fails_is_passed_over(monkeypatch, locks_in_tmp_path, caplog):
    def no_kernel(*shape, device):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda n: SimpleNamespace(uuid=n))
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(torch, "ones", no_kernel)
    with using_device("auto", "fp32", 1) as device:
        assert device == CPU
    assert "no kernel image is available): training on the CPU" in caplog.text
    with pytest.raises(LexbridgeError, match="no kernel image"), using_device("cuda", "fp32", 1):
        pass


def test_cuda_is_refused_without_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(LexbridgeError, match="no GPU"), using_device("cuda", "fp32", 1):
        pass


def test_the_callers_threads_generator_and_arithmetic_are_put_back():
    def state():
        return torch.get_num_threads(), torch.get_rng_state().tolist(), sys.float_info.min / 2

    before = state()
    with using_device("cpu", "fp32", before[0] + 1) as device:
        MultilingualTask(CORPUS, model_settings(**SMALL), device, 7)
        assert torch.get_num_threads() == before[0] + 1
    assert state() == before
