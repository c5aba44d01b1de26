"""The side file from which a killed run resumes."""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from lexbridge.atomic import replacing

log = logging.getLogger(__name__)

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class Checkpoint:
    """A SHA-256 of the rest, a line of JSON, then each tensor as safetensors, after its size.

    `fingerprint` stands for the settings and the inputs: only the same run may resume.
    """

    path: Path
    fingerprint: str
    seconds: float  # between saves

    def save(self, state: dict[str, Any], groups: Groups) -> None:
        header = json.dumps({"fingerprint": self.fingerprint, "state": state}).encode() + b"\n"
        digest = hashlib.sha256()
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            file.seek(digest.digest_size)
            for chunk in chain([header], _chunks(groups)):
                digest.update(chunk)
                file.write(chunk)
            file.seek(0)
            file.write(digest.digest())

    def load(self) -> tuple[dict[str, Any], Groups] | None:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            digest = file.read(32)
            if digest != hashlib.file_digest(file, "sha256").digest():
                log.warning("%s is damaged: starting afresh", self.path)
                return None
            file.seek(len(digest))
            saved = json.loads(file.readline())
            if saved["fingerprint"] != self.fingerprint:
                log.warning("%s is from other settings or data: starting afresh", self.path)
                return None
            groups: Groups = {}
            while size := int.from_bytes(file.read(8), "little"):
                for key, tensor in safetensors.torch.load(file.read(size)).items():
                    group, name = key.split(":", 1)
                    groups.setdefault(group, {})[name] = tensor.clone()
        return saved["state"], groups


def _chunks(groups: Groups) -> Iterator[bytes]:
    """A tensor at a time, since all at once would take three times their memory."""
    for group, members in groups.items():
        for name, tensor in members.items():
            copy = tensor.detach().to("cpu", copy=True).contiguous()
            chunk = safetensors.torch.save({f"{group}:{name}": copy})
            yield len(chunk).to_bytes(8, "little")
            yield chunk
