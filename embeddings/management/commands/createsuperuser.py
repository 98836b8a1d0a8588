from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.management import call_command


class Command(createsuperuser.Command):
    """Django's own, which on a closed portal is the very first step, so it migrates too."""

    def execute(self, *args: Any, **options: Any) -> Any:
        call_command("migrate", verbosity=0, interactive=False)
        return super().execute(*args, **options)
