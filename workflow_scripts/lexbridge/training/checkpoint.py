"""The side file from which a killed run resumes."""

import hashlib
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from lexbridge.atomic import replacing

log = logging.getLogger(__name__)

Groups = dict[str, dict[str, Tensor]]


@dataclass(frozen=True)
class Checkpoint:
    """A SHA-256 of the rest, a line of JSON, then the tensors as safetensors.

    `fingerprint` stands for the settings and the inputs: only the same run may resume.
    """

    path: Path
    fingerprint: str
    seconds: float  # between saves

    def save(self, state: dict[str, Any], groups: Groups) -> None:
        header = json.dumps({"fingerprint": self.fingerprint, "state": state}).encode() + b"\n"
        tensors = safetensors.torch.save(
            {
                f"{group}:{name}": tensor.detach().to("cpu", copy=True).contiguous()
                for group, members in groups.items()
                for name, tensor in members.items()
            }
        )
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            file.writelines([_digest(header, tensors), header, tensors])

    def load(self) -> tuple[dict[str, Any], Groups] | None:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            digest, header, tensors = file.read(32), file.readline(), file.read()
        if digest != _digest(header, tensors):
            log.warning("%s is damaged: starting afresh", self.path)
            return None
        saved = json.loads(header)
        if saved["fingerprint"] != self.fingerprint:
            log.warning("%s is from other settings or data: starting afresh", self.path)
            return None
        groups: Groups = {}
        for key, tensor in safetensors.torch.load(tensors).items():
            group, name = key.split(":", 1)
            groups.setdefault(group, {})[name] = tensor.clone()
        return saved["state"], groups


def _digest(header: bytes, tensors: bytes) -> bytes:
    digest = hashlib.sha256(header)
    digest.update(tensors)
    return digest.digest()
