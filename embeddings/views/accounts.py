from django.contrib import auth, messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from embeddings import access

_PASSWORD_HELP = "At least 8 characters, and not a common one."

sign_in = views.LoginView.as_view(template_name="accounts/sign_in.html")
sign_out = login_not_required(views.LogoutView.as_view())


@login_not_required
@sensitive_post_parameters()
def sign_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    form.fields["username"].help_text = "Letters, digits and @ . + - _"
    form.fields["password1"].help_text, form.fields["password2"].help_text = _PASSWORD_HELP, ""
    if form.is_valid():
        auth.login(request, form.save())
        return redirect("home")
    return render(request, "accounts/sign_up.html", {"form": form})


@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(access.user(request), request.POST or None)
    form.fields["new_password1"].help_text, form.fields["new_password2"].help_text = (
        _PASSWORD_HELP,
        "",
    )
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form})
