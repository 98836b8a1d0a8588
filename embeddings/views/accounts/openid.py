"""The exchange with the identity provider, which django-allauth carries out.

allauth's own pages and its rules for accounts are not used: its adapter hands each outcome back to
`university`. This module is imported at the first sign-in, because it loads libraries for HTTP and
cryptography that most processes never need.
"""

import logging
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn
from urllib.parse import quote_plus

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import DisallowedRedirect, ImproperlyConfigured
from django.http import HttpRequest

from embeddings.accounts.identity_provider import PROVIDER_ID, VERIFYING_CLAIMS, IdentityProvider

log = logging.getLogger(__name__)

_TELL = "If it happens again, tell the portal's administrator, who will find the cause in its log."


class ExchangeFailed(Exception):
    def __init__(self, reason: str, status: int) -> None:
        super().__init__(reason)
        self.status = status


class _Answered(Exception):
    """Carries the provider's answer out of allauth's view, before that signs anyone in."""

    def __init__(self, login: Any) -> None:
        self.login = login


def _provider() -> IdentityProvider:
    assert settings.OIDC
    return settings.OIDC


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_provider(self, request: HttpRequest, provider: str, client_id: Any = None) -> Any:
        configured = _provider()
        # A client without a secret has only its id to send, and that goes in the body.
        method = configured.client_auth if configured.secret else "post"
        app = SocialApp(
            provider=OpenIDConnectProvider.id,
            provider_id=PROVIDER_ID,
            client_id=configured.client_id,
            secret=configured.secret,
            settings={
                "server_url": configured.issuer,
                "oauth_pkce_enabled": True,
                "token_auth_method": f"client_secret_{method}",
            },
        )
        return OpenIDConnectProvider(request, app)

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        raise _Answered(sociallogin)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **more: Any
    ) -> NoReturn:
        name, code = _provider().name, request.GET.get("error", "")
        if exception:
            raise _explained(exception)
        if code == "access_denied":
            raise ExchangeFailed(
                f"The sign-in was cancelled, or {name} does not allow you to use this portal.", 403
            )
        if "state" not in more["extra_context"]:
            raise ExchangeFailed(
                "This sign-in was used already, took over ten minutes, or began in another "
                "browser. Start again, with cookies allowed.",
                400,
            )
        description = request.GET.get("error_description")
        log.warning("The provider refused a sign-in: %.80r %.300r", code, description)
        # Anyone can write this address, so the page repeats no more of it than a code.
        named = f" ({code})" if re.fullmatch(r"[a-z_]{1,40}", code) else ""
        raise ExchangeFailed(f"The sign-in at {name} ended with an error{named}. {_TELL}", 502)


class _TokenExchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_client(self, request: HttpRequest, app: Any) -> Any:
        client = super().get_client(request, app)
        if client.basic_auth:
            # RFC 6749, 2.3.1 has both form-encoded in the header, and allauth sends them raw.
            client.consumer_key = quote_plus(client.consumer_key)
            client.consumer_secret = quote_plus(client.consumer_secret)
        return client


def _explained(error: Exception) -> ExchangeFailed:
    cause = f", because of {error.__cause__!r}" if error.__cause__ else ""
    log.warning("Sign-in through %s failed: %.500r%s", _provider().issuer, error, cause)
    # The errors of `requests` are OSErrors. Those for a body that is not JSON are also ValueErrors.
    if isinstance(error, OSError) and not isinstance(error, ValueError):
        return ExchangeFailed(
            f"Firth got no answer from {_provider().name}. Try again in a few minutes. {_TELL}", 503
        )
    return ExchangeFailed(
        f"Firth could not accept the answer from {_provider().name}. {_TELL}", 502
    )


@contextmanager
def _explaining() -> Iterator[None]:
    """allauth lets these through if the provider is down, or its answers are malformed."""
    try:
        yield
    except (
        OSError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        DisallowedRedirect,
        ImproperlyConfigured,
    ) as error:
        raise _explained(error) from error


def begin(request: HttpRequest, errand: dict[str, Any], afresh: bool) -> str:
    """Keep the errand in the session, and return the address at which the visitor signs in. With
    `afresh`, the provider is asked not to rely on a session that it has with this browser."""
    nonce = secrets.token_urlsafe(24)
    asked = {"nonce": nonce}
    if afresh and _provider().can_ask_again:
        # `max_age` obliges the provider to say, in `auth_time`, when it checked the visitor.
        asked |= {"prompt": "login", "max_age": "0"}
    elif afresh:
        asked |= {"prompt": "select_account"}
    with _explaining():
        provider = Adapter(request).get_provider(request, PROVIDER_ID)
        return provider.redirect(request, "login", data=[nonce, errand], auth_params=asked).url


def finish(request: HttpRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the errand that `begin` kept, and the provider's claims about the visitor."""
    with _explaining():
        try:
            OAuth2CallbackView.adapter_view(_TokenExchange(request, PROVIDER_ID))(request)
        except _Answered as answer:
            nonce, errand = answer.login.state["data"]
            return errand, _checked_claims(nonce, **answer.login.account.extra_data)
        raise ValueError("allauth's callback ended without an answer or an error.")


def _checked_claims(nonce: str, id_token: dict[str, Any], userinfo: dict[str, Any]) -> Any:
    """allauth has checked the ID token's issuer, audience and expiry. OpenID Connect asks for these
    two checks as well."""
    if id_token.get("nonce") != nonce:
        raise ValueError("The ID token is for another sign-in.")
    if userinfo["sub"] != id_token["sub"]:
        raise ValueError("The ID token and the user info are about different people.")
    claims = id_token | userinfo
    if "email" in id_token and claims["email"] != id_token["email"]:
        # What the token says about its own address does not hold for the other one.
        claims |= {name: userinfo.get(name) for name in VERIFYING_CLAIMS}
    return claims | {name: id_token.get(name) for name in ("auth_time", "iat")}
