"""What every way into the portal shares: who may sign up, and where they go afterwards."""

from django import forms
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme

from embeddings.accounts import access


class PasswordlessForm(forms.ModelForm):  # type: ignore[type-arg]
    """Makes an account that has a name and no password."""

    username = UsernameField(max_length=150, help_text="Other members will see this name.")

    class Meta:
        model, fields = User, ("username",)

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exists():
            raise forms.ValidationError("Someone has that name already; choose another.")
        return name

    def save(self, commit: bool = True) -> User:
        self.instance.set_unusable_password()
        return super().save(commit)


def destination(request: HttpRequest) -> str:
    """The request's `next`, if it is on this portal. Django drops one of over 2,048 characters,
    which a view with word lists exceeds. A query cannot change the host, so we check the address
    without it."""
    wanted = request.POST.get("next", request.GET.get("next", ""))
    is_here = url_has_allowed_host_and_scheme(
        wanted.partition("?")[0], {request.get_host()}, request.is_secure()
    )
    return wanted if is_here else ""


def go_on_to(address: str) -> HttpResponse:
    # Django's own redirect refuses over 16,384 characters. The limits on the size of a request keep
    # ours far below what a browser takes.
    response = redirect("home")
    if address:
        response["Location"] = iri_to_uri(address)
    return response


def _needs_invitation(token: str) -> bool:
    # An invitation is checked on an open portal too, so that withdrawing it always ends it.
    if token:
        return not access.admits_newcomers(token)
    return settings.SIGN_UP != "open"


def may_sign_up(token: str) -> bool:
    return not _needs_invitation(token) or access.invitations(token).exists()


@transaction.atomic
def enrol(user: User, token: str) -> bool:
    """Save a new account and take its place in the invitation, unless the last place has gone."""
    if not access.invitations(token).update(places=F("places") - 1) and _needs_invitation(token):
        return False
    user.save()
    return True


def no_entry(request: HttpRequest, token: str, advice: str = "") -> HttpResponse:
    reason = (
        "Sign-up is closed on this portal; ask its administrator for an account."
        if settings.SIGN_UP == "closed"
        else "This invitation has expired, is used up or was withdrawn; ask for a new one."
        if token
        else "This portal takes new members by invitation; ask your teacher or its administrator."
    )
    context = {"title": "No sign-up", "reason": f"{reason} {advice}".strip()}
    return render(request, "error.html", context, status=403)


def takes_newcomers_by_password() -> bool:
    """Only the provider can show that someone belongs to the portal's domains."""
    return settings.PASSWORDS and not (settings.OIDC and settings.OIDC.domains)


def ways_in(request: HttpRequest) -> dict[str, object]:
    """Tells templates the provider's name, if there is one, and whether passwords are on."""
    provider = settings.OIDC.name if settings.OIDC else ""
    return {"ways_in": {"provider": provider, "passwords": settings.PASSWORDS}}
