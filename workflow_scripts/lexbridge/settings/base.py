"""The kinds of value that settings have, read as people type them, and refused in one line.

YAML reads `1e-3` as text and the language code `no` as false, and Snakemake passes nested
`--config` values on as text. The types here undo that, and give each value one representation, so
that a cache doesn't tell 1 from 1.0.
"""

import functools
import inspect
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Annotated, Any, ParamSpec, Self, TypeVar, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from lexbridge.errors import ConfigError, LexbridgeError, choices

Item = TypeVar("Item")
Key = TypeVar("Key")
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_KEYWORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "none": None}

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "bool": "true or false",
    "list": "a list, like [a, b]",
    "dict": "a group of `key: value` settings",
    "model": "a group of `key: value` settings",
}
_PROBLEMS = {
    "value_error": "{error}",
    "literal_error": "{found} is not one of {expected}.",
    "greater_than": "{found} is not above {gt}.",
    "greater_than_equal": "{found} is less than the minimum of {ge}.",
    "less_than_equal": "{found} is greater than the maximum of {le}.",
    "multiple_of": "{found} is not a multiple of {multiple_of}.",
    "too_short": "{found} is too short: it needs {min_length} or more.",
    "too_long": "{found} is too long: it takes at most {max_length}.",
}


class Settings(BaseModel):
    """A closed group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """Before anything else, since a misspelt key also makes a required one go missing."""
        if isinstance(given, Mapping) and cls.model_config["extra"] == "forbid":
            for key in given:
                if key not in cls.model_fields:
                    hint = choices(str(key), cls.model_fields)
                    context = {"key": str(key), "hint": hint}
                    raise PydanticCustomError("unknown", "unknown setting. {hint}", context)
        return given

    def changed(self, **overrides: Any) -> Self:
        """A checked copy with some values replaced."""
        given = {key: value for key, value in self if key in self.model_fields_set}
        return self.model_validate(given | overrides)


def as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


def _keyword(value: Any) -> Any:
    return _KEYWORDS.get(value.lower(), value) if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        return value
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return str(value)
    return number if math.isfinite(number) else str(value)


def _integer(value: Any) -> Any:
    number = _number(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _as_meant(value: Any) -> Any:
    """Text that spells a number or a keyword becomes that."""
    if not isinstance(value, str):
        return value
    return int(value) if re.fullmatch(r"-?[0-9]+", value) else _keyword(_number(value))


def _listed(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


def _distinct(items: list[Any]) -> list[Any]:
    for place, item in enumerate(items):
        if item in items[:place]:
            raise ValueError(f"{item!r} is listed twice.")
    return items


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {as_text(key): item for key, item in value.items() if item is not None}


def _column(value: Any) -> Any:
    if type(value) is int and value == 0:
        raise ValueError("columns are counted from 1, or from -1 at the end.")
    if type(value) is int:
        return value
    if not isinstance(as_text(value), str):
        raise ValueError(f"expected a header or a position, but found {value!r:.60}.")
    return as_text(value)


def matching(pattern: str, description: str) -> AfterValidator:
    """`description` completes the message "... is not ..."."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r:.80} is not {description}.")
        return text

    return AfterValidator(check)


def over(defaults: str) -> BeforeValidator:
    """Fill each entry of a `Named` group from the field `defaults`, which is declared before it."""

    def fill(entries: Any, info: ValidationInfo) -> Any:
        if not isinstance(entries, Mapping) or defaults not in info.data:
            return entries
        filling = dict(info.data[defaults])
        return {
            name: filling | dict(entry) if isinstance(entry, Mapping) else entry
            for name, entry in entries.items()
        }

    return BeforeValidator(fill)


@functools.cache
def _with_optional_fields(group: type[Settings]) -> type[Settings]:
    fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), None) for name, field in group.model_fields.items()
    }
    return create_model(group.__name__, __base__=Settings, **fields)


def overrides_of(group: type[Settings]) -> AfterValidator:
    """Checks some of a group's settings, which are to be given to `Settings.changed`."""

    def check(given: dict[str, Any]) -> dict[str, Any]:
        partial = _with_optional_fields(group).model_validate(given)
        return {name: getattr(partial, name) for name in given}

    return AfterValidator(check)


