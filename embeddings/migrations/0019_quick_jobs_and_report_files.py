import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('embeddings', '0018_private_values'),
    ]

    operations = [
        migrations.AddField(
            model_name='job',
            name='is_quick',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('read', 'Read'), ('train', 'Train'), ('resample', 'Resample'), ('import', 'Import'), ('debias', 'Debias'), ('ready-made', 'Ready Made'), ('analyze', 'Analyze'), ('write-report', 'Write Report')], max_length=20),
        ),
        migrations.CreateModel(
            name='ReportFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('extension', models.CharField(max_length=10)),
                ('document', models.TextField()),
                ('key', models.CharField(max_length=64)),
                ('content', models.BinaryField(default=b'')),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='report_file', to='embeddings.job')),
                ('report', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='embeddings.report')),
            ],
        ),
    ]
