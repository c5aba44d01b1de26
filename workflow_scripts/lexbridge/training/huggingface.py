"""Opening a Hugging Face folder or hub name, with no remote code and with plain refusals."""

from pathlib import Path
from typing import Any

import transformers
from huggingface_hub.utils import enable_progress_bars
from transformers import AutoConfig, AutoTokenizer

from lexbridge.errors import LexbridgeError

_LFS_POINTER = b"version https://git-lfs"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
enable_progress_bars()  # those of downloads


def model_type(name: str) -> str | None:
    """What the model's config calls its kind, read before any class is chosen."""
    folder = Path(name)
    if folder.exists():
        for path in sorted(folder.glob("*")):
            if path.is_file() and path.stat().st_size < 1000 and _LFS_POINTER in path.read_bytes():
                raise LexbridgeError(
                    f"{path} is only a Git LFS pointer. Install git-lfs, and run `git lfs pull` "
                    f"in {folder}."
                )
    try:
        return transformers.PretrainedConfig.get_config_dict(name)[0].get("model_type")
    except (OSError, ValueError, TypeError) as error:
        raise _unreadable(name, error) from error


def open_config(name: str) -> Any:
    try:
        return AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, TypeError) as error:
        raise _unreadable(name, error) from error


def open_tokenizer(name: str) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise _unreadable(name, error) from error
    # Without its files, transformers makes up a tokenizer that has only special tokens.
    if len(tokenizer) - len(tokenizer.all_special_tokens) < 3:
        raise LexbridgeError(f"{name} is not a whole model folder: it has no tokenizer files.")
    return tokenizer


def open_network(kind: Any, name: str, optional: str, **options: Any) -> Any:
    """By the class `kind`. Only weights with `optional` in their names may be missing."""
    try:
        network, loading = kind.from_pretrained(
            name, trust_remote_code=False, output_loading_info=True, **options
        )
    except Exception as error:  # a damaged file raises one of a dozen kinds
        raise _unreadable(name, error) from error
    if missing := sorted(key for key in loading["missing_keys"] if optional not in key):
        raise LexbridgeError(f"{name} is not a whole model: its weights lack {missing[0]}.")
    return network


def _unreadable(name: str, error: Exception) -> LexbridgeError:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].partition(". ")[0]
    if Path(name).exists():
        return LexbridgeError(f"{name} is not a whole model folder: {cause}")
    return LexbridgeError(f"{name} is no folder, and can't be had from the hub: {cause}")
