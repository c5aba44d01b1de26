"""Typed models of config.yaml, which alone holds the defaults and says what each setting means."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder with config.yaml and the Snakefile: inside the package in a wheel."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parents[1]
