"""Dumps and loads the database's rows, in a form that works with any supported database and any
later release."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from embeddings.core.errors import InputError

_LEFT_OUT = {"sessions.session", "embeddings.tally", "embeddings.worker", "embeddings.reportfile"}
_AT_ONCE = 200

Migrations = list[tuple[str, str]]


def _models(registry: Apps) -> dict[str, Any]:
    labelled = {
        model._meta.label_lower: model for model in registry.get_models(include_auto_created=True)
    }
    return {label: model for label, model in labelled.items() if label not in _LEFT_OUT}


@contextmanager
def snapshot() -> Iterator[None]:
    """All queries in the block see one snapshot of the database, without blocking writers."""
    connection.ensure_connection()
    mode = getattr(connection, "transaction_mode", None)
    connection.transaction_mode = None  # type: ignore[attr-defined]
    try:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    finally:
        connection.transaction_mode = mode  # type: ignore[attr-defined]


def schema() -> Migrations:
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(latest):
        raise InputError(
            "This database is empty or not up to date; check DATABASE_URL and "
            "FIRTH_DATA_DIR, or run `firth migrate`."
        )
    return latest


def dump(file: IO[bytes]) -> None:
    for label, model in _models(apps).items():
        for row in model._base_manager.order_by("pk").values().iterator(_AT_ONCE):
            file.write(json.dumps([label, row], default=str).encode() + b"\n")


def check_empty() -> None:
    if (
        "auth_user" in connection.introspection.table_names()
        and apps.get_model("auth.User").objects.exists()
    ):
        raise InputError(
            "This portal already has users, and a restore would not merge with them; restore "
            "into an empty database, data folder and bucket."
        )


def load(lines: Iterable[bytes], migrations: Migrations) -> None:
    """Migrate the database to the backup's schema, load the rows, then migrate to the current
    schema."""
    executor = MigrationExecutor(connection)
    if not set(migrations) <= set(executor.loader.graph.nodes):
        raise InputError("A newer Firth made this backup; upgrade Firth to restore it.")
    # We migrate fully forwards first, because one migration plan cannot go in both directions.
    call_command("migrate", verbosity=0, interactive=False)
    MigrationExecutor(connection).migrate(migrations)
    models = _models(executor.loader.project_state(migrations).apps)
    with transaction.atomic():
        # Migrating created these rows with ids that may differ from those in the backup.
        for label in ("auth.permission", "contenttypes.contenttype"):
            models[label]._base_manager.all().delete()
        for label, entries in groupby(map(json.loads, lines), lambda entry: entry[0]):
            _insert(models[label], (row for _, row in entries))
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
    call_command("migrate", verbosity=0, interactive=False)


def _insert(model: Any, rows: Iterator[dict[str, Any]]) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        # The rows must keep their original dates. Changing the field is safe, because these models
        # are the migration's own copies.
        field.auto_now = field.auto_now_add = False
    while block := list(islice(rows, _AT_ONCE)):
        model._base_manager.bulk_create(
            model(**{name: fields[name].to_python(value) for name, value in row.items()})
            for row in block
        )
