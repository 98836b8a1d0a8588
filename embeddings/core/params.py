"""Parameters are declared once. Forms, flags and stored jobs all derive from the declaration."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from embeddings.core.errors import InputError


def param(
    default: Any,
    label: str,
    help: str,
    *,
    advanced: bool = False,
    group: str = "",
    multiline: bool = False,
    several: bool = False,
    choices: Mapping[str, str] | None = None,
    only_when: Mapping[str, list[str]] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter.

    `choices` gives each value of a Literal its label. `only_when` names the values of other
    parameters under which this one has any effect. With `several`, the value is a list with
    commas, which a form may send as repeated fields.
    """
    extra: dict[str, Any] = {
        "advanced": advanced,
        "group": group,
        "multiline": multiline,
        "several": several,
        "labels": dict(choices or {}),
        "only_when": dict(only_when or {}),
    }
    return Field(default, title=label, description=help, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Spec:
    """One parameter, as a form or a command line needs to know it."""

    name: str
    type: str
    default: Any
    label: str
    help: str
    advanced: bool
    group: str
    multiline: bool
    several: bool
    choices: dict[str, str]
    only_when: dict[str, list[str]]
    minimum: float | None
    maximum: float | None

    def applies_to(self, values: Mapping[str, Any]) -> bool:
        return all(
            values[other] in allowed for other, allowed in self.only_when.items() if other in values
        )


def no_effect(name: str, mode: str, current: str, allowed: list[str]) -> str:
    return (
        f"The parameter {name} has no effect while {mode} is {current}; leave it out, or set "
        f"{mode} to {allowed[-1]}."
    )


class InvalidParams(InputError):
    """One message for each parameter at fault."""

    def __init__(self, by_field: dict[str, str]) -> None:
        self.by_field = by_field
        field, message = next(iter(by_field.items()))
        super().__init__(message, field or None)


class Params(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )

    @field_validator("*")
    @classmethod
    def _no_null_character(cls, value: Any) -> Any:
        if isinstance(value, str) and "\0" in value:
            raise ValueError("This holds a null character; take it out.")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            by_field = {}
            for problem in error.errors():
                name = str(problem["loc"][0]) if problem["loc"] else ""
                by_field[name] = cls._explain(name, problem["msg"])
            raise InvalidParams(by_field) from None

    @classmethod
    def parse_chosen(cls, values: Mapping[str, Any]) -> Self:
        """Parse values that a program chose one by one, as opposed to a form that sends them all.

        A value that only has an effect in one mode selects that mode. If another mode was named,
        the value is refused instead of being ignored.
        """
        parsed, modes = cls.parse(values), dict[str, str]()
        for spec in cls.specs():
            if getattr(parsed, spec.name) == spec.default:
                continue
            for mode, allowed in spec.only_when.items():
                if (current := modes.get(mode, getattr(parsed, mode))) in allowed:
                    continue
                if mode in values or mode in modes:
                    raise InvalidParams({spec.name: no_effect(spec.name, mode, current, allowed)})
                modes[mode] = allowed[0]
        if not modes:
            return parsed
        # One value's mode may rule out another value, which the second pass then refuses.
        return cls.parse_chosen({**values, **modes})

    @classmethod
    def unused(cls, values: Mapping[str, Any]) -> list[Spec]:
        """The parameters that have a value of their own in `values`, but no effect in its modes."""
        full = {spec.name: spec.default for spec in cls.specs()} | dict(values)
        return [s for s in cls.specs() if full[s.name] != s.default and not s.applies_to(full)]

    def without_unused(self) -> Self:
        """The same question, with the default for each parameter that has no effect in it."""
        return self.model_copy(update={s.name: s.default for s in self.unused(self.model_dump())})

    @classmethod
    def _explain(cls, name: str, message: str) -> str:
        if message.startswith("Value error, "):
            return message.removeprefix("Value error, ")
        if name not in cls.model_fields:
            offered = ", ".join(cls.model_fields) or "none"
            return f"There is no parameter {name} here; choose from {offered}."
        return f"{cls.model_fields[name].title} {message.partition(' ')[2]}."

    @classmethod
    @cache
    def specs(cls) -> list[Spec]:
        return [
            Spec(
                name=name,
                type=schema["type"],
                default=schema["default"],
                label=schema["title"],
                help=schema["description"],
                advanced=schema["advanced"],
                group=schema["group"],
                multiline=schema["multiline"],
                several=schema["several"],
                choices={v: schema["labels"].get(v, v) for v in schema.get("enum", ())},
                only_when=schema["only_when"],
                minimum=schema.get("minimum", schema.get("exclusiveMinimum")),
                maximum=schema.get("maximum"),
            )
            for name, schema in cls.model_json_schema()["properties"].items()
        ]
