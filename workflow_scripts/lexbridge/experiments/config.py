"""Checking the merged config against the schema, with messages of a line or two."""

import difflib
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from lexbridge.corpus.tokenizers import NEED_A_MODEL
from lexbridge.errors import LexbridgeError

Config = dict[str, Any]

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "none": None}
_TYPES = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "boolean": "true or false",
    "array": "a list, like [a, b]",
    "object": "a group of `key: value` settings",
    "null": "null",
}


class ConfigError(LexbridgeError):
    def __init__(self, where: Sequence[object], problem: str) -> None:
        place = f" at `{'.'.join(map(str, where))}`" if where else ""
        super().__init__(f"Config error{place}: {problem}")


def check_config(raw: Mapping[str, Any], schema_path: Path) -> Config:
    """Return the config with every value in its proper type, or raise `ConfigError`."""
    schema = yaml.load(schema_path.read_text("utf-8"), Loader=_SchemaLoader)
    config = _conform(raw, schema, [])
    for name, variant in config["variants"].items():
        if name in config["methods"]:
            raise ConfigError(["variants", name], "a method has this name. Choose another.")
        _require(variant["base"], config["methods"], ["variants", name, "base"], "methods")
        own = {key: value for key, value in variant.items() if key not in ("base", "ablation")}
        method = schema["properties"]["methods"]["properties"][variant["base"]]
        variant |= _conform(own, method | {"required": []}, ["variants", name])
    _check_references(config)
    _check_translation(config)
    sets = list(map(_text, raw["language_sets"]))  # a set that was removed may keep its factor
    for table in ("table2", "curve"):
        for name in config[table]["sets"]:
            _require(name, sets, [table, "sets"], "language_sets")
    for code in config["mapping"]["vectors"]:
        _require(code, config["languages"], ["mapping", "vectors"], "languages")
    for group in ("methods", "variants"):
        for name, own in config[group].items():
            whole = config["methods"][own.get("base", name)] | own
            if whole.get("size", 0) % whole.get("heads", 1):
                raise ConfigError([group, name], "`heads` must divide `size`.")
            for key in own.get("epoch_factors", {}):
                _require(key, sets, [group, name, "epoch_factors"], "language_sets")
    return config


_SchemaLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _conform(value: Any, schema: Config, where: list[object]) -> Any:
    value = _coerce(value, schema)
    errors = Draft202012Validator(schema).iter_errors(value)
    # A misspelt key also makes a required one go missing: the misspelling is the cause.
    error = min(errors, key=lambda error: error.validator == "required", default=None)
    if error:
        raise _explain(error, [*where, *error.absolute_path])
    return value


def _coerce(value: Any, schema: Config) -> Any:
    """Undo what YAML and `--config` do to what users type.

    YAML reads `1e-3` as text and the language code `no` as false, and Snakemake passes nested
    `--config` values on as text. An entry set to null in a group of named things is removed.
    """
    types = _as_list(schema.get("type", []))
    if "array" in types and value is not None:
        return [_coerce(item, schema["items"]) for item in _as_list(value)]
    if isinstance(value, Mapping) and "object" in types:
        known, other = schema.get("properties", {}), schema.get("additionalProperties")
        entries = {
            key: _coerce(item, known.get(key, other if isinstance(other, dict) else {}))
            for key, item in zip(map(_text, value), value.values(), strict=True)
        }
        if isinstance(other, dict):
            return {key: item for key, item in entries.items() if item is not None}
        return entries
    if "string" in types and not ("integer" in types and type(value) is int):
        return _text(value) if isinstance(value, int | float) else value
    if isinstance(value, str) and types and value.lower() in _WORDS:
        return _WORDS[value.lower()]
    if {"number", "integer"} & set(types) and type(value) in (str, int, float):
        return _number(value, whole="integer" in types)
    return value


def _text(value: object) -> str:
    return {False: "no", True: "yes"}[value] if isinstance(value, bool) else str(value)


