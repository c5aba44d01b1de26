"""Typed models of the config. config.yaml and configs/defaults/ hold and explain its defaults."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder with config.yaml and the Snakefile: inside the package in a wheel."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parents[1]
