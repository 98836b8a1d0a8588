from functools import partial
from typing import Any

from django.core.management.base import CommandError

from embeddings import storage
from embeddings.backup import rows
from embeddings.core import wording
from embeddings.management.portal_command import PortalCommand
from embeddings.models import Corpus, Upload, VectorSet
from embeddings.storage import checksums


class Command(PortalCommand):
    help = "Check every stored file against its checksum."

    def handle(self, *args: Any, **options: Any) -> None:
        rows.schema()
        checked = damaged = 0
        for model in (Upload, Corpus, VectorSet):
            stored = model._default_manager.exclude(folder="")
            for id, key, owner in list(stored.values_list("id", "folder", "owner__username")):
                problems = checksums.problems(partial(storage.open_original, key))
                checked += 1
                # On a running portal it may have been deleted meanwhile.
                if problems and stored.filter(id=id).exists():
                    damaged += 1
                    self.stdout.write(
                        f"{key} ({model._meta.verbose_name} {id} of {owner}): "
                        f"{'; '.join(problems)}."
                    )
        if damaged:
            raise CommandError(
                f"{damaged:,} of {wording.counted(checked, 'stored folder')} failed; "
                "copy them back from a backup."
            )
        self.stdout.write(f"Every file of {wording.counted(checked, 'stored folder')} is sound.")
