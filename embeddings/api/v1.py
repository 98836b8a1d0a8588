from django.contrib.auth.decorators import login_not_required
from django.http import Http404
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from embeddings import __version__
from embeddings.api import (
    account,
    analyses,
    columns,
    corpora,
    embedding,
    errors,
    groups,
    jobs,
    metadata,
    reports,
    shelf,
    vector_sets,
    word_lists,
)
from embeddings.api.auth import Key

api = NinjaAPI(
    title="Firth",
    version=__version__,
    description="Make a key on your account page, or with `firth api-key USERNAME`.",
    urls_namespace="api",
    auth=Key(),
    # Otherwise Swagger's page would send the schema to another host for checking.
    docs=Swagger(
        settings={"validatorUrl": None, "deepLinking": False, "defaultModelsExpandDepth": 0}
    ),
)
for kind in (Exception, Http404, HttpError, AuthenticationError, ValidationError):
    api.add_exception_handler(kind, errors.explain)  # type: ignore[arg-type]
api.add_router("/corpora", corpora.router)
api.add_router("/corpora", metadata.router)
api.add_router("", columns.router)
api.add_router("", jobs.router)
api.add_router("/vector-sets", vector_sets.router)
api.add_router("/vector-sets", embedding.router)
api.add_router("/vector-sets", analyses.router)
api.add_router("/ready-made", shelf.router)
api.add_router("/reports", reports.router)
api.add_router("/groups", groups.router)
api.add_router("/word-lists", word_lists.router)
api.add_router("/concepts", word_lists.concepts_router)
api.add_router("", account.router)

urls = api.urls
for pattern in urls[0]:
    # The API checks keys itself and answers 401, so Django must not redirect to the sign-in page.
    if pattern.callback:
        login_not_required(pattern.callback)
