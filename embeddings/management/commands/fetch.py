from typing import Any

from embeddings.core.text import datasets
from embeddings.management.offline import OfflineCommand


class Command(OfflineCommand):
    help = "Download the samples and built-in benchmarks now, so that they need no network later."

    def handle(self, *args: Any, **options: Any) -> None:
        for folder in sorted({datasets.path_of(name).parent for name in datasets.SHA256}):
            self.stdout.write(f"The samples and built-in benchmarks are in {folder}.")
