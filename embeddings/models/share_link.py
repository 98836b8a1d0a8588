import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from embeddings.models.vector_set import VectorSet


def new_token() -> str:
    return secrets.token_urlsafe(24)


class ShareLink(models.Model):
    """Lets whoever holds the token query some vector sets. Revoking a link deletes it."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    vector_sets = models.ManyToManyField(VectorSet, related_name="shared_by")
    allow_download = models.BooleanField(default=False)
    allow_passages = models.BooleanField(default=False)
    expires = models.DateTimeField(null=True)

    opens_on = models.ForeignKey(VectorSet, on_delete=models.CASCADE, related_name="links")
    analysis = models.CharField(max_length=40)
    params = models.JSONField(default=dict)

    class Meta:
        ordering = ("-created",)

    def __str__(self) -> str:
        return f"link {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("open-link", args=[self.token])

    @property
    def has_expired(self) -> bool:
        return bool(self.expires and self.expires <= timezone.now())
