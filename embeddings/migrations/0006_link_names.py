from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0005_stored_checksums")]

    operations = [
        migrations.RenameField("sharelink", "tab", "analysis"),
        migrations.RenameField("sharelink", "query", "params"),
    ]
