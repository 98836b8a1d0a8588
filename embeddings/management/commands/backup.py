from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from embeddings.backup.writing import write
from embeddings.core import wording
from embeddings.management.portal_command import PortalCommand


class Command(PortalCommand):
    help = "Write the whole portal to one file. The portal may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="The tar file to make.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists already; name a new file.")
        folders = wording.counted(write(file), "stored folder")
        self.stdout.write(
            f"{file} holds the database and {folders}, {wording.size(file.stat().st_size)} in all."
        )
