"""Saying in one line what is wrong with a setting or an argument."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from lexbridge.errors import ConfigError, LexbridgeError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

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


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a public function refuse, with a `LexbridgeError`, what its annotations rule out.

    The function gets its arguments as they were given.
    """
    signature = inspect.signature(function)

    @functools.cache
    def adapter(name: str) -> TypeAdapter[object]:
        annotation = get_type_hints(function, include_extras=True).get(name, object)
        return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))

    @functools.wraps(function)
    def checking(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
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
