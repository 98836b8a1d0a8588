"""The training form: its estimate, one run, or several over a parameter or a corpus's parts."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode
from uuid import UUID, uuid4

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from embeddings.accounts import access
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS, recommended
from embeddings.core.methods.params import MethodParams
from embeddings.core.text.options import TEXT_PRESETS
from embeddings.jobs import priors, submit
from embeddings.models import Corpus
from embeddings.services import goals
from embeddings.views.common.forms import ParamsForm
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, page_or_fragment
from embeddings.views.corpora.start_choice import StartChoice

_EVERY_PARAMETER = {name for method in METHODS.values() for name in method.params.model_fields}


def _is_same(sent: Any, default: Any) -> bool:
    if isinstance(default, bool):
        return forms.BooleanField().to_python(sent) == default
    return str(sent) == str(default)


def again_url(corpus_id: UUID, method: str, params: Mapping[str, Any]) -> str:
    """The URL of the training form, filled in with an earlier run's values."""
    return f"{reverse('train', args=[corpus_id])}?{urlencode({'method': method, **params})}"


class SweepForm(forms.Form):
    sweep = forms.ChoiceField(label="Parameter to vary", required=False)
    sweep_values = forms.CharField(
        label="Its values",
        help_text="Such as 2, 5, 10. Each gets a run of its own.",
        required=False,
        max_length=limits.QUERY_CHARACTERS,
    )

    def __init__(self, data: Mapping[str, Any], declared: type[MethodParams]) -> None:
        super().__init__(data, label_suffix="")
        specs = sorted(
            (s for s in declared.specs() if s.name != "start_from"), key=lambda spec: spec.advanced
        )
        self.fields["sweep"].choices = [("", "None"), *((s.name, s.label) for s in specs)]  # type: ignore[attr-defined]

    def changes(self) -> list[dict[str, str]]:
        name = self.cleaned_data["sweep"]
        values = re.findall(r"[^\s,;]+", self.cleaned_data["sweep_values"])
        if bool(name) != bool(values):
            raise InputError("Choose a parameter and give its values, or clear both.")
        if len(values) > limits.SWEEP_RUNS:
            raise InputError(f"A sweep takes {limits.SWEEP_RUNS} values at most; leave some out.")
        return [{name: value} for value in values] or [{}]


