"""What programs may rely on: commands, flags, config keys, rules, and the API's signatures."""

import argparse
import inspect

from lexbridge import api, cli


def flags():
    """By command: each option's spellings, and the choices that it offers."""
    (commands,) = (
        action
        for action in cli.make_parser()._actions
        if isinstance(action, argparse._SubParsersAction)
    )
    return {
        name: {
            flag: list(action.choices or [])
            for action in parser._actions
            for flag in action.option_strings
        }
        for name, parser in commands.choices.items()
    }


def signatures():
    """By public function or method: the name, kind and default of each parameter."""
    functions = {name: getattr(api, name) for name in api.__all__ if name != "LexbridgeError"}
    functions |= {
        f"Lexicon.{name}": method
        for name, method in inspect.getmembers(api.Lexicon, inspect.isfunction)
        if not name.startswith("_")
    }
    return {
        name: [
            [parameter.name, parameter.kind.name, repr(parameter.default)]
            for parameter in inspect.signature(function).parameters.values()
        ]
        for name, function in functions.items()
    }
