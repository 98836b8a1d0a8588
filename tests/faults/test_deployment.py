"""What the deployment and API pages promise."""

import ast
import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests
from django.http.request import validate_host

from embeddings.management import hosts
from tests import data, skipping
from tests.portal import Portal
from tests.servers import wait_for


@pytest.mark.accept
def test_the_examples_of_the_api_page_run(tmp_path):
    page = (data.ROOT / "docs/api.md").read_text()
    (tmp_path / "tickets.csv").write_text(data.ticket_table())
    with Portal(tmp_path).running() as portal:
        env = portal.env | {
            "FIRTH_URL": portal.url,
            "FIRTH_KEY": portal.run("api-key", "engineer").strip(),
        }

        def output(language, *command):
            program = "\n".join(re.findall(rf"```{language}\n(.*?)```", page, re.S))
            return subprocess.check_output([*command, program], env=env, cwd=tmp_path, text=True)

        assert json.loads(output("sh", "sh", "-c"))["bytes"] == 0
        receipt, neighbors, similar, scores, layer, link, word_bytes, intents = output(
            "python", sys.executable, "-c"
        ).splitlines()
        assert "into phrases" in receipt
        assert "'transfer'" in neighbors
        assert "card_arrival" in similar
        # The accuracy must be nearer to perfect than to guessing.
        assert ast.literal_eval(scores)["frozen"] > (1 + 1 / len(data.INTENTS)) / 2
        assert re.fullmatch(r"Embedding\(\d+, 100\)", layer)
        assert "refund" in requests.get(link).text
        assert int(word_bytes) > 10_000
        assert ast.literal_eval(intents) == ["card_arrival", "refund"]


def test_behind_https(tmp_path):
    portal = Portal(tmp_path, FIRTH_HTTPS="on", FIRTH_ALLOWED_HOSTS="firth.example.edu")
    assert "no issues (0 silenced)" in portal.run("check", "--deploy", "--fail-level", "WARNING")
    with portal.running():
        proxied = {"Host": "firth.example.edu", "X-Forwarded-Proto": "https"}
        page = requests.get(f"{portal.url}/sign-in/", headers=proxied)
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert "Secure" in page.headers["Set-Cookie"]
        plain = requests.get(f"{portal.url}/sign-in/", allow_redirects=False)
        assert plain.headers["Location"].startswith("https://")
        health = f"{portal.url}/healthz"
        wait_for(lambda: requests.get(health, allow_redirects=False).status_code == 200)

        # A refused form and a refused host are both logged with their path.
        token = "t" * 32
        view = f"{portal.url}/s/{token}/00000000-0000-0000-0000-000000000000/neighbors/"
        assert requests.post(view, headers=proxied).status_code == 403
        assert requests.get(view, headers=proxied | {"Host": "elsewhere"}).status_code == 400
    assert "/s/…/" in portal.log.read_text()
    assert token not in portal.log.read_text()


@pytest.mark.parametrize(
    ("address", "sends_mail", "allowed"),
    [
        ("127.0.0.1:8000", False, []),
        ("192.0.2.7:8000", True, ["192.0.2.7"]),
        ("192.0.2.7", False, ["192.0.2.7"]),
        ("[2001:db8::7]:80", False, ["[2001:db8::7]"]),
        ("[2001:db8::7]", False, ["[2001:db8::7]"]),
        *((every, False, ["192.0.2.7", "192.0.2.255"]) for every in ("0.0.0.0", "80", "[::]:80")),
        ("0.0.0.0:8000", True, []),
    ],
)
def test_the_hosts_that_a_published_address_allows(address, sends_mail, allowed):
    asked = ["192.0.2.7", "192.0.2.255", "[2001:db8::7]", "example.org", "192.0.2.7.example.org"]
    names = hosts.published_on(address, sends_mail)
    assert [host for host in asked if validate_host(host, names)] == allowed


@pytest.fixture
def compose(tmp_path):
    """Gives the services as Compose understands them, with these variables in `.env`."""
    if not (program := shutil.which("docker-compose")):
        skipping.skip(skipping.SERVERS, "docker-compose is not on PATH")
    command = [program, "--project-directory", tmp_path, "-f", data.ROOT / "docker-compose.yml"]

    def services(**variables):
        given = {"POSTGRES_PASSWORD": "chosen"} | variables
        (tmp_path / ".env").write_text("".join(f"{name}={given[name]}\n" for name in given))
        done = subprocess.run(
            [*command, "config", "--format", "json"], env={}, capture_output=True, text=True
        )
        if done.returncode:
            raise ValueError(done.stderr)
        return json.loads(done.stdout)["services"]

    return services


def test_the_compose_file(compose):
    with pytest.raises(ValueError, match="POSTGRES_PASSWORD"):
        compose(POSTGRES_PASSWORD="")
    services = compose()
    assert services["worker"]["build"]["args"]["TORCH"] == "cpu"
    assert all("healthcheck" in service for service in services.values())
    assert all(services[name]["volumes"] for name in ("web", "worker", "postgres"))
    assert {services[name]["user"] for name in ("web", "worker")} == {"firth"}
    assert services["gpu-worker"]["deploy"]["replicas"] == 0
    assert services["web"]["environment"]["FIRTH_GPU_QUEUE"] == "off"


@pytest.mark.parametrize(
    ("variables", "host", "port"),
    [
        ({}, "127.0.0.1", "8000"),
        ({"FIRTH_BIND": "0.0.0.0"}, "0.0.0.0", "8000"),
        ({"FIRTH_BIND": "127.0.0.2", "FIRTH_PORT": "80"}, "127.0.0.2", "80"),
    ],
)
def test_compose_publishes_the_portal_where_it_is_asked_to(compose, variables, host, port):
    web = compose(**variables)["web"]
    assert [(each["host_ip"], each["published"]) for each in web["ports"]] == [(host, port)]
    assert f"--published-on {host}:{port}" in " ".join(web["command"])


def test_only_a_container_with_a_gpu_serves_that_lane(compose):
    services = compose(FIRTH_GPU_WORKERS="1", FIRTH_TORCH="cuda")
    gpu = services["gpu-worker"]
    assert (gpu["deploy"]["replicas"], gpu["environment"]["FIRTH_GPU_WORKERS"]) == (1, "1")
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert gpu["build"]["args"]["TORCH"] == "cuda"
    for name in ("web", "worker"):
        environment = services[name]["environment"]
        assert (environment["FIRTH_GPU_WORKERS"], environment["FIRTH_GPU_QUEUE"]) == ("0", "1")


@pytest.mark.parametrize(("status", "fails"), [(200, 0), (503, 1)])
def test_the_health_check_asks_no_proxy(compose, status, fails):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            # A request that is meant for a proxy names the whole address.
            self.send_response(status if self.path.startswith("/healthz") else 502)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        port = str(server.server_port)
        check = compose()["web"]["healthcheck"]["test"][-1].replace("8000", port)
        env = {"http_proxy": f"http://127.0.0.1:{port}"}
        assert subprocess.run([sys.executable, "-c", check], env=env).returncode == fails
