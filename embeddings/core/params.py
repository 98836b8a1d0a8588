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
    widget: str = "",
    example: str = "",
    choices: Mapping[str, str] | None = None,
    only_when: Mapping[str, list[str]] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter.

    `choices` gives each value of a Literal its label. `only_when` names the values of other
    parameters under which this one has any effect. With `several`, the value is a list with
    commas, which a form may send as repeated fields. `widget` names the kind of field that an
    analysis's form gives it, and `example` is what that field shows while it is blank.
    """
    extra: dict[str, Any] = {
        "advanced": advanced,
        "group": group,
        "multiline": multiline,
        "several": several,
        "widget": widget,
        "example": example,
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
    widget: str
    example: str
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


# What a value should be, for each of pydantic's types of error. The fields are from its context.
_SHOULD = {
    "missing": "be given",
    "extra_forbidden": "be left out, as there is no such setting",
    "unexpected_keyword_argument": "be left out, as there is no such setting",
    "greater_than": "be more than {gt}",
    "greater_than_equal": "be at least {ge}",
    "less_than": "be less than {lt}",
    "less_than_equal": "be at most {le}",
    "finite_number": "be a finite number",
    "literal_error": "be {expected}",
    "enum": "be {expected}",
    "string_too_short": "not be empty",
    "string_too_long": "have at most {max_length} characters",
    "string_pattern_mismatch": "have only ordinary characters",
    "string_unicode": "have only ordinary characters",
    "too_short": "have {min_length} or more items",
    "too_long": "have {max_length} or fewer items",
    "int_parsing_size": "be a smaller number",
    # These stand for every type of error that begins with the word, such as "int_parsing".
    "int": "be a whole number",
    "float": "be a number, such as 0.5",
    "bool": "be true or false",
    "string": "be text",
    "uuid": "be an id, as Firth gave it",
    "list": "be a list",
    "tuple": "be a list",
    "dict": "be an object with names and values",
    "model": "be an object with names and values",
}


def explain(label: str, problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors, as a sentence about the value that is called `label`."""
    kind = problem["type"]
    if kind == "value_error":
        # Our own validators raise these, with a whole sentence.
        return str(problem["ctx"]["error"])
    should = _SHOULD.get(kind) or _SHOULD.get(kind.split("_")[0], "be another kind of value")
    context = {
        name: f"{value:,.15g}" if isinstance(value, int | float) else value
        for name, value in problem.get("ctx", {}).items()
    }
    return f"{label} should {should.format(**context)}."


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
                by_field[name] = cls._explain(name, problem)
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
    def _explain(cls, name: str, problem: Mapping[str, Any]) -> str:
        if name and name not in cls.model_fields:
            offered = ", ".join(cls.model_fields) or "none"
            return f"There is no parameter {name} here; choose from {offered}."
        return explain((name and cls.model_fields[name].title) or "This", problem)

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
                widget=schema["widget"],
                example=schema["example"],
                choices={v: schema["labels"].get(v, v) for v in schema.get("enum", ())},
                only_when=schema["only_when"],
                minimum=schema.get("minimum", schema.get("exclusiveMinimum")),
                maximum=schema.get("maximum"),
            )
            for name, schema in cls.model_json_schema()["properties"].items()
        ]
