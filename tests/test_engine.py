"""Where CTranslate2 runs, with stand-ins for two GPUs."""

import tempfile
from types import SimpleNamespace

import ctranslate2
import pytest
import torch

from lexbridge.api import LexbridgeError, adapt, translate
from lexbridge.training.device import claim_gpu
from lexbridge.translation.translator import open_translator
from toy import ROOT

MODEL = ROOT / "tests/stored/format1/translation"
ENGLISH = "The student used the light machine in the laboratory."
JAPANESE = "学生 は 研究室 で 軽い 機械 を 使った 。"


@pytest.fixture
def gpus(monkeypatch, tmp_path):
    """`used` has the GPU of each call. A call raises `fault`, if there is one."""
    state, on_cpu = SimpleNamespace(used=[], fault=None), ctranslate2.Translator

    def translator(folder, device="cpu", device_index=0, **options):
        def translate_batch(*arguments, **how):
            if state.fault:
                raise RuntimeError(state.fault)
            with pytest.raises(BlockingIOError), claim_gpu("ab"[device_index], 1, wait=False):
                pass
            state.used.append(device_index)
            return real.translate_batch(*arguments, **how)

        real = on_cpu(folder, **options)
        return real if device == "cpu" else SimpleNamespace(translate_batch=translate_batch)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(ctranslate2, "Translator", translator)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(
        torch.cuda, "get_device_properties", lambda n: SimpleNamespace(uuid="ab"[n])
    )
    return state


def test_it_takes_a_free_gpu_and_holds_it_only_while_it_works(gpus):
    with claim_gpu("a", 1):
        translator = open_translator(MODEL, device="cuda")
    assert list(translator.translate([ENGLISH])) == [JAPANESE]
    assert gpus.used == [1, 1]
    with claim_gpu("b", 1, wait=False):
        assert list(translator.translate([ENGLISH])) == [JAPANESE]
    assert gpus.used == [1, 1]


def test_without_cublas_scoring_uses_the_cpu_and_translate_refuses_cuda(gpus, caplog):
    gpus.fault = "Library libcublas.so.12 is not found or cannot be loaded"
    assert list(open_translator(MODEL, device="cuda").translate([ENGLISH])) == [JAPANESE]
    assert "nvidia-cublas-cu12" in caplog.text
    with pytest.raises(LexbridgeError, match="nvidia-cublas-cu12"):
        translate(MODEL, ENGLISH, device="cuda")


def test_a_gpu_that_fails_later_loses_no_sentence(gpus, caplog):
    translator = open_translator(MODEL, device="cuda")
    gpus.fault = "CUDA failed with error out of memory"
    for _ in range(2):
        assert list(translator.translate([ENGLISH])) == [JAPANESE]
    assert caplog.text.count("out of memory): translating on the CPU") == 1


def test_adapt_refuses_cuda_without_a_gpu_before_it_reads_anything(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(LexbridgeError, match="no GPU"):
        adapt(MODEL, tmp_path / "absent.tsv", tmp_path / "out", device="cuda")
