from django.contrib import admin
from django.urls import URLPattern, include, path

from embeddings.api import v1
from embeddings.models import Corpus, Group, VectorSet, WordList
from embeddings.views import deleting, groups, guide, home, jobs, lists, shelf, sweeps
from embeddings.views.accounts import profile, signing_in, university
from embeddings.views.common import editing
from embeddings.views.corpora import adding, columns, metadata, rating, splitting, training
from embeddings.views.corpora import detail as corpus
from embeddings.views.reports import adding as adding_to_report
from embeddings.views.reports import pages as reports
from embeddings.views.reports import writing
from embeddings.views.vector_sets import (
    curating,
    debiasing,
    importing,
    links,
    overview,
    resamples,
    senses,
    tabs,
)
from embeddings.views.vector_sets import detail as vector_set

# Served to the owner under /vector-sets/, and to a link's holder under /s/<token>/.
shareable = [
    path("<uuid:id>/", overview.show, name="overview"),
    path("<uuid:id>/suggestions/", vector_set.suggestions, name="suggestions"),
    path("<uuid:id>/download.<slug:extension>", vector_set.download, name="download"),
    path("<uuid:id>/documents.parquet", vector_set.download_documents, name="document-vectors"),
    path("<uuid:id>/documents.dots", curating.dots, name="dots"),
    path("<uuid:id>/passage.json", curating.passage, name="passage"),
    path("<uuid:id>/synonyms.txt", tabs.synonym_file, name="synonym-file"),
    path("<uuid:id>/<slug:tab>.csv", tabs.table, name="table"),
    path("<uuid:id>/<slug:tab>/", tabs.show, name="tab"),
    path("<uuid:id>/<slug:tab>/form/", tabs.form_only, name="form"),
]

report_routes = [
    path("", reports.index, name="reports"),
    path("<uuid:id>/", reports.show, name="report"),
    path("<uuid:id>/download.<slug:extension>", reports.download, name="download-report"),
    path("<uuid:id>/copy/", reports.copy, name="copy-report"),
    path("<uuid:id>/hand-in/", reports.hand_in, name="hand-in"),
    path("<uuid:id>/publish/", reports.publish, name="publish-report"),
    path("<uuid:id>/links/", reports.share, name="share-report"),
    path("<uuid:id>/delete/", reports.delete, name="delete-report"),
    path("<uuid:id>/edit/", writing.edit, name="edit-report"),
    path("<uuid:id>/rename/", writing.rename, name="rename-report"),
    path("<uuid:id>/methods/", writing.methods, name="report-methods"),
    path("<uuid:id>/blocks/", writing.add_text, name="add-block"),
    path("<uuid:id>/blocks/<uuid:block>/", writing.save, name="save-block"),
    path("<uuid:id>/blocks/<uuid:block>/move/", writing.move, name="move-block"),
    path("<uuid:id>/blocks/<uuid:block>/remove/", writing.remove, name="remove-block"),
]

group_routes = [
    path("", groups.index, name="groups"),
    path("join/<slug:token>/", groups.join, name="join-group"),
    path("<uuid:id>/", groups.show, name="group"),
    path("<uuid:id>/hand-ins.zip", groups.download, name="download-hand-ins"),
    path("<uuid:id>/invitation/", groups.set_invitation, name="group-invitation"),
    path("<uuid:id>/rename/", editing.rename, {"model": Group}, name="rename-group"),
    path("<uuid:id>/worksheet/", groups.add_worksheet, name="add-worksheet"),
    path("<uuid:id>/leave/", groups.leave, name="leave-group"),
    path("<uuid:id>/members/<int:member_id>/remove/", groups.remove_member, name="remove-member"),
    path("<uuid:id>/delete/", groups.end, name="end-group"),
]


def _editing(model: type[Corpus | VectorSet], noun: str) -> list[URLPattern]:
    views = {"rename": editing.rename, "delete": editing.delete, "publish": editing.publish}
    return [
        path(f"{verb}/", view, {"model": model}, name=f"{verb}-{noun}")
        for verb, view in views.items()
    ]