def _number(value: str | float, *, whole: bool) -> object:
    """One type for each setting, so that 1 and 1.0 are not told apart by the cache."""
    try:
        number = float(value)
    except ValueError:
        return value
    if not math.isfinite(number):
        return str(value)
    return int(number) if whole and number.is_integer() else number


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _explain(error: ValidationError, where: list[object]) -> ConfigError:
    value: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        return ConfigError([*where, key], f"unknown setting. {_choices(key, schema['properties'])}")
    if error.validator == "required":
        return ConfigError(where, f"`{next(key for key in rule if key not in value)}` is missing.")
    if error.validator == "type":
        expected = " or ".join(_TYPES[name] for name in _as_list(rule))
        return ConfigError(where, f"expected {expected}, but found {value!r:.60}.")
    if error.validator == "pattern":
        return ConfigError(where, f"{value!r} is not {schema['description']}.")
    return ConfigError(where, f"{error.message:.200}.")


def _choices(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."


def _require(name: str, known: Iterable[str], where: list[object], group: str) -> None:
    if name not in known:
        raise ConfigError(where, f"`{name}` is not defined in `{group}`. {_choices(name, known)}")


def _check_references(config: Config) -> None:
    for name in config["table1"]["sets"]:
        _require(name, config["language_sets"], ["table1", "sets"], "language_sets")
    for table in ("table1", "curve"):
        for name in config[table]["methods"]:
            _require(name, [*config["methods"], *config["variants"]], [table, "methods"], "methods")
    for name, group in config["language_sets"].items():
        where: list[object] = ["language_sets", name]
        for key in ("languages", "split_with"):
            for language in group.get(key, []):
                _require(language, config["languages"], [*where, key], "languages")
        for pair in group.get("pairs", []):
            if len(set(pair.split("-")) & set(group["languages"])) != 2:
                raise ConfigError([*where, "pairs"], f"`{pair}` is not two of the set's languages.")
            _require(pair, config["dictionaries"], [*where, "pairs"], "dictionaries")
    for code, own in config["languages"].items():
        language = config["language_defaults"] | own
        if (name := language["tokenizer"]) in NEED_A_MODEL and not language["tokenizer_model"]:
            raise ConfigError(["languages", code], f"{name} needs a `tokenizer_model`.")
        if language["letters"] and name not in ("words", "learned"):
            raise ConfigError(["languages", code], "`letters` needs `tokenizer: words`.")


def _check_translation(config: Config) -> None:
    own = config["translation"]
    for key in ("source_domain", "target_domain"):
        _require(own[key], config["domains"], ["translation", key], "domains")
    for table in ("table3", "figure3", "projections"):
        for name in config[table]["systems"]:
            _require(name, config["systems"], [table, "systems"], "systems")
    for name in [own["target_domain"], *([] if own["model"] else [own["source_domain"]])]:
        domain = config["domains"][name]
        others = domain.get("other_tests", {})
        if taken := {"train", "dev", "test", "raw"} & set(others):
            raise ConfigError(["domains", name, "other_tests"], f"`{min(taken)}` is taken.")
        parts = [*(domain.get(key, []) for key in ("train", "dev", "test")), *others.values()]
        for entry in [domain.get("columns"), *(entry for part in parts for entry in part)]:
            if isinstance(entry, dict) and (missing := set(own["languages"]) - set(entry)):
                raise ConfigError(["domains", name], f"nothing is given for `{min(missing)}`.")
    for code, text in own["text"].items():
        if text.get("tokenizer") in NEED_A_MODEL and not text.get("tokenizer_model"):
            raise ConfigError(["translation", "text", code], "this needs a `tokenizer_model`.")
    if own["transformer"]["size"] % own["transformer"]["heads"]:
        raise ConfigError(["translation", "transformer"], "`heads` must divide `size`.")
    for name, system in config["systems"].items():
        fresh = system.get("trains_on", "source_then_target") != "source_then_target"
        if fresh and system.get("projection", "none") != "none":
            raise ConfigError(["systems", name], "only source_then_target has a `projection`.")
    if config["systems"].get("out_domain", {}).get("trains_on") != "source":
        raise ConfigError(["systems", "out_domain"], "the others start from it: it must stay.")
