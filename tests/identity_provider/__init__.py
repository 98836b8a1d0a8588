"""A real OpenID Connect provider on this machine, in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import requests

# It has the signs that change when they are form-encoded.
SECRET = "the secret+of%41every:client"


class Provider:
    def __init__(self, port):
        # The portal is at 127.0.0.1, so this name makes the provider another site to a browser.
        self.url = f"http://localhost:{port}"

    def _tell(self, what, **values):
        requests.post(f"{self.url}/tests/{what}", json=values).raise_for_status()

    def register(self, portal_url, client_id):
        callback = f"{portal_url}/oidc/callback/"
        self._tell("client", client_id=client_id, client_secret=SECRET, redirect_uris=callback)

    def set_person(self, subject, **claims):
        self._tell("person", sub=subject, **claims)

    def misbehave(self, path="", **fault):
        """From now on, the answer at `path` has these `fields`, or an ID token with these `claims`,
        or this `body` and `status`. With no path, the provider behaves again."""
        self._tell("fault", **{path: fault})

    def answer(self, address, sub, allow=True):
        """Signs in and fills in the consent form. Returns where that leads the browser."""
        with requests.Session() as browser:
            browser.post(f"{self.url}/login/", {"name": sub})
            # The person has signed in just now, which is what `prompt=login` asks for.
            form = urlsplit(address).query.replace("&prompt=login", "")
            response = browser.post(
                address,
                form + "&allow=on" * allow,
                headers={"Content-Type": "application/x-www-form-urlencoded"},
                allow_redirects=False,
            )
        assert response.is_redirect, response.text
        return response.headers["Location"]


@contextmanager
def running(folder):
    command = [sys.executable, str(Path(__file__).with_name("server.py")), str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Provider(int(process.stdout.readline()))
        finally:
            process.kill()
