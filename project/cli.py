"""The `firth` command."""

import os
import sys

from django.conf import settings
from django.core.management import execute_from_command_line

from embeddings.core.system import machine

# These work on files alone, so they start quickly and leave no data folder behind.
_WITHOUT_PORTAL = {"tokens", "train", "convert", "ask", "embed", "columns", "ready-made", "fetch"}


def main() -> None:
    machine.limit_library_threads()
    if sys.argv[1:2] and sys.argv[1] in _WITHOUT_PORTAL:
        from django.core.management import load_command_class

        settings.configure(USE_I18N=False)
        load_command_class("embeddings", sys.argv[1]).run_from_argv(sys.argv)
    elif sys.platform == "win32":
        sys.exit(
            "On Windows, run the portal under WSL or Docker. These commands work here: "
            f"{', '.join(sorted(_WITHOUT_PORTAL))}."
        )
    else:
        # Not setdefault: another project's settings in the environment must not win.
        os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
        execute_from_command_line(sys.argv)
