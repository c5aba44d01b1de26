import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def data_file():
    """Finds a real file in the data folder, and skips the test if it isn't there."""

    def find(name):
        path = Path(os.environ.get("LEXBRIDGE_DATA") or Path(__file__).parents[1] / "data") / name
        if not path.exists():
            pytest.skip(f"the data folder has no {name}")
        return path

    return find


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