urlpatterns = [
    path("", home.home, name="home"),
    path("library/delete/", deleting.several, name="delete-several"),
    path("guide/", guide.show, name="guide"),
    path("glossary/", home.glossary, name="glossary"),
    path("healthz", home.health, name="health"),
    path("sign-up/", signing_in.sign_up, name="sign-up"),
    path("sign-in/", signing_in.sign_in, name="sign-in"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("password/", signing_in.change_password, name="password"),
    path("join/<slug:token>/", signing_in.sign_up, name="join"),
    path("join/<slug:token>/once/", signing_in.sign_in_once, name="sign-in-once"),
    path("oidc/", include(university.urls)),
    path("reset/", signing_in.ask_for_reset, name="ask-for-reset"),
    path("reset/<slug:uidb64>/<slug:token>/", signing_in.reset_password, name="reset-password"),
    path("account/", profile.show, name="account"),
    path("account/email/", profile.set_email, name="set-email"),
    path("account/delete/", profile.delete, name="delete-account"),
    path("keys/new/", profile.new_key, name="new-key"),
    path("keys/<uuid:id>/revoke/", profile.revoke_key, name="revoke-key"),
    path("invitations/new/", profile.invite, name="invite"),
    path(
        "invitations/<uuid:id>/withdraw/", profile.withdraw_invitation, name="withdraw-invitation"
    ),
    path("admin/", admin.site.urls),
    path("api/v1/", v1.urls),
    path("corpora/new/", adding.add_text, name="add-text"),
    path("samples/<slug:name>/", adding.add_sample, name="add-sample"),
    path("corpora/<uuid:id>/", corpus.show, name="corpus"),
    path("corpora/<uuid:id>/", include(_editing(Corpus, "corpus"))),
    path("vector-sets/<uuid:id>/", include(_editing(VectorSet, "vector-set"))),
    path("corpora/<uuid:id>/readings/", corpus.reread, name="reread"),
    path("corpora/<uuid:id>/receipt.csv", corpus.receipt, name="receipt"),
    path("corpora/<uuid:id>/words.csv", corpus.words, name="words"),
    path("corpora/<uuid:id>/split/", splitting.split, name="split"),
    path("corpora/<uuid:id>/metadata/", metadata.show, name="corpus-metadata"),
    path("corpora/<uuid:id>/metadata.csv", metadata.download, name="corpus-metadata-csv"),
    path("corpora/<uuid:id>/columns/", columns.index, name="columns"),
    path("corpora/<uuid:id>/rows.<slug:extension>", columns.download, name="corpus-rows"),
    path("corpora/<uuid:id>/ratings/", rating.rate, name="rate"),
    path("corpora/<uuid:id>/labels/", curating.label, name="label"),
    path("columns/<uuid:id>/", columns.show, name="column"),
    path("columns/<uuid:id>/delete/", columns.delete, name="delete-column"),
    path("corpora/<uuid:id>/files/", adding.add_files, name="add-files"),
    path("corpora/<uuid:id>/start/", training.start, name="start"),
    path("corpora/<uuid:id>/train/", training.train, name="train"),
    path("jobs/<uuid:id>/", jobs.show, name="job"),
    path("jobs/<uuid:id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<uuid:id>/dismiss/", jobs.dismiss, name="dismiss-job"),
    path("sweeps/<uuid:id>/", sweeps.show, name="sweep"),
    path("sweeps/<uuid:id>/cancel/", sweeps.cancel, name="cancel-sweep"),
    path("ready-made/", shelf.index, name="shelf"),
    path("ready-made/<slug:name>/", shelf.show, name="ready-made"),
    path("vector-sets/import/", importing.import_vectors, name="import-vectors"),
    path("vector-sets/<uuid:id>/", overview.show, name="vector-set"),
    path("vector-sets/<uuid:id>/<slug:tab>/verdict/", overview.finding, name="finding"),
    path("vector-sets/<uuid:id>/links/", links.links, name="links"),
    path("vector-sets/<uuid:id>/resamples/", resamples.runs, name="resample"),
    path("vector-sets/<uuid:id>/benchmarks/", lists.add_benchmark, name="add-benchmark"),
    path("vector-sets/<uuid:id>/debiased/", debiasing.save, name="save-debiased"),
    path("vector-sets/<uuid:id>/edited-senses/", senses.edit, name="edit-senses"),
    path("vector-sets/<uuid:id>/findings/", adding_to_report.add, name="add-finding"),
    path("vector-sets/<uuid:id>/columns/", columns.save_answer, name="save-column"),
    path("vector-sets/<uuid:id>/keep/", curating.keep, name="keep"),
    path("vector-sets/<uuid:id>/apply/", curating.apply, name="apply"),
    path("reports/", include(report_routes)),
    path("r/<slug:token>/", reports.show, name="shared-report"),
    path("r/<slug:token>/download.<slug:extension>", reports.download, name="shared-file"),
    path("report-links/<int:id>/revoke/", reports.revoke, name="revoke-report-link"),
    path("groups/", include(group_routes)),
    path("lists/<uuid:id>/publish/", editing.publish, {"model": WordList}, name="publish-list"),
    path("lists/", lists.index, name="materials"),
    path("lists/save/", lists.save_list, name="save-list"),
    path("lists/concepts/", lists.save_concept, name="save-concept"),
    path("lists/<uuid:id>/delete/", lists.delete_list, name="delete-list"),
    path("benchmarks/<uuid:id>/delete/", lists.delete_benchmark, name="delete-benchmark"),
    path("links/", links.all_links, name="all-links"),
    path("corpora/<uuid:id>/links/", links.corpus_links, name="corpus-links"),
    path("links/<int:id>/revoke/", links.revoke, name="revoke-link"),
    path("vector-sets/", include(shareable)),
    path("s/<slug:token>/", links.open_link, name="open-link"),
    path("s/<slug:token>/", include(shareable)),
]