Flag = Annotated[bool, Strict(), BeforeValidator(_keyword)]
Integer = Annotated[int, Strict(), BeforeValidator(_integer)]
Number = Annotated[float, Strict(), BeforeValidator(_number)]
Text = Annotated[str, BeforeValidator(as_text)]
Unchecked = Annotated[Any, BeforeValidator(_as_meant)]

Count = Annotated[Integer, Field(ge=1)]
EvenCount = Annotated[Integer, Field(ge=2, multiple_of=2)]
Natural = Annotated[Integer, Field(ge=0)]
Seed = Annotated[Integer, Field(ge=0, le=2**32 - 1)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
PositiveShare = Annotated[Number, Field(gt=0, le=1)]
DropRate = Annotated[Number, Field(ge=0, le=0.95)]

Name = Annotated[Text, matching(r"[A-Za-z0-9][A-Za-z0-9_-]*", "a name of letters, digits, _ and -")]
Code = Annotated[
    Text,
    matching(
        r"[A-Za-z][A-Za-z0-9_]*", "a language code of letters, digits and _, such as en or pt_BR"
    ),
]
PairCode = Annotated[
    Text, matching(r"[A-Za-z0-9_]+-[A-Za-z0-9_]+", "a pair of language codes, such as es-en")
]
# Snakemake would take braces for a wildcard, and a job a leading dash for an option.
DataPath = Annotated[Text, matching(r"[^-{}\n][^{}\n]*", "a path without braces or a leading dash")]
Column = Annotated[str | int, BeforeValidator(_column)]

OrNull = Annotated[Item | None, BeforeValidator(_keyword)]  # for numbers: reads "null" and "None"
Several = Annotated[list[Item], BeforeValidator(_listed)]  # one item may stand without brackets
Distinct = Annotated[Several[Item], AfterValidator(_distinct)]
OneOrMore = Annotated[Distinct[Item], Field(min_length=1)]
Two = Annotated[Distinct[Item], Field(min_length=2, max_length=2)]
Named = Annotated[dict[Key, Item], BeforeValidator(_without_nulls)]  # null removes an entry


@contextmanager
def explained(*where: object) -> Iterator[None]:
    """Turn the block's first validation error into a `ConfigError` below the place `where`."""
    try:
        yield
    except ValidationError as failure:
        error = failure.errors()[0]
        place = [*where, *(step for step in error["loc"] if step != "[key]")]
        if error["type"] == "missing":
            raise ConfigError(place[:-1], f"`{place[-1]}` is missing.") from None
        if error["type"] == "unknown":
            place.append(error["ctx"]["key"])
        raise ConfigError(place, _problem(error)) from None


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a public function refuse, with a `LexbridgeError`, what its annotations rule out.

    The function gets its arguments as they were given.
    """
    signature = inspect.signature(function)

    @functools.cache
    def adapter(name: str) -> TypeAdapter[object]:
        annotation = get_type_hints(function, include_extras=True).get(name, object)
        return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))

    @functools.wraps(function)
    def checking(*positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        for name, value in signature.bind(*positional, **named).arguments.items():
            if problem := _refusal(adapter(name), value):
                raise LexbridgeError(f"`{name}` of {function.__name__}: {problem}")
        return function(*positional, **named)

    return checking


def _refusal(adapter: TypeAdapter[object], value: object) -> str | None:
    wrong_kind = f"{value!r:.60} is not the kind of value that it takes."
    try:
        converted = adapter.validate_python(value)
    except ValidationError as failure:
        return _problem(failure.errors()[0]) if failure.error_count() == 1 else wrong_kind
    return wrong_kind if isinstance(value, str | bytes) and converted != value else None


def _problem(error: ErrorDetails) -> str:
    found = f"{error['input']!r:.60}"
    if template := _PROBLEMS.get(error["type"]):
        return template.format(found=found, **error["ctx"])
    if expected := _EXPECTED.get(error["type"].partition("_")[0]):
        return f"expected {expected}, but found {found}."
    return error["msg"].rstrip(".?") + ("?" if error["msg"].endswith("?") else ".")
