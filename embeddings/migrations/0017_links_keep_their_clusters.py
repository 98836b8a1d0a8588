"""A link stores only the values that differ from the defaults, and In context has new ones."""

from django.apps.registry import Apps
from django.db import migrations


def keep_views(apps: Apps, schema_editor: object) -> None:
    for link in apps.get_model("embeddings", "ShareLink").objects.filter(analysis="contextual"):
        link.params = {"occurrences": 60, "clusters": 2} | link.params
        link.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0016_saved_columns")]

    operations = [migrations.RunPython(keep_views, migrations.RunPython.noop)]
