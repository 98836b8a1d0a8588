"""Signing in through the identity provider, and linking an account to it."""

import logging
import re
import time
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from embeddings.accounts import identities, rates
from embeddings.accounts.identities import Identity
from embeddings.accounts.identity_provider import PROVIDER_ID, IdentityProvider
from embeddings.core.errors import InputError
from embeddings.services.uploads import printable
from embeddings.views.accounts import confirming, entering
from embeddings.views.common.requests import address_of, member

log = logging.getLogger(__name__)

# Each start costs a session and a request to the provider, so it counts like a wrong password until
# the visitor comes back signed in.
_UNFINISHED = rates.Rate(
    rates.SIGN_IN_FROM_ADDRESS.limit,
    rates.SIGN_IN_FROM_ADDRESS.seconds,
    "Too many sign-ins from this network were left unfinished",
)
# The session's key for someone whom the provider has vouched for, and who has no account yet.
_NEWCOMER = "newcomer"


def _provider() -> IdentityProvider:
    if settings.OIDC is None:
        raise Http404
    return settings.OIDC


def _failure(request: HttpRequest, reason: object, status: int, retry: str = "") -> HttpResponse:
    context = {"reason": str(reason), "retry": retry}
    return render(request, "accounts/not_signed_in.html", context, status=status)


