import http.client
import os
import socket
from argparse import ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser

from embeddings.core.system import machine
from embeddings.management import hosts
from embeddings.management.portal_command import PortalCommand
from embeddings.management.supervisor import Service, supervise, worker_services


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("it should be a whole number from 0 to 65535")
    return int(text)


class Command(PortalCommand):
    help = "Migrate, then run the web server and Celery workers until stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
        parser.add_argument("--port", type=_port, default=8000, help="0 picks a free one.")
        parser.add_argument(
            "--published-on",
            metavar="ADDRESS",
            help="In a container, the address that its port is published on, to allow as a host.",
        )
        parser.add_argument(
            "--no-worker", action="store_true", help="Leave the jobs to `firth worker`."
        )

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        with _listen(host, port) as listener:
            call_command("migrate", verbosity=0, interactive=False)
            names = [*settings.ALLOWED_HOSTS, *hosts.listening_on(host)]
            if address := options.get("published_on"):
                names += hosts.published_on(address, settings.SENDS_MAIL)
            os.environ["FIRTH_ALLOWED_HOSTS"] = ",".join(names)
            self.address = (hosts.EVERY_INTERFACE.get(host, host), listener.getsockname()[1])
            self.announced = False
            workers = [] if no_worker else worker_services()
            supervise([_web_service(listener), *workers], self.announce_when_ready)
        self.stdout.write("Firth has stopped.")

    def announce_when_ready(self) -> None:
        if self.announced:
            return
        probe = http.client.HTTPConnection(*self.address, timeout=1)
        try:
            probe.request("GET", "/healthz?only=database")
            probe.getresponse()
        except (OSError, http.client.HTTPException):
            return
        finally:
            probe.close()
        self.announced = True
        host, port = self.address
        self.stdout.write(f"Firth is at http://{hosts.in_url(host)}:{port}/")
        self.stdout.write(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """Bind the port here and not in gunicorn. A port that is in use then gives one clear message,
    and no connection is refused while gunicorn restarts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise CommandError(
            f"Cannot listen on {host} port {port} ({reason}); choose another --port or --host."
        ) from None


def _web_service(listener: socket.socket) -> Service:
    return Service(
        "web server",
        [
            *("gunicorn", "project.wsgi", "--preload", f"--bind=fd://{listener.fileno()}"),
            "--config=python:project.web_process",
            # We use threads, because gunicorn kills a sync worker if an upload takes over 30
            # seconds. The threads of one process take turns at Python, so even on two cores pages
            # wait less with four processes than with two.
            *("--worker-class=gthread", "--threads=8", f"--workers={min(2 * machine.cores(), 4)}"),
            *("--graceful-timeout=3", "--log-level=warning", "--no-control-socket"),
            # With the default of 2 s, a client that polls every 2 s would reuse connections just as
            # the server closes them.
            "--keep-alive=75",
            # A tab's URL can hold a long word list, and htmx also sends that URL in a header.
            *("--limit-request-line=0", "--limit-request-field_size=131072"),
        ],
        keeps_files=(listener.fileno(),),
    )
