from django.apps.registry import Apps
from django.db import migrations

# A link stores only the values that differ from the defaults, and these defaults have changed.
OLD_DEFAULTS = {
    "neighbors": {"min_count": 1},
    "analogies": {"min_count": 1},
    "synonyms": {"min_count": 1},
    "documents": {"clusters": 0},
}


def keep_views(apps: Apps, schema_editor: object) -> None:
    for link in apps.get_model("embeddings", "ShareLink").objects.filter(analysis__in=OLD_DEFAULTS):
        link.params = OLD_DEFAULTS[link.analysis] | link.params
        link.save(update_fields=["params"])


def forget_maps_around_a_word(apps: Apps, schema_editor: object) -> None:
    """They now leave out rare words. Other maps are unchanged, so the version stays."""
    results = apps.get_model("embeddings", "Result").objects.exclude(text="")
    results.filter(analysis="projection", params__source="near").delete()


def forget_scores_on_repeated_pairs(apps: Apps, schema_editor: object) -> None:
    """Their intervals took each rater's row for another pair."""
    results = apps.get_model("embeddings", "Result").objects.exclude(text="")
    for benchmark in apps.get_model("embeddings", "Benchmark").objects.iterator(chunk_size=1):
        distinct = {tuple(item[:2]) for item in benchmark.items}
        if benchmark.kind != "analogies" and len(distinct) < len(benchmark.items):
            results.filter(benchmark=benchmark).delete()


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0011_groups_and_reports")]

    operations = [
        migrations.RunPython(keep_views, migrations.RunPython.noop),
        migrations.RunPython(forget_maps_around_a_word, migrations.RunPython.noop),
        migrations.RunPython(forget_scores_on_repeated_pairs, migrations.RunPython.noop),
    ]