def _leave_for_provider(request: HttpRequest, purpose: str, **errand: Any) -> HttpResponse:
    _provider()
    from embeddings.views.accounts import openid

    _UNFINISHED.spend("provider", address_of(request))
    errand |= {"purpose": purpose, "member": request.user.id}
    # On a shared computer, the provider may still have someone else's session.
    afresh = purpose != "sign in" or "again" in request.GET
    try:
        address = openid.begin(request, errand, afresh)
    except openid.ExchangeFailed as error:
        return _failure(request, error, error.status, _retry(errand))
    # Browsers hold a form's redirects to our `form-action`, including the provider's own redirects
    # to hosts that we cannot know. A page that moves on by itself is not held to it.
    response = render(request, "accounts/leaving.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


def _retry(errand: dict[str, Any]) -> str:
    """The page to start again from. `again` lets the visitor choose another account there."""
    if errand["purpose"] != "sign in":
        return reverse("account")
    query = {"again": "yes"} | ({"next": errand["next"]} if errand["next"] else {})
    if errand["invitation"]:
        return reverse("join", args=[errand["invitation"]], query=query)
    return reverse("sign-in", query=query)


def begin_sign_in(request: HttpRequest, invitation: str = "") -> HttpResponse:
    destination = entering.destination(request)
    if destination.startswith("#"):
        # The form was shown at the address of the view that the visitor asked for.
        destination = request.get_full_path() + destination.rstrip("#")
    return _leave_for_provider(request, "sign in", next=destination, invitation=invitation)


@require_POST
@sensitive_post_parameters()
def link(request: HttpRequest) -> HttpResponse:
    if problem := confirming.problem(request):
        messages.error(request, f"{problem} Nothing was linked.")
        return redirect("account")
    return _leave_for_provider(request, "link")


@require_POST
@sensitive_post_parameters()
def unlink(request: HttpRequest) -> HttpResponse:
    user, name = member(request), _provider().name
    if not identities.uses_password(user):
        messages.error(request, f"You have no way in but {name}, so your account stays linked.")
    elif problem := confirming.problem(request):
        messages.error(request, f"{problem} Your account stays linked.")
    else:
        identities.links().filter(user=user).delete()
        messages.success(
            request, "Your account is unlinked. Sign in with your password from now on."
        )
    return redirect("account")


@require_POST
def confirm(request: HttpRequest) -> HttpResponse:
    return _leave_for_provider(request, "confirm", next=entering.destination(request))


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    provider = _provider()
    from embeddings.views.accounts import openid

    try:
        errand, claims = openid.finish(request)
    except openid.ExchangeFailed as error:
        return _failure(request, error, error.status)
    _UNFINISHED.refund("provider", address_of(request))
    identity = Identity(str(claims["sub"]), printable(str(claims.get("email") or ""))[:254])
    # The provider may have let the visitor through on a session from long ago.
    errand["checked_at"] = max(time.time() - provider.seconds_since_check(claims), 0)
    try:
        provider.admit(claims)
        if errand["purpose"] == "sign in":
            return _sign_in(request, identity, errand, claims)
        if errand["member"] != request.user.id:
            raise InputError("You were signed out meanwhile, so nothing has changed.")
        _require_recent_check(errand["checked_at"])
        if errand["purpose"] == "link":
            return _link(request, identity)
        return _confirm(request, identity, errand)
    except InputError as error:
        return _failure(request, error, 403, _retry(errand))


def _require_recent_check(checked_at: float) -> None:
    if time.time() - checked_at < confirming.RECENT_SECONDS:
        return
    log.warning("The provider was sent max_age=0, but its ID token has no recent auth_time.")
    raise InputError(
        f"{_provider().name} does not say that it checked just now who you are, so nothing has "
        "changed. Sign out there and try again. If that does not help, ask the portal's "
        "administrator for a link that signs you in."
    )


def _link(request: HttpRequest, identity: Identity) -> HttpResponse:
    identities.link(member(request), identity)
    messages.success(request, f"You can now sign in with {_provider().name}.")
    return redirect("account")


def _confirm(request: HttpRequest, identity: Identity, errand: dict[str, Any]) -> HttpResponse:
    if identities.account_of(identity) != member(request):
        raise InputError("That sign-in is not the one that your account is linked to.")
    confirming.note_confirmed(request, errand["checked_at"])
    return entering.go_on_to(errand["next"] or reverse("account"))


def _enter(request: HttpRequest, user: User, errand: dict[str, Any]) -> HttpResponse:
    request.session.pop(_NEWCOMER, None)
    auth.login(request, user)
    confirming.note_confirmed(request, errand["checked_at"])
    return entering.go_on_to(errand["next"])


def _sign_in(
    request: HttpRequest, identity: Identity, errand: dict[str, Any], claims: dict[str, Any]
) -> HttpResponse:
    if user := identities.account_of(identity):
        if not user.is_active:
            raise InputError("Your account on this portal is deactivated; ask its administrator.")
        return _enter(request, user, errand)
    if not entering.may_sign_up(errand["invitation"]):
        return entering.no_entry(request, errand["invitation"], _advice_to_link())
    # Whoever holds this session can now make the account, so it must not be one known beforehand.
    request.session.cycle_key()
    request.session[_NEWCOMER] = errand | {
        "identity": asdict(identity),
        "name": _free_name(str(claims.get("preferred_username") or identity.address)),
        "until": time.time() + confirming.RECENT_SECONDS,
    }
    return redirect("new-member")


def _advice_to_link() -> str:
    how = (
        "sign in with its password"
        if settings.PASSWORDS
        else "ask the administrator for a link that signs you in"
    )
    return f"If you have an account here already, {how}, and link it on your account page."


def _free_name(wanted: str) -> str:
    stem = re.sub(r"[^\w.+-]", "", wanted.partition("@")[0])[:40] or "member"
    names = User.objects.filter(username__istartswith=stem).values_list("username", flat=True)
    taken = {name.casefold() for name in names}
    candidates = [stem, *(f"{stem}{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in candidates if name.casefold() not in taken)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def new_member(request: HttpRequest) -> HttpResponse:
    """Asks before making an account, so that a member who has one does not end up with two."""
    _provider()
    newcomer = request.session.get(_NEWCOMER)
    if not newcomer and request.user.is_authenticated:
        return redirect("home")
    if not newcomer or newcomer["until"] < time.time():
        retry = _retry(newcomer) if newcomer else ""
        return _failure(request, "That sign-in has run out; start again.", 403, retry)
    identity = Identity(**newcomer["identity"])
    form = entering.PasswordlessForm(request.POST or None, initial={"username": newcomer["name"]})
    if not form.is_valid():
        context = {"form": form, "identity": identity, "advice": _advice_to_link()}
        return render(request, "accounts/new_member.html", context | {"retry": _retry(newcomer)})
    rates.SIGN_UP.spend(address_of(request))
    user = form.save(commit=False)
    with transaction.atomic():
        if not entering.enrol(user, newcomer["invitation"]):
            return entering.no_entry(request, newcomer["invitation"])
        identities.link(user, identity)
    return _enter(request, user, newcomer)


urls = [
    # allauth finds the callback's address by this name and argument.
    path("callback/", callback, {"provider_id": PROVIDER_ID}, name="openid_connect_callback"),
    path("new-member/", new_member, name="new-member"),
    path("link/", link, name="link-identity"),
    path("unlink/", unlink, name="unlink-identity"),
    path("confirm/", confirm, name="confirm-identity"),
]
