"""Every neural model on a real GPU, against the CPU. Without a GPU, these tests are skipped."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from lexbridge.api import translate
from lexbridge.embeddings.registry import METHODS, ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.errors import LexbridgeError
from lexbridge.pipelines.configuration import load_config, read_yaml
from lexbridge.pipelines.fitting import TranslationTask, loop_settings
from lexbridge.training.device import using_device
from lexbridge.training.loop import Checkpoint, LoopSettings, train
from lexbridge.translation.bitext import Bitext
from lexbridge.translation.folder import TABLES, Architecture, Weights
from lexbridge.translation.transformer import Transformer
from toy import CPU, ROOT, method_settings, toy_corpus

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU"),
    pytest.mark.filterwarnings("error::UserWarning"),  # as torch gives for an unrepeatable kernel
]

PAPER = ["configs/paper.yaml"]
CORPUS = toy_corpus(120)
WORDS = 23
RNG = np.random.default_rng(0)
COPIES = Bitext.build([RNG.integers(3, WORDS, RNG.integers(2, 6))] * 2 for _ in range(100))


def embedding_task(name, overlays, folder, device, dropout):
    width = "feed_forward" if name == "xlm" else "hidden"
    changes = {"size": 16, width: 16, "batch_size": 16, "dropout": dropout, "epochs": 4}
    settings = method_settings(name, *overlays, **changes)
    subword_init = (
        [SubwordInit.prepare(CORPUS, 16, 0, "ngrams")] if METHODS[name].takes_subword_init else []
    )
    return ConfiguredMethod.named(name, settings).load()(
        CORPUS, settings, device, 1, *subword_init
    ), LoopSettings.of(settings)


def translation_task(model, training):
    training = training.changed(batch_size=100, min_updates=24, max_updates=24, warm_up=4, checks=4)
    settings = loop_settings(training.changed(dropout_after=0), COPIES, 0.01)
    parts = {"train": COPIES, "dev": COPIES}
    return TranslationTask(model, parts, training, settings.epochs, 1), settings


def transformer_task(overlays, folder, device, dropout):
    translation = load_config(*(read_yaml(ROOT / name) for name in overlays)).translation
    rng = np.random.default_rng(1)
    shape = Architecture(32, 48, 2, 1, 2, pre_norm=translation.transformer.pre_norm)
    start = Weights(shape, {name: rng.normal(0, 0.2, (WORDS, 32)) for name in TABLES})
    torch.manual_seed(1)
    sparse = translation.training.table_optimizer == "rows"
    model = Transformer(start, device, sparse=sparse, dropout=dropout)
    return translation_task(model, translation.training)


def published_task(family, folder, device, dropout):
    pytest.importorskip("transformers")
    import tiny_models
    from lexbridge.translation.fine_tuner import FineTuner
    from lexbridge.translation.pretrained import Pretrained

    if not (folder / family).exists():
        getattr(tiny_models, family)(folder / family)
    published = Pretrained.load(str(folder / family))
    model = FineTuner(published, COPIES, device, sparse=False, dropout=dropout)
    return translation_task(
        model, load_config().translation.training.changed(table_optimizer="adam")
    )


TASKS = {
    f"{name}-{label}": partial(embedding_task, name, overlays)
    for name, method in METHODS.items()
    for label, overlays in (("default", []), ("paper", PAPER))
    if method.kind == "neural"
}
TASKS["transformer-default"] = partial(transformer_task, [])
TASKS["transformer-paper"] = partial(transformer_task, PAPER)
TASKS |= {family: partial(published_task, family) for family in ("t5", "marian", "m2m100")}


@pytest.fixture(params=TASKS)
def make_task(request, tmp_path):
    return partial(TASKS[request.param], tmp_path)


def first_gradient(task):
    """Of the first batch's loss, as one vector."""
    rng = np.random.default_rng(0)
    task.model.train()
    next(task.losses(task.batches(rng)[0], 1, rng)).total.backward()
    gradients = (p.grad for p in task.model.parameters() if p.grad is not None)
    return torch.cat([gradient.to_dense().flatten().cpu() for gradient in gradients])


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.1)])
def test_the_gradient_is_the_cpus(make_task, precision, tolerance):
    expected = first_gradient(make_task(CPU, 0)[0])
    with using_device("cuda", precision, 1) as device:
        found = first_gradient(make_task(device, 0)[0])
    assert (found - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_resumed_run_learns_and_equals_an_unbroken_one(make_task, precision, tmp_path):
    def run(checkpoint, batches=1000):
        with using_device("cuda", precision, 1) as device:
            task, settings = make_task(device, 0.1)
            before = task.evaluate()["dev_loss"]
            losses, budget = task.losses, iter(range(batches))
            task.losses = lambda *arguments: [next(budget), losses(*arguments)][1]
            history = train(task, replace(settings, min_gain=None), 1, checkpoint).history
        assert min(scores["dev_loss"] for scores in history) < before
        return [weight.detach().cpu().numpy().tobytes() for weight in task.model.parameters()]

    checkpoint = Checkpoint(tmp_path / "checkpoint", "same", 0)
    with pytest.raises(StopIteration):
        run(checkpoint, 7)
    assert run(checkpoint) == run(None)


def test_running_out_of_gpu_memory_says_what_to_lower():
    with pytest.raises(LexbridgeError, match="batch_size"), using_device("auto", "auto", 1) as gpu:
        torch.empty(2**45, device=gpu.where)


def test_ctranslate2_translates_on_the_gpu_as_on_the_cpu():
    """If CTranslate2 lacks its CUDA libraries, the refusal says what to install."""
    model, lines = ROOT / "tests/stored/format1/translation", ["The student used the machine."]
    assert list(translate(model, lines, device="cuda")) == list(
        translate(model, lines, device="cpu")
    )