class Setup:
    """The training form's values, and the runs that it would start. `runs` is empty if the form has
    errors."""

    methods = METHODS

    def __init__(
        self, member: User, corpus: Corpus, data: Mapping[str, Any], submitted: bool = False
    ) -> None:
        self.corpus, encoded = corpus, corpus.open()
        self.other_parts = corpus.other_parts(access.open_to(member, Corpus))
        self.all_parts = bool(self.other_parts and data.get("all_parts"))
        self.corpora = [corpus, *self.other_parts] if self.all_parts else [corpus]
        self.recommended = recommended(encoded)
        self.method = method = METHODS.get(data.get("method", ""), self.recommended)
        self.preset = data.get("preset") if data.get("preset") in method.presets else None
        choice, refusal = None, None
        try:
            choice = priors.find(member, data.get("start_from")) if method.takes_a_start else None
            self.start_dim = choice.suggested_dim(method.name) if choice else None
        except InputError as error:
            choice, refusal, self.start_dim = None, error, None
        self.defaults = method.defaults(encoded, self.preset, self.start_dim)
        # Typed values that this method has no parameter for. The form keeps them for the next one.
        self.put_aside = {
            name: data[name] for name in _EVERY_PARAMETER - self.defaults.keys() if name in data
        }
        self.shows_advanced = False
        if "choosing" in data:
            data = self._after_choosing(data)
        filled = submitted or any(name in data for name in self.defaults)
        self.form = ParamsForm(method.params, data if filled else self.defaults, self.defaults)
        self.sweep = SweepForm(data, method.params)
        if self.form.is_valid() and refusal:
            self.form.refuse(refusal)
        self.runs = self._runs() if self.form.is_valid() and self.sweep.is_valid() else []
        self.start = StartChoice(member, corpus, method, choice, next(iter(self.runs), None))
        texts = [each.open() for each in self.corpora if each.folder]
        estimates = [params.estimate(text) for text in texts for params in self.runs]
        self.jobs = len(self.runs) * len(self.corpora)
        self.seconds = sum(estimate.seconds for estimate in estimates)
        self.bytes = max((estimate.bytes for estimate in estimates), default=0)
        self.repeatable = all(params.repeatable for params in self.runs)
        self.vocabulary = {
            text.vocabulary_size(params.min_count) for text in texts for params in self.runs
        }

    def _after_choosing(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """Another method or preset brings its own values, except where the member typed one."""
        before = METHODS.get(data["choosing"], self.method)
        preset = data.get("preset_before", "" if before is self.method else data.get("preset"))
        start_dim = str(data.get("start_dim_before", ""))[:5]
        untouched = before.defaults(
            self.corpus.open(),
            preset if preset in before.presets else None,
            int(start_dim) if start_dim.isdecimal() and before.takes_a_start else None,
        )
        # A browser sends nothing for a box that is not ticked.
        shown: dict[str, Any] = {
            name: False for name, value in untouched.items() if isinstance(value, bool)
        }
        shown |= {name: data[name] for name in _EVERY_PARAMETER if data.get(name, "") != ""}
        typed = {
            name: value
            for name, value in shown.items()
            if name not in untouched or not _is_same(value, untouched[name])
        }
        usable = {
            spec.name: typed[spec.name]
            for spec in self.method.params.specs()
            if spec.name in typed and (not spec.choices or typed[spec.name] in spec.choices)
        }
        self.put_aside = {name: value for name, value in typed.items() if name not in self.defaults}
        self.shows_advanced = any(
            s.advanced and s.name in usable for s in self.method.params.specs()
        )
        sweep = ("sweep", "sweep_values") if data.get("sweep") in self.defaults else ()
        return self.defaults | usable | {name: data.get(name, "") for name in sweep}

    def _runs(self) -> list[MethodParams]:
        try:
            changes = self.sweep.changes()
        except InputError as error:
            self.sweep.add_error("sweep_values", str(error))
            return []
        runs = []
        for change in changes:
            try:
                given = self.form.params.model_dump() | change
                runs.append(submit.resolve(self.corpus, self.method, given))
                runs[-1].check_in_effect(change)
                self._check_other_parts(given)
            except InputError as error:
                if change:
                    self.sweep.add_error(
                        "sweep_values", f"With “{next(iter(change.values()))}”: {error}"
                    )
                else:
                    self.form.refuse(error)
                return []
        return list(dict.fromkeys(runs))

    def _check_other_parts(self, given: Mapping[str, Any]) -> None:
        for part in self.corpora[1:]:
            try:
                if part.folder:
                    submit.resolve(part, self.method, given)
            except InputError as error:
                raise InputError(f"In “{part.name}”: {error}", error.field) from None

    @property
    def problems(self) -> list[str]:
        by_field = [*self.form.errors.values(), *self.sweep.errors.values()]
        return [str(message) for errors in by_field for message in errors]

    @property
    def text_differs_from_preset(self) -> bool:
        wanted = TEXT_PRESETS.get(self.preset or "", {})
        return any(self.corpus.options[name] != value for name, value in wanted.items())

    def name_for(self, corpus: Corpus, params: MethodParams) -> str:
        """A name that lists the changed parameters, so that runs on one corpus can be told
        apart."""
        values = params.in_effect()
        changed = [
            f"{spec.name} {value:g}" if isinstance(value, float) else f"{spec.name} {value}"
            for spec in params.specs()
            if (value := getattr(params, spec.name)) != self.defaults[spec.name]
            or spec.name == self.sweep.cleaned_data["sweep"]
            if spec.applies_to(values) and spec.name != "start_from"
        ]
        if start := self.start.choice:
            # A link shows this name, and should not give away that of a private set.
            changed.insert(0, f"from {start.name[:40]}" if start.entry else "warm start")
        details = ", ".join([self.preset, *changed] if self.preset else changed)
        return f"{self.method.title} on {corpus.name[:80]}" + (f" ({details})" if details else "")


@require_POST
def start(request: HttpRequest, id: UUID) -> HttpResponse:
    """Train in the way that suits the POST value `goal`, or else the likeliest goal."""
    corpus = access.open_corpus(member(request), id)
    if not corpus.folder:
        return redirect(corpus)
    offered = goals.offered(corpus.open())
    chosen = offered.get(request.POST.get("goal", ""))
    goal = chosen or offered[goals.likeliest(corpus.open(), offered)]
    try:
        job = submit.training(member(request), corpus, goal.method, goal.params)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(corpus)
    return redirect(f"{job.get_absolute_url()}?then={goal.opens}")


@require_http_methods(["GET", "HEAD", "POST"])
def train(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.open_corpus(member(request), id)
    if not corpus.folder:
        return redirect(corpus)
    owner, submitted = member(request), request.method == "POST"
    setup = Setup(owner, corpus, request.POST if submitted else request.GET, submitted)
    if submitted and setup.runs:
        sweeps = {each.id: uuid4() if len(setup.runs) > 1 else None for each in setup.corpora}
        with transaction.atomic():
            jobs = [
                submit.training(
                    owner,
                    each,
                    setup.method,
                    params.model_dump(),
                    setup.name_for(each, params),
                    sweeps[each.id],
                )
                for each in setup.corpora
                for params in setup.runs
            ]
        if len(jobs) == 1:
            return redirect(jobs[0])
        if len(setup.corpora) == 1:
            return redirect("sweep", jobs[0].sweep)
        messages.success(request, f"{wording.counted(len(jobs), 'run')} are queued.")
        return redirect("home")
    context = {"corpus": corpus, "setup": setup}
    status = INVALID if submitted else 200
    return page_or_fragment(
        request, "corpora/train.html", context, "training", "estimate", status=status
    )
