"""Describes all that a checkout of Firth offers. The recorder and the test both use this."""

import os
import tempfile
from importlib import import_module
from pathlib import Path

from tests.release import commands, openapi, process

RECORD = Path(__file__).parent / "surface"
PARTS = ["routes", "openapi", "commands", "settings", "registries"]


def describe(checkout):
    with tempfile.TemporaryDirectory() as data_dir:
        surface = process.call(checkout, data_dir, _in_django)
        # Some variables are read only when these two are set. Nothing connects to the bucket.
        switches = {"FIRTH_HTTPS": "1", "FIRTH_S3_BUCKET": "unused"}
        variables = process.call(checkout, data_dir, _variables_read, **switches)
    return surface | {"settings": {"environment": variables}}


def _variables_read():
    read, get = set(), type(os.environ).__getitem__

    def watched(environment, name):
        read.add(name)
        return get(environment, name)

    type(os.environ).__getitem__ = watched
    import_module("project.settings")
    return sorted(name for name in read if name.startswith(("FIRTH_", "DATABASE_", "REDIS_")))


def _in_django():
    import django
    from django.test import Client
    from django.urls import get_resolver

    django.setup()
    document = Client(headers={"host": "localhost"}).get("/api/v1/openapi.json").json()
    return {
        "routes": sorted(set(_routes(get_resolver().url_patterns))),
        "openapi": openapi.without_prose(document),
        "commands": commands.describe(),
        "registries": _registries(),
    }


def _routes(patterns, prefix="/", namespace=""):
    for each in patterns:
        path = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from _routes(each.url_patterns, path, inner)
        # The admin's other routes are Django's, and change with its version.
        elif namespace != "admin:" or (each.name or "").endswith(("index", "_changelist")):
            yield f"{path} named {namespace}{each.name}"


def _registries():
    def registry(module, name):
        return getattr(import_module(f"embeddings.{module}"), name)

    def parameters(params):
        return {spec.name: list(spec.choices) for spec in params.specs()}

    return {
        "methods": {
            name: {"parameters": parameters(method.params), "presets": list(method.presets)}
            for name, method in registry("core.methods", "METHODS").items()
        },
        "tabs": {
            name: parameters(tab.params)
            for name, tab in registry("analyses.registry", "ANALYSES").items()
        },
        "text options": parameters(registry("core.text.options", "TextOptions")),
        "text presets": list(registry("core.text.options", "TEXT_PRESETS")),
        "exports": list(registry("core.formats", "EXPORTS")),
        "samples": list(registry("core.text.samples", "SAMPLES")),
    }


def missing(released, today, at):
    """The keys and list items of `released` that `today` lacks, at any depth."""
    for item in released:
        if item not in today:
            yield f"{at} > {item} is gone"
        elif isinstance(released, dict):
            yield from missing(released[item], today[item], f"{at} > {item}")


def faults(part, released, today):
    compare = {"openapi": openapi, "commands": commands}.get(part)
    return list(compare.faults(released, today) if compare else missing(released, today, part))
