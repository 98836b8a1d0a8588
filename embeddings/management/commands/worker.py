from typing import Any

from django.core.management.base import CommandError

from embeddings.management.portal_command import PortalCommand
from embeddings.management.supervisor import supervise, worker_services


class Command(PortalCommand):
    help = "Run Celery workers for a portal that `serve --no-worker` serves, until stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        if not (services := worker_services()):
            raise CommandError("Every lane has 0 workers; raise FIRTH_LONG_WORKERS or another.")
        supervise(services)
