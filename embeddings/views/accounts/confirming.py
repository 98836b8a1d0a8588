"""Asks a member to prove who they are before a step that someone who found their session must not
take: with their password if they use one, and otherwise by a recent sign-in at the provider."""

import time

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest

from embeddings.accounts import identities, rates
from embeddings.views.common.requests import address_of, member

RECENT_SECONDS = 600
_CONFIRMED_AT = "confirmed_at"


def check_password(request: HttpRequest, name: str, password: str) -> User | None:
    """Check a password under the rate limits. An attempt is counted before the check and refunded
    on success, so that parallel attempts cannot exceed the limits."""
    if not settings.PASSWORDS:
        return None
    address = address_of(request)
    counted = {
        rates.SIGN_IN: (name.casefold(), address),
        rates.SIGN_IN_AS_NAME: (name.casefold(),),
        rates.SIGN_IN_FROM_ADDRESS: (address,),
    }
    for rate, who in counted.items():
        rate.spend(*who)
    if user := auth.authenticate(request, username=name, password=password):
        for rate, who in counted.items():
            rate.refund(*who)
    return user


def note_confirmed(request: HttpRequest, at: float | None = None) -> None:
    """Note when the member proved who they are, which is now unless `at` says otherwise."""
    request.session[_CONFIRMED_AT] = time.time() if at is None else at


def way(request: HttpRequest) -> str:
    """How the member must confirm: "password", "provider", or blank if they need not or cannot."""
    user = member(request)
    if time.time() - request.session.get(_CONFIRMED_AT, 0) < RECENT_SECONDS:
        return ""
    if identities.uses_password(user):
        return "password"
    return "provider" if identities.linked_to(user) else ""


def problem(request: HttpRequest) -> str:
    """Why the form that was sent does not confirm the member. Blank if it does."""
    needed, password = way(request), request.POST.get("password")
    if needed == "provider":
        assert settings.OIDC
        return f"First confirm with {settings.OIDC.name} that it is you."
    if needed or password:
        is_right = check_password(request, member(request).username, password or "")
        return "" if is_right else "That is not your password."
    return ""
