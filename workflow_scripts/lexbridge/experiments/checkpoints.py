"""Clearing away the checkpoints of finished training jobs."""

from pathlib import Path


def remove_spent_checkpoints(results: Path) -> None:
    """For the end of a run. A job that is killed while it exits is run again, and needs its own."""
    for folder in ("embeddings", "translation", "work/trials"):
        for path in (results / folder).rglob("*.checkpoint"):
            if path.with_suffix(".json").exists():
                path.unlink(missing_ok=True)
