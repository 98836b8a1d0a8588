from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from embeddings.accounts import access
from embeddings.api import schemas
from embeddings.api.schemas import answers
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.params import MethodParams
from embeddings.jobs import priors, submit
from embeddings.models import Job, VectorSet
from embeddings.views.common.requests import member

router = Router(tags=["jobs"])

_PARAMS: list[Any] = [
    {"title": name, "type": "object", "properties": schemas.properties(method.params)}
    for name, method in METHODS.items()
]


class Training(schemas.Strict):
    corpus: UUID
    method: str = Field(json_schema_extra={"enum": [*METHODS]})
    params: dict[str, Any] = Field({}, json_schema_extra={"anyOf": [*_PARAMS]})
    preset: str | None = None
    name: schemas.Name | None = None


class Method(Schema):
    name: str
    summary: str
    presets: list[str]
    params: dict[str, Any]


@router.get("/methods", response=answers({200: list[Method]}))
@paginate(schemas.Paging)
def list_methods(request: HttpRequest) -> Any:
    """A parameter that you leave out gets a value that suits the corpus."""
    return [
        {
            "name": m.name,
            "summary": m.summary,
            "presets": list(m.presets),
            "params": schemas.properties(m.params),
        }
        for m in METHODS.values()
    ]


def _chosen(owner: User, params: MethodParams, body: Training, usual: dict[str, Any]) -> list[str]:
    """The parameters that the caller set on purpose. A run lists every parameter, even one that
    had no effect, and the caller may send that list back to repeat the run."""
    changed = [name for name in body.params if getattr(params, name) != usual[name]]
    if len(body.params) < len(usual):
        return changed
    jobs, sets = access.own(owner, Job), access.open_to(owner, VectorSet)
    return [
        name
        for name in changed
        if not jobs.filter(**{f"params__{name}": getattr(params, name)}).exists()
        and not sets.filter(**{f"training__params__{name}": getattr(params, name)}).exists()
    ]


@router.post("/jobs", response=answers({201: schemas.JobInFull}))
def train(request: HttpRequest, body: Training) -> Any:
    """Poll the job until its `status` is done; `vector_set` is then the id of its vectors."""
    if body.method not in METHODS:
        raise InputError(
            f"There is no such method; choose from {wording.listed(list(METHODS))}.", "method"
        )
    corpus, method = access.open_corpus(member(request), body.corpus), METHODS[body.method]
    given = {**method.preset(body.preset), **body.params}
    if corpus.folder:
        start = (
            priors.find(member(request), given.get("start_from")) if method.takes_a_start else None
        )
        start_dim = start.suggested_dim(method.name) if start else None
        params = submit.resolve(corpus, method, given, start_dim)
        usual = method.defaults(corpus.open(), start_dim=start_dim)
    else:
        params, usual = method.params.parse(given), method.params().model_dump()
    params.check_in_effect(_chosen(member(request), params, body, usual))
    return Status(201, submit.training(member(request), corpus, method, given, body.name or ""))


@router.get("/jobs", response=answers({200: list[schemas.Job]}))
@paginate(schemas.Paging)
def list_jobs(request: HttpRequest, status: schemas.Status | None = None) -> Any:
    jobs = access.own(member(request), Job).defer("curve")
    return jobs.filter(status=status) if status else jobs


@router.get("/jobs/{uuid:id}", response=answers({200: schemas.JobInFull}))
def get_job(request: HttpRequest, id: UUID) -> Any:
    return access.own_one(member(request), Job, id)


@router.post("/jobs/{uuid:id}/cancel", response=answers({200: schemas.JobInFull}))
def cancel_job(request: HttpRequest, id: UUID) -> Any:
    """Cancel a job. This has no effect if the job has already ended."""
    Job.objects.filter(id=access.own_one(member(request), Job, id).id).end(Job.Status.CANCELLED)
    return access.own_one(member(request), Job, id)
