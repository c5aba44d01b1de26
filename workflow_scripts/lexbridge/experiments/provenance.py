"""The sidecar that says what a table was made from."""

import hashlib
import platform
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

_PACKAGES = {"lexbridge", "snakemake", "torch", "numpy", "gensim", "ufal.udpipe", "sacremoses"}
_PACKAGES |= {
    "kytea",
    "sentencepiece",
    "ctranslate2",
    "sacrebleu",
    "scipy",
    "rapidfuzz",
    "anyascii",
}


def describe(settings: Mapping[str, Any], inputs: Iterable[Path]) -> dict[str, Any]:
    return {
        "data": "real" if settings["synthetic_verses"] is None else "synthetic",
        "inputs": {str(path): {"sha256": _sha256(path)} for path in inputs},
        "settings": settings,
        "versions": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in sorted(_PACKAGES)},
    }


def bli_signature(settings: Mapping[str, Any]) -> str:
    evaluation = settings["evaluation"]
    return (
        f"csls_k:{evaluation['csls_k']}|candidates:whole_vocabulary|gold:any"
        f"|test_words:{evaluation['test_words']}|data_seed:{settings['data_seed']}"
        "|interval:wilson_95"
    )


def merge(sidecars: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Join the sidecars of a table's columns."""
    merged: dict[str, Any] = {}
    for sidecar in sidecars:
        for key, value in sidecar.items():
            merged[key] = merge([merged.get(key, {}), value]) if isinstance(value, dict) else value
    return merged


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
