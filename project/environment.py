"""Reads settings from environment variables."""

import sys
from typing import Any

import environ

_EXPECTED = {int: "a whole number", float: "a number, such as 0.5"}


class Env(environ.Env):  # type: ignore[misc]
    def get_value(self, var: str, cast: Any = None, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_value(var, cast, *args, **kwargs)
        except ValueError:
            sys.exit(f"{var} should be {_EXPECTED[cast]}; correct it, or leave it unset.")
