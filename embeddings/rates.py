"""Rate limits, counted in the database so that they hold across processes and machines."""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.models import Tally

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400


class TooOften(InputError):
    pass


@dataclass(frozen=True)
class Rate:
    # The name in `limits` of how many are allowed in a period.
    limit: str
    seconds: int
    refusal: str

    def _key(self, who: tuple[object, ...]) -> str:
        # Hashed, since people type passwords where the name should go.
        return salted_hmac(self.limit, repr(who), algorithm="sha256").hexdigest()

    @transaction.atomic
    def spend(self, *who: object) -> None:
        now = timezone.now()
        fresh = {"count": 0, "ends": now + timedelta(seconds=self.seconds)}
        Tally.objects.filter(key=self._key(who), ends__lte=now).update(**fresh)
        tally, _ = Tally.objects.select_for_update().get_or_create(fresh, key=self._key(who))
        if tally.count >= getattr(limits, self.limit):
            wait = wording.duration((tally.ends - now).total_seconds())
            raise TooOften(f"{self.refusal}; try again in {wait}.")
        Tally.objects.filter(key=tally.key).update(count=F("count") + 1)

    def refund(self, *who: object) -> None:
        Tally.objects.filter(key=self._key(who), count__gt=0).update(count=F("count") - 1)


_WRONG = "There have been too many wrong passwords"
# A class shares one address, so the tight limit is on a name at an address.
SIGN_IN = Rate("WRONG_PASSWORDS", 15 * _MINUTE, _WRONG)
SIGN_IN_AS_NAME = Rate("WRONG_PASSWORDS_OF_A_NAME", _HOUR, _WRONG)
SIGN_IN_FROM_ADDRESS = Rate("WRONG_PASSWORDS_OF_AN_ADDRESS", 15 * _MINUTE, _WRONG)
SIGN_UP = Rate("SIGN_UPS_OF_AN_ADDRESS", _HOUR, "Too many accounts were made from this network")
RESET_FROM_ADDRESS = Rate("RESETS_OF_AN_ADDRESS", _HOUR, "Too many mails were asked for")
RESET_TO_MAILBOX = Rate("RESETS_OF_A_MAILBOX", _HOUR, "Too many mails were asked for")
LINK_JOBS = Rate(
    "LINK_ANALYSES_PER_DAY",
    _DAY,
    "This link has started all its computations for today. Those already made still open",
)
LINK_QUERIES = Rate("LINK_QUERIES_PER_MINUTE", _MINUTE, "This link is being asked too much at once")


def address_of(request: HttpRequest) -> str:
    """Only the entries that our own proxies added to X-Forwarded-For are believed."""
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
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return text
