import socket
from typing import Any

from django.core.management.base import CommandError

from embeddings.jobs import health
from embeddings.management.portal_command import PortalCommand


class Command(PortalCommand):
    help = "Succeed if this machine's workers are alive and reach the broker and the storage."

    def handle(self, *args: Any, **options: Any) -> None:
        lanes = health.served_lanes(socket.gethostname())
        down = [name for name in ("broker", "storage") if not health.check(name)]
        if down or not lanes:
            raise CommandError(f"The {(down or ['worker'])[0]} does not answer; look in its log.")
        self.stdout.write(f"Serving {', '.join(sorted(lanes))}.")
