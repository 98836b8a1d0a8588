"""Reads from a request the values that services take: the member, their address and their files."""

import ipaddress
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest

from embeddings.accounts.limits import PASTE_BYTES, UPLOAD_BYTES
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.limits import UPLOAD_FILES
from embeddings.services.uploads import printable

Row = TypeVar("Row", bound=Model)

# The upload forms check these in the browser, before anything is sent.
UPLOAD_LIMITS = {
    "UPLOAD_BYTES": UPLOAD_BYTES,
    "UPLOAD_FILES": UPLOAD_FILES,
    "PASTE_BYTES": PASTE_BYTES,
}


def member(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def chosen(rows: QuerySet[Row], id: str | None) -> Row | None:
    """The row that a form's choice names, or None if it is not among them."""
    try:
        return rows.filter(pk=UUID(id or "")).first()
    except ValueError:
        return None


def address_of(request: HttpRequest) -> str:
    """The client's IP address. We trust only the entries of X-Forwarded-For that our own proxies
    added, since the client can write the others."""
    hops = [
        *request.headers.get("X-Forwarded-For", "").split(","),
        request.META.get("REMOTE_ADDR", ""),
    ]
    text = hops[max(0, len(hops) - 1 - settings.PROXIES)].strip() or hops[-1]
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return text
    if isinstance(address, ipaddress.IPv6Address):
        # An IPv6 subscriber gets a whole /64 network, so we count that as one address.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return text


def files(request: HttpRequest) -> list[Source]:
    """Django drops the folders from a file's name, so they may come in the field `paths`, which has
    a line for each file."""
    received: list[Any] = request.FILES.getlist("files")
    paths = request.POST.get("paths", "").splitlines() or [file.name for file in received]
    if len(paths) != len(received):
        raise InputError("There must be one path for each file; choose the folder again.", "paths")
    return [
        Source(_relative(path) or printable(file.name), file.path)
        for path, file in zip(paths, received, strict=True)
    ]


def _relative(path: str) -> str:
    parts = map(printable, path.replace("\\", "/").split("/"))
    return "/".join(part for part in parts if part not in ("", ".", ".."))[-300:]


def text_and_name(request: HttpRequest) -> dict[str, str]:
    """The two optional fields that may come with uploaded files."""
    return {field: request.POST.get(field, "") for field in ("text", "name")}
