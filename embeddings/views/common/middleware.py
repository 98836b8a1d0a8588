"""Middleware for security headers, uploads, error pages and htmx redirects."""

from collections.abc import Callable
from contextlib import nullcontext

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponseBase, UnreadablePostError
from django.template.response import TemplateResponse
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from embeddings import storage
from embeddings.accounts import limits
from embeddings.accounts.rates import TooOften
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.jobs.giving_way import serving
from embeddings.views.common.receiving import ToScratchHandler
from embeddings.views.common.responses import htmx

Handler = Callable[[HttpRequest], HttpResponseBase]

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "script-src 'self'",
        # Plotly writes style elements, and makes its image downloads from data and blob URLs.
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)
_ANONYMOUS_BODY_BYTES = 64 * 1024


def private_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        if request.path != "/":
            response["X-Robots-Tag"] = "noindex, nofollow"
        # Nothing may be cached. A cached copy could be shown after its link was revoked, or a
        # cached fragment could be shown in place of its whole page.
        patch_cache_control(response, private=True, no_store=True)
        patch_vary_headers(response, ["HX-Target"])
        return response

    return middleware


def ahead_of_jobs(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        # An upload mostly waits for the network.
        with nullcontext() if request.content_type == "multipart/form-data" else serving():
            return get_response(request)

    return middleware


def uploads_to_scratch(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        with ToScratchHandler(request) as handler:
            request.upload_handlers = [handler]
            return get_response(request)

    return middleware


def _refusal(request: HttpRequest, title: str, reason: str, status: int) -> HttpResponseBase:
    """An error page. It keeps its reason, so that `api.errors.one_shape` can give that as JSON."""
    context = {"title": title, "reason": reason}
    return TemplateResponse(request, "error.html", context, status=status).render()


class Refusals(MiddlewareMixin):
    """Shows an error page for input errors and storage faults that no view has handled."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        if isinstance(error, InputError):
            reason, status = str(error), 429 if isinstance(error, TooOften) else 409
        elif isinstance(error, OSError) and (trouble := storage.explain(error)):
            reason, status = trouble, 503
        else:
            return None
        return _refusal(request, "Not done", reason, status)


def whole_page_redirects(get_response: Handler) -> Handler:
    """Make the browser follow a redirect as a full page load. Otherwise htmx would swap the whole
    new page into the place of a fragment."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code == 302 and htmx(request):
            return HttpResponseClientRedirect(response["Location"])
        return response

    return middleware


def _exceeded_limit(request: HttpRequest, size: int) -> str | None:
    """Read the request's parameters and body. If they pass a limit, return a message that names it.
    Django's own check would only answer "Bad Request"."""
    if size > limits.UPLOAD_BYTES:
        return (
            f"An upload can be {wording.size(limits.UPLOAD_BYTES)} at most; "
            "compress the files or split them into several corpora."
        )
    try:
        _ = request.GET, request.POST
        if request.content_type != "multipart/form-data":
            _ = request.body
    except TooManyFilesSent:
        return (
            f"An upload can have {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files at most; "
            "join some of them, or split them into several corpora."
        )
    except RequestDataTooBig:
        return (
            f"Pasted text and other fields can be {wording.size(limits.PASTE_BYTES)} at most "
            "together; save the text as a file, and upload that."
        )
    except TooManyFieldsSent:
        return (
            f"A request can have {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields at most; "
            "put the words of a list into one field, with commas."
        )
    return None


def body_limits(get_response: Handler) -> Handler:
    """Refuse an oversized request before the CSRF check reads it to disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH") or ""
        size = int(length) if length.isdecimal() else 0
        message: str | None
        if size > _ANONYMOUS_BODY_BYTES and not request.user.is_authenticated:
            message = "You are signed out; sign in again in another tab, then send this again."
        else:
            try:
                message = _exceeded_limit(request, size)
            except UnreadablePostError:
                return _refusal(request, "Not done", "The upload broke off; send it again.", 400)
            except OSError as error:
                if trouble := storage.explain(error):
                    return _refusal(request, "Not done", trouble, 503)
                raise
        return _refusal(request, "Not accepted", message, 413) if message else get_response(request)

    return middleware
