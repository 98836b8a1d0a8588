"""Keeps the atoms that Senses has learned, which take minutes to learn again."""

import json
from typing import Any

from django.db import migrations


def reshape(apps: Any, schema_editor: Any) -> None:
    results = apps.get_model("embeddings", "Result").objects.using(schema_editor.connection.alias)
    for result in results.filter(analysis="senses").exclude(text="").iterator(chunk_size=10):
        if "mean" in (stored := json.loads(result.text)):
            result.text = json.dumps({"learned": [stored["mean"], stored["atoms"]]})
            result.save(update_fields=["text"])


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0014_one_way_to_read_text")]

    operations = [migrations.RunPython(reshape, migrations.RunPython.noop)]
