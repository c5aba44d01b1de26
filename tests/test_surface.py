"""All that the first release offered is still offered."""

import json
from pathlib import Path

import pytest

import surface

RELEASED = json.loads((Path(__file__).parent / "stored/format1/surface.json").read_bytes())


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags_and_their_choices(command):
    flags = surface.flags()[command]
    for flag, choices in RELEASED["flags"][command].items():
        assert flag in flags
        assert not flags[flag] or set(choices) <= set(flags[flag])


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_function_keeps_its_parameters_and_adds_only_optional_ones(name):
    released, now = RELEASED["signatures"][name], surface.signatures()[name]
    positional = [parameter for parameter in released if parameter[1] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert all(parameter in now for parameter in released)
    assert all("_empty" not in parameter[2] for parameter in now if parameter not in released)
