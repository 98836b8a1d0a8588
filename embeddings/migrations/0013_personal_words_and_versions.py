from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def tell_versions_apart(apps: Apps, schema_editor: object) -> None:
    """Versions whose draft is gone already are taken for one report if they have the same author,
    title and worksheet."""
    hand_ins = apps.get_model("embeddings", "Report").objects.exclude(handed_in=None)
    hand_ins.update(version_of=models.F("draft"))
    firsts: dict[tuple[object, ...], object] = {}
    for each in list(hand_ins.filter(draft=None)):
        first = firsts.setdefault((each.owner_id, each.name, each.copied_from_id), each.id)
        hand_ins.filter(id=each.id).update(version_of=first)


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0012_links_keep_their_views")]

    operations = [
        migrations.CreateModel(
            "FormerReader",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("corpus_id", models.UUIDField()),
                (
                    "member",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+"
                    ),
                ),
            ],
        ),
        migrations.AddField("finding", "awaits_access", models.BooleanField(default=False)),
        migrations.AddField("report", "version_of", models.UUIDField(null=True)),
        migrations.AddField("vectorset", "personal_rows", models.JSONField(null=True)),
        migrations.AddField("vectorset", "text_was_anothers", models.BooleanField(default=False)),
        migrations.RunPython(tell_versions_apart, migrations.RunPython.noop),
    ]
