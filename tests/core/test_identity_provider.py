"""The provider's settings, and the addresses that it admits."""

import environ
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.accounts.identity_provider import IdentityProvider
from embeddings.core.errors import InputError


def configured(**variables):
    env = environ.Env()
    given = {"ISSUER": "https://login.kth.example", "CLIENT_ID": "firth"} | variables
    env.ENVIRON = {f"FIRTH_OIDC_{name}": value for name, value in given.items()}
    return IdentityProvider.configured(env)


def admits(provider, email, **claims):
    try:
        provider.admit({"email": email, **claims})
    except InputError:
        return False
    return True


def test_the_settings_are_read_as_operators_write_them():
    assert configured(ISSUER="", CLIENT_ID="") is None
    provider = configured(
        ISSUER="https://login.example/realm/.well-known/openid-configuration",
        DOMAINS="@KTH.example, *.kth.example",
        CLIENT_SECRET="$ecret",
    )
    assert provider.issuer == "https://login.example/realm"
    assert provider.domains == ("kth.example", "*.kth.example")
    assert provider.secret == "$ecret"
    assert "ecret" not in repr(provider)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", ""),
        ("ISSUER", "login.example"),
        ("ISSUER", "http://login.example"),
        ("ISSUER", "http://localhost.example"),
        ("ISSUER", "https://[login"),
        ("CLIENT_ID", ""),
        ("CLIENT_AUTH", "jwt"),
        ("DOMAINS", ","),
        ("DOMAINS", "*"),
        ("DOMAINS", "*kth.example"),
        ("DOMAINS", "a.example b.example"),
    ],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"FIRTH_OIDC_{name}"):
        configured(**{name: value})


@pytest.mark.parametrize(
    ("address", "exactly", "beneath"),
    [
        ("ada@kth.example", True, False),
        ("Ada@KTH.Example", True, False),
        ("ada@cs.kth.example", False, True),
        ("ada@notkth.example", False, False),
        ("ada@kth.example.org", False, False),
        ("ada@kth-example", False, False),
        ("ada@.kth.example", False, False),
        ("ada@kth.example\n", False, False),
        ("ada@\N{KELVIN SIGN}th.example", False, False),
        ("ada@kth.example@else.example", False, False),
        ("ada@else.example@kth.example", False, False),
        ("kth.example", False, False),
        (["ada@kth.example"], False, False),
        (None, False, False),
    ],
)
def test_only_the_listed_domains_are_admitted(address, exactly, beneath):
    assert admits(configured(DOMAINS="kth.example"), address, email_verified=True) == exactly
    assert admits(configured(DOMAINS="*.kth.example"), address, email_verified=True) == beneath
    assert admits(configured(), address)


@settings(derandomize=True, deadline=None)
@given(st.text("a.@-K\n", max_size=5), st.text("a.@-\n", max_size=2))
def test_nothing_around_a_domain_passes_for_it(before, after):
    address = f"{before}kth.example{after}"
    name, _, domain = address.partition("@")
    expected = bool(name) and domain == "kth.example"
    assert admits(configured(DOMAINS="kth.example"), address, email_verified=True) == expected


@pytest.mark.parametrize(
    ("verified", "strictly", "trusting"),
    [(True, True, True), ("true", True, True), (None, False, True)]
    + [(no, False, False) for no in (False, "false", "")],
)
def test_an_address_must_be_verified(verified, strictly, trusting):
    for trust, expected in (("off", strictly), ("on", trusting)):
        provider = configured(DOMAINS="kth.example", TRUST_EMAIL=trust)
        assert admits(provider, "ada@kth.example", email_verified=verified) == expected
        assert admits(provider, "ada@kth.example", xms_edov=verified) == expected


@pytest.mark.parametrize(
    ("address", "organization", "expected"),
    [
        ("ada@kth.example", {"hd": "kth.example"}, True),
        ("ada@cs.uu.example", {"hd": "uu.example"}, True),
        ("ada@kth.example", {}, False),
        ("ada@kth.example", {"hd": "else.example"}, False),
        ("ada@else.example", {"hd": "kth.example"}, False),
    ],
)
def test_google_must_say_that_the_organization_runs_the_account(address, organization, expected):
    google = configured(ISSUER="https://accounts.google.com/", DOMAINS="kth.example,cs.uu.example")
    assert admits(google, address, email_verified=True, **organization) == expected


def test_the_age_of_a_check_is_by_the_providers_clock():
    assert configured().seconds_since_check({"iat": 1000, "auth_time": 940}) == 60
    assert configured(ISSUER="https://accounts.google.com").seconds_since_check({"iat": 1000}) == 0
