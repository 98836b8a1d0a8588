"""The `firth` command. It imports little until it knows which command is wanted."""

import gc
import os
import sys

# These work on files alone, so they start quickly and leave no data folder behind.
ON_FILES = {
    "train": "Train vectors on some files",
    "ask": "Run an analysis on a file of vectors",
    "embed": "Write a vector for each document of a text",
    "convert": "Write a file of vectors in another format",
    "tokens": "Show how some files are split into words",
    "columns": "Show the dates and groups of some files",
    "ready-made": "List the ready-made vector sets, or write one to a file",
    "fetch": "Download the samples and benchmarks ahead of time",
}
FOR_A_PORTAL = {
    "serve": "Run the web server and its workers",
    "worker": "Run workers alone",
    "health": "Check that this machine's workers are alive",
    "createsuperuser": "Make an administrator",
    "api-key": "Make an API key for a member",
    "sign-in-link": "Make a link that signs a member in once",
    "backup": "Write the whole portal to one file",
    "restore": "Fill an empty portal from a backup",
    "verify": "Check every stored file",
}


def _overview() -> str:
    lines = ["Usage: firth COMMAND [OPTIONS]. For a command's options: firth COMMAND --help"]
    for title, commands in {"On files": ON_FILES, "For a portal": FOR_A_PORTAL}.items():
        lines += ["", f"{title}:", *(f"  {name:17}{what}" for name, what in commands.items())]
    return "\n".join([*lines, "", "Django's own commands work too: firth help --commands"])


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"], ["help"]):
        print(_overview())
        return
    # Imports make many objects and no garbage. At Python's default of 700, looking through them
    # again and again takes a sixth of a short command's time.
    gc.set_threshold(50_000)
    if sys.platform == "win32" and sys.argv[1] not in ON_FILES:
        sys.exit(
            "On Windows, run the portal under WSL or Docker. These commands work here: "
            f"{', '.join(sorted(ON_FILES))}."
        )
    from django.conf import settings
    from django.core.management import execute_from_command_line, load_command_class

    from embeddings.core.system import machine

    machine.limit_library_threads()
    if sys.argv[1] in ON_FILES:
        settings.configure(USE_I18N=False)
        load_command_class("embeddings", sys.argv[1]).run_from_argv(sys.argv)
    else:
        # Not setdefault: another project's settings in the environment must not win.
        os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
        execute_from_command_line(sys.argv)
