"""Sharing a machine's GPUs among the training jobs of one user."""

import fcntl
import logging
import os
import tempfile
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path

log = logging.getLogger(__name__)


def claim_gpu(names: Sequence[str], jobs_per_gpu: int) -> int:
    """Wait for a place on one of the GPUs, and return its number. It is held until the exit."""
    folder = Path(tempfile.gettempdir()) / f"lexbridge-gpus-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    waited = False
    while True:
        for place, (number, name) in product(range(jobs_per_gpu), enumerate(names)):
            lock = os.open(folder / f"{name}.{place}", os.O_RDWR | os.O_CREAT, 0o600)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(lock)
            else:
                return number
        if not waited:
            log.info("waiting for a free GPU; `compute.jobs_per_gpu` lets jobs share one")
        waited = True
        time.sleep(1)
