"""The OpenID Connect provider that the operator has set up, and whom the portal admits from it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from embeddings.core.errors import InputError

# allauth can serve several providers, and knows ours by this name.
PROVIDER_ID = "university"
# The claims that say whether an address is verified. Microsoft Entra has only the second.
VERIFYING_CLAIMS = ("email_verified", "xms_edov")
_DOMAIN = r"[a-z0-9-]+(?:\.[a-z0-9-]+)*"
# The ID token is trusted because it comes straight from the provider, which takes TLS.
_ISSUER = r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d+)?(/[^\s?#]*)?"
# The issuer is stored with each identity, in a column of this width.
_ISSUER_LENGTH = 200
_GOOGLE = "https://accounts.google.com"


@dataclass(frozen=True)
class IdentityProvider:
    issuer: str
    client_id: str
    secret: str = field(default="", repr=False)
    # As in "Sign in with NAME".
    name: str = "your university"
    # "example.edu" is that domain alone, and "*.example.edu" is any beneath it.
    domains: tuple[str, ...] = ()
    # Whether an address counts as verified if the provider does not say.
    trusts_addresses: bool = False
    client_auth: str = "basic"

    def __post_init__(self) -> None:
        if not re.fullmatch(_ISSUER, self.issuer) or len(self.issuer) > _ISSUER_LENGTH:
            raise InputError(
                f"FIRTH_OIDC_ISSUER is “{self.issuer}”; set it to the provider's issuer, as in "
                "https://login.example.edu. Plain HTTP is allowed only on this machine."
            )
        if not self.client_id:
            raise InputError("Set FIRTH_OIDC_CLIENT_ID to the id that the provider gave Firth.")
        if self.client_auth not in ("basic", "post"):
            raise InputError(
                f"FIRTH_OIDC_CLIENT_AUTH is “{self.client_auth}”; set it to basic or post."
            )
        for domain in self.domains:
            if not re.fullmatch(rf"(\*\.)?{_DOMAIN}", domain):
                raise InputError(
                    f"FIRTH_OIDC_DOMAINS has “{domain}”; list domains with commas, as in "
                    "example.edu,*.example.edu."
                )

    @classmethod
    def configured(cls, env: Any) -> "IdentityProvider | None":
        """Read the provider from the environment, through django-environ."""

        def text(name: str) -> str:
            return env.str(f"FIRTH_OIDC_{name}", "").strip()

        if not (text("ISSUER") or text("CLIENT_ID") or text("DOMAINS")):
            return None
        listed = text("DOMAINS").lower()
        return cls(
            issuer=text("ISSUER").removesuffix("/.well-known/openid-configuration").rstrip("/"),
            client_id=text("CLIENT_ID"),
            # django-environ would take a secret that starts with "$" for another variable's name.
            secret=env.ENVIRON.get("FIRTH_OIDC_CLIENT_SECRET", "").strip(),
            name=text("NAME") or cls.name,
            domains=tuple(each.strip().lstrip("@") for each in listed.split(",") if listed),
            trusts_addresses=env.bool("FIRTH_OIDC_TRUST_EMAIL", False),
            client_auth=text("CLIENT_AUTH") or cls.client_auth,
        )

    @property
    def can_ask_again(self) -> bool:
        """Whether the provider can be made to check someone who has a session there. Google
        takes neither `prompt=login` nor `max_age`."""
        return self.issuer != _GOOGLE

    def seconds_since_check(self, claims: Mapping[str, Any]) -> float:
        """How long ago the provider had the visitor prove who they are, or infinity if it does not
        say. Both times are by the provider's clock, so it does not matter if ours differs."""
        if not self.can_ask_again:
            return 0
        checked, issued = claims.get("auth_time"), claims.get("iat")
        if isinstance(checked, int | float) and isinstance(issued, int | float):
            return max(issued - checked, 0)
        return math.inf

    def admit(self, claims: Mapping[str, Any]) -> None:
        """Refuse someone without a verified address in the portal's domains, if it lists any."""
        if not self.domains:
            return
        wanted = f"This portal admits addresses at {' or '.join(self.domains)}"
        address = claims.get("email")
        if not address or not isinstance(address, str):
            raise InputError(
                f"{wanted}, but {self.name} did not pass on yours. Allow that when it asks, or "
                "tell the portal's administrator."
            )
        if not self._is_in_domains(address):
            raise InputError(f"{wanted}, and yours is {address}. Sign in with another account.")
        # Anyone who once had an address can keep a private Google account under it. Only `hd`
        # says that the organization runs the account.
        if (self.issuer == _GOOGLE or "hd" in claims) and not self._runs(claims.get("hd"), address):
            raise InputError(
                f"{wanted}, but that organization does not run the account that you used. Sign in "
                "with the account that it gave you."
            )
        if not self._is_verified(claims):
            raise InputError(
                f"{wanted}, but {self.name} does not say that yours is verified. Verify it "
                "there, or tell the portal's administrator."
            )

    def _runs(self, organization: object, address: str) -> bool:
        """An organization is named by a domain, and may have its addresses beneath that one."""
        return isinstance(organization, str) and (
            self._is_in_domains(f"anyone@{organization}")
            or address.lower().endswith(f".{organization.lower()}")
        )

    def _is_verified(self, claims: Mapping[str, Any]) -> bool:
        said = [claims[name] for name in VERIFYING_CLAIMS if claims.get(name) is not None]
        if not said:
            return self.trusts_addresses
        # Some providers send these claims as strings.
        return all(str(each).lower() in ("true", "1") for each in said)

    def _is_in_domains(self, address: str) -> bool:
        # Without re.ASCII, signs such as the Kelvin sign would pass for the letters they resemble.
        parts = re.fullmatch(rf"[^@]+@({_DOMAIN})", address, re.ASCII | re.IGNORECASE)
        return parts is not None and any(
            parts[1].lower().endswith(each[1:]) if each[0] == "*" else parts[1].lower() == each
            for each in self.domains
        )
