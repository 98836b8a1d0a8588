from typing import Any

from django.core.management.base import BaseCommand

from embeddings.management.supervisor import supervise, worker_services


class Command(BaseCommand):
    help = "Run Celery workers for a portal that `serve --no-worker` serves, until stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        supervise(worker_services())
