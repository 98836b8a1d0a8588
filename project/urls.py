from django.urls import include, path

from embeddings.views import (
    accounts,
    corpora,
    home,
    imports,
    jobs,
    sharing,
    subcorpora,
    tabs,
    training,
    uploads,
    vector_sets,
)

# Served to the owner under /vectors/, and to a link's holder under /s/<token>/.
shareable = [
    path("<uuid:id>/suggestions/", vector_sets.suggestions, name="suggestions"),
    path("<uuid:id>/download.<slug:extension>", vector_sets.download, name="download"),
    path("<uuid:id>/<slug:tab>.csv", tabs.table, name="table"),
    path("<uuid:id>/<slug:tab>/", tabs.show, name="tab"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", home.health, name="health"),
    path("sign-up/", accounts.sign_up, name="sign-up"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("password/", accounts.change_password, name="password"),
    path("corpora/new/", uploads.add_text, name="add-text"),
    path("samples/<slug:name>/", uploads.add_sample, name="add-sample"),
    path("corpora/<uuid:id>/", corpora.show, name="corpus"),
    path("corpora/<uuid:id>/reread/", corpora.reread, name="reread"),
    path("corpora/<uuid:id>/receipt.csv", corpora.receipt, name="receipt"),
    path("corpora/<uuid:id>/words.csv", corpora.words, name="words"),
    path("corpora/<uuid:id>/split/", subcorpora.split, name="split"),
    path("corpora/<uuid:id>/rename/", corpora.rename, name="rename-corpus"),
    path("corpora/<uuid:id>/delete/", corpora.delete, name="delete-corpus"),
    path("corpora/<uuid:id>/train/", training.train, name="train"),
    path("jobs/<uuid:id>/", jobs.show, name="job"),
    path("jobs/<uuid:id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:id>/dismiss/", jobs.dismiss, name="dismiss-job"),
    path("vectors/import/", imports.import_vectors, name="import-vectors"),
    path("vectors/<uuid:id>/", vector_sets.show, name="vector-set"),
    path("vectors/<uuid:id>/rename/", vector_sets.rename, name="rename-vector-set"),
    path("vectors/<uuid:id>/delete/", vector_sets.delete, name="delete-vector-set"),
    path("vectors/<uuid:id>/links/", sharing.links, name="links"),
    path("links/<int:id>/revoke/", sharing.revoke, name="revoke-link"),
    path("vectors/", include(shareable)),
    path("s/<slug:token>/", sharing.open_link, name="open-link"),
    path("s/<slug:token>/", include(shareable)),
]
