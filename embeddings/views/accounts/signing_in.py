"""Getting in: signing up, signing in, and passwords."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    PasswordResetForm,
    SetPasswordForm,
    UserCreationForm,
)
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from embeddings.accounts import access, one_time_links, rates
from embeddings.core import wording
from embeddings.models import ApiKey
from embeddings.views.accounts import confirming, entering, university
from embeddings.views.accounts.confirming import check_password
from embeddings.views.common.requests import address_of, member

_PASSWORD_HELP = "At least 8 characters, and not a common one."


def _unless_passwords_are_off(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> Any:
        refuse_if_passwords_are_off()
        return view(request, **arguments)

    return wrapper


def refuse_if_passwords_are_off() -> None:
    if not settings.PASSWORDS:
        assert settings.OIDC
        raise PermissionDenied(
            f"This portal uses no passwords; members sign in with {settings.OIDC.name}."
        )


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if not self.errors:
            assert self.request
            self.user_cache = check_password(
                self.request, self.cleaned_data["username"], self.cleaned_data["password"]
            )
            if self.user_cache is None:
                raise self.get_invalid_login_error()
        return self.cleaned_data


class SignIn(views.LoginView):
    template_name, form_class = "accounts/sign_in.html", SignInForm

    def get_redirect_url(self, request: HttpRequest | None = None) -> str:
        return entering.destination(self.request)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "provider" in request.POST:
            return university.begin_sign_in(request)
        refuse_if_passwords_are_off()
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        auth.login(self.request, form.get_user())
        return entering.go_on_to(self.get_redirect_url())


sign_in = SignIn.as_view()
sign_out = login_not_required(views.LogoutView.as_view())


def email_field() -> forms.EmailField:
    return forms.EmailField(
        label="Email",
        required=False,
        max_length=254,
        help_text="Optional. It is used only to reset your password.",
    )


@login_not_required
@sensitive_post_parameters()
def sign_up(request: HttpRequest, token: str = "") -> HttpResponse:
    destination = entering.destination(request)
    if request.user.is_authenticated:
        return entering.go_on_to(destination)
    if not entering.may_sign_up(token):
        return entering.no_entry(request, token)
    if "provider" in request.POST:
        return university.begin_sign_in(request, invitation=token)
    by_password = entering.takes_newcomers_by_password()
    if request.method == "POST" and not by_password:
        refuse_if_passwords_are_off()
        assert settings.OIDC
        raise PermissionDenied(
            f"This portal admits addresses at {' or '.join(settings.OIDC.domains)}; sign up with "
            f"{settings.OIDC.name}, or ask the portal's administrator for an account."
        )
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    form.fields["username"].help_text = "Letters, digits and @ . + - _"
    form.fields["password1"].help_text, form.fields["password2"].help_text = _PASSWORD_HELP, ""
    if settings.SENDS_MAIL:
        form.fields["email"] = email_field()
    if not form.is_valid():
        invitation = access.invitations(token).first()
        context = {"form": form, "invitation": invitation, "next": destination}
        return render(
            request, "accounts/sign_up.html", context | {"provider_only": not by_password}
        )
    rates.SIGN_UP.spend(address_of(request))
    # Hashing the password is slow, so we do it before the transaction begins.
    user = form.save(commit=False)
    user.email = form.cleaned_data.get("email", "")
    if not entering.enrol(user, token):
        return entering.no_entry(request, token)
    auth.login(request, user)
    return entering.go_on_to(destination)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_once(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link only shows a button, so that a mail scanner does not use it up."""
    if (user := one_time_links.holder_of(token)) is None:
        raise PermissionDenied(
            "This link was used already, or is over a day old; ask the administrator for another."
        )
    if request.method != "POST":
        return render(request, "accounts/sign_in_once.html", {"holder": user})
    auth.login(request, user)
    confirming.note_confirmed(request)
    return redirect("account")


def _offer_to_revoke_keys(form: forms.Form, user: User) -> None:
    if keys := access.own(user, ApiKey).count():
        form.fields["revoke_keys"] = forms.BooleanField(
            required=False,
            label=f"Also revoke my {wording.counted(keys, 'API key')}",
            help_text="A key works without the password. Tick this if someone else may have "
            "used your account.",
        )


def _confirm_new_password(request: HttpRequest, form: forms.Form, user: User) -> None:
    keys, outcome = access.own(user, ApiKey), "Your password is changed."
    if form.cleaned_data.get("revoke_keys"):
        keys.delete()
        outcome = "Your password is changed, and your API keys are revoked."
    elif keys.exists():
        outcome += " Your API keys still work."
    messages.success(request, outcome)


@_unless_passwords_are_off
@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    """This also sets the first password of an account that has none."""
    user, way = member(request), confirming.way(request)
    if way == "provider":
        return render(request, "accounts/password.html", {"confirm_by": way})
    form = (PasswordChangeForm if way else SetPasswordForm)(user, request.POST or None)
    form.fields["new_password1"].help_text = _PASSWORD_HELP
    form.fields["new_password2"].help_text = ""
    _offer_to_revoke_keys(form, user)
    if form.is_bound:
        rates.SIGN_IN.spend(*(who := (user.username.casefold(), address_of(request))))
        if "old_password" not in form.errors:
            rates.SIGN_IN.refund(*who)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        _confirm_new_password(request, form, user)
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


@login_not_required
@_unless_passwords_are_off
def ask_for_reset(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        raise Http404
    form = PasswordResetForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/ask_for_reset.html", {"form": form})
    rates.RESET_FROM_ADDRESS.spend(address_of(request))
    rates.RESET_TO_MAILBOX.spend(form.cleaned_data["email"].casefold())
    form.save(
        request=request,
        use_https=request.is_secure(),
        subject_template_name="accounts/reset_subject.txt",
        email_template_name="accounts/reset_mail.txt",
    )
    messages.success(request, "If an account has that address, a link is on its way to it.")
    return redirect("sign-in")


class _ResetPassword(views.PasswordResetConfirmView):
    template_name, success_url = "accounts/reset.html", reverse_lazy("home")
    post_reset_login = True

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["new_password1"].help_text = _PASSWORD_HELP
        form.fields["new_password2"].help_text = ""
        _offer_to_revoke_keys(form, form.user)
        return form

    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        response = super().form_valid(form)
        _confirm_new_password(self.request, form, form.user)
        return response


reset_password = _unless_passwords_are_off(_ResetPassword.as_view())
