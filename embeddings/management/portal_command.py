from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from embeddings import storage
from embeddings.core.errors import InputError


class PortalCommand(BaseCommand):
    """Ends with one sentence, and no traceback, on what the operator can mend."""

    # They are a developer's concern, and would load every route.
    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from None
        except OperationalError as error:
            reason = str(error).splitlines()[0]
            raise CommandError(
                f"The database is out of reach ({reason}); check DATABASE_URL."
            ) from None
        except OSError as error:
            raise CommandError(
                storage.explain(error) or f"{error.filename}: {error.strerror}."
            ) from None
