"""Forms made from parameter declarations."""

import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict

from embeddings.core.errors import InputError
from embeddings.core.params import InvalidParams, Params, Spec
from embeddings.models.owned import NAME_LENGTH


class Renderer(TemplatesSetting):
    field_template_name = "parts/field.html"


class NameForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, label_suffix="")


def _field(spec: Spec) -> forms.Field:
    """The field does no validation of its own. The parameter's declaration checks the value."""
    attrs: dict[str, Any] = {"data-only-when": json.dumps(spec.only_when)} if spec.only_when else {}
    common: dict[str, Any] = {"label": spec.label, "help_text": spec.help, "required": False}
    if spec.type == "boolean":
        return forms.BooleanField(widget=forms.CheckboxInput(attrs), **common)
    widget: forms.Widget
    if spec.choices:
        widget = forms.Select(attrs, choices=list(spec.choices.items()))
    elif spec.multiline:
        widget = forms.Textarea(attrs | {"rows": 3})
    elif spec.type == "string":
        widget = forms.TextInput(attrs | {"autocomplete": "off", "autocapitalize": "none"})
    else:
        bounds = {"min": spec.minimum, "max": spec.maximum}
        attrs |= {name: bound for name, bound in bounds.items() if bound is not None}
        widget = forms.NumberInput(attrs | {"step": 1 if spec.type == "integer" else "any"})
    return forms.CharField(widget=widget, **common)


def _given(data: Mapping[str, Any], spec: Spec) -> Any:
    if spec.several and isinstance(data, QueryDict):
        return ",".join(filter(None, data.getlist(spec.name)))
    value = data.get(spec.name, "")
    # Browsers send a line break as two characters, and scripts as one.
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


class ParamsForm(forms.Form):
    """A field for each declared parameter. A field left blank takes its default."""

    def __init__(
        self,
        declared: type[Params],
        data: Mapping[str, Any] | None = None,
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        self.declared, self.specs = declared, declared.specs()
        self.defaults = {spec.name: spec.default for spec in self.specs} | dict(defaults or {})
        if data is not None:
            # A browser sends nothing for a box that is not ticked.
            blank = self.defaults | {s.name: False for s in self.specs if s.type == "boolean"}
            blank |= {
                spec.name: spec.default
                for spec in self.specs
                if spec.type == "string" and not spec.choices
            }
            given = {spec.name: _given(data, spec) for spec in self.specs}
            data = blank | {name: value for name, value in given.items() if value != ""}
        super().__init__(data, initial=self.defaults, label_suffix="")
        self.fields.update({spec.name: _field(spec) for spec in self.specs})

    @property
    def basic(self) -> list[forms.BoundField]:
        return [self[spec.name] for spec in self.specs if not spec.advanced]

    @property
    def advanced(self) -> list[forms.BoundField]:
        return [self[spec.name] for spec in self.specs if spec.advanced]

    @property
    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each group's title and fields, and whether one has an error or an unusual value."""
        return [
            (
                title,
                [self[spec.name] for spec in specs],
                any(
                    self[s.name].errors or str(self[s.name].value()) != str(s.default)
                    for s in specs
                ),
            )
            for title, group in groupby(self.specs, lambda spec: spec.group)
            if (specs := list(group))
        ]

    @property
    def advanced_has_errors(self) -> bool:
        return any(field.errors for field in self.advanced)

    def clean(self) -> None:
        try:
            self.params = self.declared.parse(self.cleaned_data)
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        """Show the error beside the field that it names."""
        by_field = error.by_field if isinstance(error, InvalidParams) else {error.field: str(error)}
        for name, message in by_field.items():
            self.add_error(name if name in self.fields else None, message)
