from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("embeddings", "0017_links_keep_their_clusters")]

    operations = [
        migrations.AddField("savedcolumn", "has_private_values", models.BooleanField(default=False))
    ]
