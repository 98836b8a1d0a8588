import json
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

# Options that lack one of these were stored before it existed, so the text was read without it.
NOT_DONE = {
    "strip_markup": False,
    "fix_mojibake": False,
    "join_hyphens": False,
    "drop_furniture": False,
    "language_rules": False,
    "web_addresses": "text",
    "drop_quotes": False,
    "social_words": False,
    "lemmas": False,
    "mask": False,
    "column_types": "",
}
# For each analysis: a parameter that picks a mode, its default, and the parameters that have an
# effect only in some of its modes.
MODES: dict[str, list[tuple[str, str, dict[str, list[str]]]]] = {
    "projection": [
        ("source", "common", {"word": ["near"], "words": ["common", "near"], "lists": ["lists"]}),
        ("method", "pca", {"perplexity": ["tsne"], "neighbors": ["umap"]}),
        ("method", "pca", {"x": ["axes"], "y": ["axes"], "z": ["axes"]}),
        ("view", "2d", {"z": ["3d"]}),
    ],
    "bias": [("preset", "career", {"x": ["own"], "y": ["own"], "a": ["own"], "b": ["own"]})],
}


def upgraded(options: dict[str, Any]) -> dict[str, Any]:
    return NOT_DONE | {name: value for name, value in options.items() if name != "rules"}


def upgrade_corpora(apps: Apps, schema_editor: object) -> None:
    corpora = apps.get_model("embeddings", "Corpus").objects
    for id, options in list(corpora.values_list("id", "options")):
        corpora.filter(id=id).update(options=upgraded(options))


def upgrade_findings(apps: Apps, schema_editor: object) -> None:
    """A report's notebook reads the text again, with the options that its findings hold."""
    findings = apps.get_model("embeddings", "Finding").objects
    for id in list(findings.values_list("pk", flat=True)):
        finding = findings.get(pk=id)
        for version in ("quoting", "named", "anonymous"):
            if stored := getattr(finding, version):
                snapshot = json.loads(stored)
                texts = [snapshot["text"], *(source["text"] for source in snapshot["sources"])]
                for text in filter(None, texts):
                    text["options"] = upgraded(text["options"])
                setattr(finding, version, json.dumps(snapshot, ensure_ascii=False))
        finding.save()


def drop_hidden_values_from_links(apps: Apps, schema_editor: object) -> None:
    """A link held every field of its form. A value in a hidden field would now select a mode."""
    for link in apps.get_model("embeddings", "ShareLink").objects.filter(analysis__in=MODES):
        hidden = {
            name
            for mode, default, needs in MODES[link.analysis]
            for name, modes in needs.items()
            if link.params.get(mode, default) not in modes
        }
        link.params = {name: value for name, value in link.params.items() if name not in hidden}
        link.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0013_personal_words_and_versions")]

    operations = [
        migrations.RunPython(upgrade_corpora, migrations.RunPython.noop),
        migrations.RunPython(upgrade_findings, migrations.RunPython.noop),
        migrations.RunPython(drop_hidden_values_from_links, migrations.RunPython.noop),
    ]
