"""Gives every error of the API the same JSON structure."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja import Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from embeddings import storage
from embeddings.api.auth import PREFIX, Handler
from embeddings.core.errors import InputError
from embeddings.core.params import InvalidParams
from embeddings.core.params import explain as explain_value
from embeddings.models.usage import OverQuota
from embeddings.services.reports.editing import Conflict

_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    422: "invalid",
    503: "unavailable",
}
_TYPES = {"str", "int", "float", "bool", "uuid"}
_MESSAGES = {
    401: "Send a key that has not been revoked, as in: Authorization: Bearer KEY.",
    404: "There is no such thing, or it is not open to you.",
    500: "Firth hit a fault of its own; ask the administrator to look in the log.",
}


class Problem(Schema):
    code: str
    message: str
    # A message for each parameter at fault.
    fields: dict[str, str]


class Error(Schema):
    error: Problem


def error(
    status: int, message: str = "", code: str = "", fields: dict[str, str] | None = None
) -> HttpResponse:
    message = message or _MESSAGES.get(status, f"{HTTPStatus(status).phrase}.")
    problem = {
        "code": code or _CODES.get(status, "fault"),
        "message": message,
        "fields": fields or {},
    }
    return JsonResponse(
        {"error": problem},
        status=status,
        headers={"WWW-Authenticate": "Bearer"} if status == 401 else None,
    )


def _name_in(problem: dict[str, Any]) -> str:
    """The name of the value at fault. pydantic's path to it also holds places in lists, and the
    types that the value might have had."""
    steps = [str(step) for step in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        return steps[-1]
    return [step for step in steps if step.isidentifier() and step not in _TYPES][-1]


def explain(request: HttpRequest, fault: Exception) -> HttpResponse:
    """Turn an error that the caller can act on into a response. Any other error is raised again, so
    that Django logs it and `one_shape` formats the response."""
    match fault:
        case OverQuota():
            return error(403, str(fault), "over_quota")
        case Conflict():
            return error(409, str(fault), "conflict")
        case InvalidParams():
            return error(422, str(fault), fields=fault.by_field)
        case InputError():
            return error(422, str(fault), fields={fault.field: str(fault)} if fault.field else None)
        case ValidationError():
            fields = {_name_in(each): explain_value(_name_in(each), each) for each in fault.errors}
            return error(422, " ".join(fields.values()), fields=fields)
        case AuthenticationError():
            return error(401)
        case HttpError(status_code=400) if fault.__cause__:
            return error(400, "The request's body is not JSON; check its quotes and brackets.")
        case HttpError():
            return error(fault.status_code, str(fault))
        case PermissionDenied():
            return error(403, str(fault))
        case OSError() if trouble := storage.explain(fault):
            return error(503, trouble)
    raise fault


def one_shape(get_response: Handler) -> Handler:
    """Convert error responses under /api/ to the API's JSON structure. This covers requests that
    are refused before they reach a route, and unhandled exceptions."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if (
            response.status_code < 400
            or not request.path.startswith(PREFIX)
            or isinstance(response, JsonResponse)
        ):
            return response
        unknown = response.status_code == 413 and not request.user.is_authenticated
        reason = (getattr(response, "context_data", None) or {}).get("reason", "")
        shaped = error(401) if unknown else error(response.status_code, reason)
        if "Allow" in response:
            shaped["Allow"] = response["Allow"]
        return shaped

    return middleware
