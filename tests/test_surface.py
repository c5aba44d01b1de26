"""All that the first release offered is still offered."""

import json
from pathlib import Path

import pytest

import surface
from lexbridge.errors import LexbridgeError
from lexbridge.pipelines.configuration import load_config
from project import Project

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
    if name == "embed":  # the one default that has changed
        method = next(parameter for parameter in now if parameter[0] == "method")
        released = [method if parameter[0] == "method" else parameter for parameter in released]
    positional = [parameter for parameter in released if parameter[1] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert all(parameter in now for parameter in released)
    assert all("_empty" not in parameter[2] for parameter in now if parameter not in released)


def test_every_config_key_is_still_known():
    """A known key is given a value of no possible type, so that the complaint is about that."""
    for key in RELEASED["config_keys"]:
        overlay = object()
        for step in reversed(key.replace("*", "xx").split(".")):
            overlay = {step: overlay}
        with pytest.raises(LexbridgeError) as refusal:
            load_config(overlay)
        assert "unknown setting" not in str(refusal.value), key


@pytest.mark.slow
def test_every_target_and_documented_rule_is_still_there(tmp_path):
    targets = [f"results/demo/{name}" for name in RELEASED["demo_targets"]]
    project = Project(tmp_path)
    demo = ["--configfile", "configs/demo.yaml"]
    output = project.run("--dry-run", "download", "vectors", *targets, *demo)
    assert all(target in output for target in targets)
    assert set(RELEASED["rules"]) <= set(project.run("--list-rules", *demo).split())
