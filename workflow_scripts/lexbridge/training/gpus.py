"""Sharing a machine's GPUs among the training jobs of one user."""

import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count, product
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)


@contextmanager
def claim_gpu(names: Sequence[str], jobs_per_gpu: int) -> Iterator[int]:
    """Wait for a place on one of the GPUs, and yield the GPU's number."""
    user = "" if sys.platform == "win32" else os.getuid()  # Windows gives each user a folder
    folder = Path(tempfile.gettempdir()) / f"lexbridge-gpus-{user}"
    folder.mkdir(exist_ok=True)
    for attempt in count():
        for place, (number, name) in product(range(jobs_per_gpu), enumerate(names)):
            with ExitStack() as held:
                try:
                    held.enter_context(FileLock(folder / f"{name}.{place}", timeout=0))
                except Timeout:
                    continue
                yield number
                return
        if not attempt:
            log.info("waiting for a free GPU; `compute.jobs_per_gpu` lets jobs share one")
        time.sleep(1)
