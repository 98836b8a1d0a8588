"""django-oauth-toolkit as a provider, which requires PKCE and a registered callback.

Anyone can sign in under any name. The routes under /tests/ let a test set it up and spoil its
answers. It prints its port once it listens.
"""

import json
import sys

import django
import jwt
from django.conf import settings
from jwcrypto.jwk import JWK

KEY = JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None).decode()
settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["*"],
    ROOT_URLCONF=__name__,
    LOGIN_URL="/login/",
    STATIC_URL="/static/",
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"],
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    MIDDLEWARE=[
        f"{__name__}.spoiling",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": f"{sys.argv[1]}/provider.sqlite3",
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
        }
    },
    MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "oauth2_provider"]),
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": KEY,
        "PKCE_REQUIRED": True,
        "SCOPES": {"openid": "Who you are", "profile": "Your name", "email": "Your address"},
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
    },
)
django.setup()

from django.contrib import auth  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.servers import basehttp  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse  # noqa: E402
from django.urls import include, path  # noqa: E402
from oauth2_provider.models import Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402

people, faults = {}, {}


class Validator(OAuth2Validator):
    oidc_claim_scope = OAuth2Validator.oidc_claim_scope | {"xms_edov": "email"}

    def get_additional_claims(self, request):
        return people.get(request.user.username, {}) | {"sub": request.user.username}


def spoiling(get_response):
    def middleware(request):
        response, fault = get_response(request), faults.get(request.path.rstrip("/"))
        if fault is None:
            return response
        if "body" in fault:
            return HttpResponse(fault["body"], status=fault.get("status", 200))
        answer = json.loads(response.content)
        if "claims" in fault:
            claims = jwt.decode(answer["id_token"], options={"verify_signature": False})
            head = jwt.get_unverified_header(answer["id_token"])
            answer["id_token"] = jwt.encode(claims | fault["claims"], KEY, "RS256", head)
        return JsonResponse(answer | fault.get("fields", {}))

    return middleware


def login(request):
    if request.method == "GET":
        return HttpResponse('<form method="post"><input name="name"><button>Log in</button></form>')
    person, _ = auth.get_user_model().objects.get_or_create(username=request.POST["name"])
    auth.login(request, person)
    return HttpResponseRedirect(request.GET.get("next", "/login/"))


def set_up(request, what):
    values = json.loads(request.body)
    if what == "client":
        kind = {"client_type": "confidential", "authorization_grant_type": "authorization-code"}
        Application.objects.create(name="Firth", algorithm="RS256", **kind, **values)
    elif what == "person":
        people[values["sub"]] = values
    else:
        faults.clear()
        faults.update(values)
    return HttpResponse()


urlpatterns = [
    path("login/", login),
    path("tests/<what>", set_up),
    path("", include("oauth2_provider.urls")),
]

if __name__ == "__main__":
    call_command("migrate", run_syncdb=True, verbosity=0)
    basehttp.run(
        "127.0.0.1",
        0,
        get_wsgi_application(),
        threading=True,
        on_bind=lambda port: print(port, flush=True),
    )
