from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from embeddings.models.owned import new_token
from embeddings.models.vector_set import VectorSet


class Link(models.Model):
    """Opens something to whoever holds the token. Revoking a link deletes it."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    allow_download = models.BooleanField(default=False)
    allow_passages = models.BooleanField(default=False)
    expires = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ("-created",)

    def __str__(self) -> str:
        return f"link {self.pk}"

    @property
    def has_expired(self) -> bool:
        return bool(self.expires and self.expires <= timezone.now())


class ShareLink(Link):
    """Lets its holder query some vector sets."""

    vector_sets = models.ManyToManyField(VectorSet, related_name="shared_by")
    opens_on = models.ForeignKey(VectorSet, on_delete=models.CASCADE, related_name="links")
    analysis = models.CharField(max_length=40)
    params = models.JSONField(default=dict)

    def get_absolute_url(self) -> str:
        return reverse("open-link", args=[self.token])
