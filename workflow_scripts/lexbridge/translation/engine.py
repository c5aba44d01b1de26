"""CTranslate2's copy of a model: on a GPU where it can be, and otherwise on the CPU."""

import logging
from contextlib import suppress
from functools import partialmethod
from pathlib import Path
from typing import Any

from lexbridge.translation.folder import ENGINE

log = logging.getLogger(__name__)

_CUBLAS = "; install nvidia-cublas-cu12, and add its lib folder to LD_LIBRARY_PATH"


class Engine:
    """No fault of the GPU stops it, since hours of training may wait for its scores.

    It holds its GPU's lock only during a call, so that it never blocks its own process's training.
    """

    def __init__(self, folder: Path, threads: int, device: str) -> None:
        import ctranslate2

        self._cpu = ctranslate2.Translator(str(folder / ENGINE), intra_threads=threads)
        self._gpu: Any = None
        self.problem, self._has_warned = "", False
        if count := 0 if device == "cpu" else ctranslate2.get_cuda_device_count():
            self._open_gpu(folder, count)
        elif device == "cuda":
            self.problem = "CTranslate2 finds no GPU"

    def _open_gpu(self, folder: Path, count: int) -> None:
        import ctranslate2

        from lexbridge.training.device import claim_gpu, gpu_names

        names = list(map(str, range(count)))
        with suppress(RuntimeError):  # torch's names are those that training locks
            names = gpu_names() or names
        try:
            with claim_gpu(names, 1, wait=False) as number:
                gpu = ctranslate2.Translator(str(folder / ENGINE), "cuda", device_index=number)
                gpu.translate_batch([["a"]], max_decoding_length=1)  # loads CUDA's libraries
            self._gpu, self._name = gpu, names[number]
        except BlockingIOError:
            self.problem = "other jobs hold every GPU"
        except RuntimeError as error:
            self._give_up_gpu(error)

    def _give_up_gpu(self, error: RuntimeError) -> None:
        cause = str(error).partition("\n")[0]
        remedy = _CUBLAS if "cublas" in cause else ""
        self._gpu, self.problem = None, f"CTranslate2 can't use the GPU ({cause}{remedy})"

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        if self._gpu:
            from lexbridge.training.device import claim_gpu

            try:
                with claim_gpu([self._name], 1, wait=False):
                    return getattr(self._gpu, method)(*arguments, **options)
            except BlockingIOError:
                self.problem = "another job has taken the GPU"
            except RuntimeError as error:
                self._give_up_gpu(error)
        if self.problem and not self._has_warned:
            self._has_warned = True
            log.warning("%s: translating on the CPU", self.problem)
        return getattr(self._cpu, method)(*arguments, **options)

    translate_batch = partialmethod(_call, "translate_batch")
    score_batch = partialmethod(_call, "score_batch")
