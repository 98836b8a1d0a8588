"""Two classes on one portal: what each member sees, hands in and keeps."""

import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.test import Client
from django.utils.timezone import now

from embeddings.models import Corpus, Group, Report, VectorSet, WordList
from embeddings.models.owned import delete_account
from embeddings.services import groups
from embeddings.services.reports import editing
from tests import data
from tests.web.conftest import Member
from tests.web.reporting import add, trained, unzipped

pytestmark = pytest.mark.slow


def group_of(leader, name, *members):
    leader.post("/groups/", {"name": name})
    group = Group.objects.get(name=name)
    for member in members:
        member.post(group.invitation_url)
    return group


def open_to(member, thing, *chosen):
    area = "/lists/" if isinstance(thing, WordList) else thing.get_absolute_url()
    address = f"{area}{thing.id}/" if isinstance(thing, WordList) else area
    return member.post(f"{address}publish/", {"groups": [group.id for group in chosen]})


@pytest.fixture
def school(world, owner, stranger, work, django_user_model):
    """The owner teaches Ada and Ben, and has opened everything to them. The stranger teaches Ada
    too, in another class."""
    ada, ben = (Member(django_user_model.objects.create_user(name)) for name in ("ada", "ben"))
    group, other = group_of(owner, "Rhetoric", ada, ben), group_of(stranger, "Physics", ada)
    worksheet = add(owner, work, world.vectors, "word", "word=apple", name="Week 1")
    words = WordList.objects.create(owner=owner.user, name="Orchard", text="apple pear")
    for thing in (world.corpus, world.vectors, worksheet, words):
        open_to(owner, thing, group)
    return SimpleNamespace(ada=ada, ben=ben, group=group, other=other, worksheet=worksheet)


def status(member, thing, page=""):
    return member.get(thing.get_absolute_url() + page).status_code


def hand_in(member, report, group):
    member.post(f"/reports/{report.id}/hand-in/", {"group": group.id})
    return report.hand_ins.first()


def test_two_classes_see_nothing_of_each_other(world, owner, stranger, school):
    things = (world.corpus, world.vectors, school.worksheet, school.group)
    assert [status(school.ben, thing) for thing in things] == [200] * 4
    assert [status(stranger, thing) for thing in things] == [404] * 4
    for page in ("/", "/reports/", "/groups/", "/lists/", school.other.get_absolute_url()):
        text = stranger.get(page).text
        assert not any(name in text for name in ("file0", "Week 1", "Orchard", "Rhetoric", ">ben"))
    assert "Orchard (owner)" in school.ben.get(f"{world.url}/similarity/").text
    page = school.ben.get(school.group.get_absolute_url()).text
    assert "Week 1" in page
    assert ">ada" not in page
    assert school.group.token not in page
    assert open_to(owner, world.corpus, school.other).status_code == 409
    assert list(world.corpus.groups.all()) == [school.group]


def test_an_invitation_joins_nobody_unasked_and_can_be_replaced(owner, stranger):
    group = group_of(owner, "Rhetoric")
    first = group.invitation_url
    assert "Join the class" in stranger.get(first).text
    assert group.members.count() == 1
    assert group.token in owner.get("/links/").text
    owner.post(f"/groups/{group.id}/invitation/", {"open": ""})
    assert stranger.post(first).status_code == 404
    second = Group.objects.get().invitation_url
    owner.post(f"/groups/{group.id}/invitation/")
    assert stranger.post(second).status_code == 404


def test_a_newcomer_returns_to_the_invitation_after_signing_up(owner):
    group, newcomer = group_of(owner, "Rhetoric"), Client()
    assert "Sign up" in newcomer.get(group.invitation_url).text
    values = {"username": "new", "password1": "plums and wrens", "password2": "plums and wrens"}
    assert "Join the class" in newcomer.post("/sign-up/", values, follow=True).text
    assert newcomer.get("/").status_code == 200


def test_a_worksheet_is_copied_answered_and_handed_in(world, owner, stranger, work, school):
    ada, ben, group = school.ada, school.ben, school.group
    ada.post(f"/reports/{school.worksheet.id}/copy/")
    draft = Report.objects.get(owner=ada.user)
    own = trained(ada, work, data.topic_table(200), "essays.csv")
    unused = trained(ada, work, data.topic_table(100), "diary.csv")
    add(ada, work, own, "word", "word=pear", draft, caption="First thoughts")
    assert [status(owner, each) for each in (draft, own, own.corpus)] == [404] * 3

    frozen = hand_in(ada, draft, group)
    assert hand_in(ada, draft, group) == frozen
    block = draft.blocks.last()
    ada.post(f"/reports/{draft.id}/blocks/{block.id}/", {"text": "Second thoughts", "revision": 1})
    kept = frozen.blocks.last()
    assert (
        ada.post(
            f"/reports/{frozen.id}/blocks/{kept.id}/", {"text": "x", "revision": 1}
        ).status_code
        == 409
    )
    page = owner.get(frozen.get_absolute_url())
    assert "First thoughts" in page.text
    assert page.text.count("<mark>pear") == 15
    for entry in page.context["document"].entries:
        assert "<mark>" in owner.get(entry.live_url).text
    assert "essays" not in owner.get("/").text
    assert [status(owner, each) for each in (draft, unused, unused.corpus)] == [404] * 3
    for other in (ben, stranger):
        assert [status(other, each) for each in (frozen, own, own.corpus)] == [404] * 3
        assert other.get(f"/groups/{group.id}/hand-ins.zip").status_code == 404

    later = hand_in(ada, draft, group)
    page = owner.get(f"{group.get_absolute_url()}?worksheet={school.worksheet.id}")
    assert [(s.member.username, s.hand_ins) for s in page.context["standings"]] == [
        ("ada", [later, frozen]),
        ("ben", []),
    ]
    files = unzipped(owner.get(f"/groups/{group.id}/hand-ins.zip?format=html").getvalue())
    assert list(files) == ["ada-week-1.html", "handed-in.csv"]
    assert b"Second thoughts" in files["ada-week-1.html"]
    assert files["handed-in.csv"].decode().splitlines()[-1] == "ben,,,"


def test_handing_in_does_not_open_what_another_class_shared(world, stranger, work, school):
    draft = add(school.ada, work, world.vectors, "word", "word=apple")
    page = stranger.get(hand_in(school.ada, draft, school.other).get_absolute_url()).text
    assert "Strongest contexts" in page
    assert "<mark>" not in page
    assert "Open the live view" not in page
    assert [status(stranger, each) for each in (world.vectors, world.corpus)] == [404, 404]


@pytest.mark.parametrize("how", ["leaves", "is removed", "the group ends", "the teacher goes"])
def test_everyone_keeps_their_own_work(world, owner, work, school, how):
    ada, group = school.ada, school.group
    ada.train(world.corpus, dim=3)
    work()
    own = VectorSet.objects.get(owner=ada.user)
    draft = add(ada, work, own, "word", "word=apple")
    frozen = hand_in(ada, draft, group)
    open_to(ada, own, group)
    assert status(school.ben, own) == 200
    if how == "leaves":
        ada.post(f"/groups/{group.id}/leave/")
    elif how == "is removed":
        owner.post(f"/groups/{group.id}/members/{ada.user.id}/remove/")
    elif how == "the group ends":
        owner.post(f"/groups/{group.id}/delete/")
    else:
        delete_account(owner.user)
    assert [status(ada, each) for each in (own, draft, frozen)] == [200] * 3
    assert "<mark>" not in ada.get(frozen.get_absolute_url()).text
    assert status(ada, world.corpus) == status(school.ben, own) == 404
    assert Corpus.objects.count() == (how != "the teacher goes")
    if how == "the teacher goes":
        return
    assert (status(owner, frozen), status(ada, group)) == (200, 404)
    page = owner.get(group.get_absolute_url()).text
    assert frozen.get_absolute_url() in page
    assert "Has left" in page
    (standing,) = (each for each in groups.standings(group) if each.hand_ins)
    assert standing.latest == [frozen]
    owner.post(f"/groups/{group.id}/delete/", {"delete": ""})
    assert (status(owner, frozen), status(ada, frozen)) == (404, 200)


def test_queued_work_stops_when_its_owner_has_left(world, owner, work, school):
    school.ada.train(world.corpus, dim=3)
    school.ada.post(f"/groups/{school.group.id}/leave/")
    work()
    assert not VectorSet.objects.filter(dim=3)
    assert owner.post(f"/groups/{school.group.id}/leave/").status_code == 409


def entries(member, report):
    return member.get(report.get_absolute_url()).context["document"].entries


def test_deleting_her_corpus_takes_only_passages_from_a_teacher(owner, stranger, work, school):
    ada, vectors = school.ada, trained(owner, work, data.topic_table(200))
    for thing in (vectors, vectors.corpus):
        open_to(owner, thing, school.group)
    draft = add(ada, work, vectors, "groups", "word=the&by=topic")
    add(ada, work, vectors, "search", "query=apple", draft)
    before, elsewhere = hand_in(ada, draft, school.group), hand_in(ada, draft, school.other)
    whole = [each.finding.without_passages() for each in entries(owner, before)]
    vectors.corpus.delete()
    editing.rename(draft, "Later")
    for frozen in (before, hand_in(ada, draft, school.group)):
        assert [each.finding for each in entries(owner, frozen)] == whole
        assert "not been shared with you" not in owner.get(frozen.get_absolute_url()).text
        assert not any(each.live_url for each in entries(owner, frozen))
    # The other teacher could not read it, and deleting it shows them no more.
    assert entries(stranger, elsewhere)[1].finding is None


def test_a_hand_ins_live_view_outlasts_the_closing_of_the_corpus(world, owner, work, school):
    school.ada.train(world.corpus, dim=3)
    work()
    draft = add(school.ada, work, VectorSet.objects.get(dim=3), "uses", "word=apple")
    frozen = hand_in(school.ada, draft, school.group)
    open_to(owner, world.corpus)
    page = owner.get(entries(owner, frozen)[0].live_url)
    assert page.status_code == 200
    assert "<mark>apple" in page.text
    assert not entries(school.ada, frozen)[0].live_url


def test_only_the_last_version_is_downloaded_once_the_draft_is_deleted(world, owner, work, school):
    ada, group = school.ada, school.group
    draft, other = (add(ada, work, world.vectors, "neighbors", "word=apple") for _ in range(2))
    for each in (other, draft):
        hand_in(ada, each, group)
    editing.rename(draft, "Final")
    hand_in(ada, draft, group)
    Report.objects.filter(id__in=[draft.id, other.id]).delete()
    files = unzipped(owner.get(f"/groups/{group.id}/hand-ins.zip?format=html").getvalue())
    assert list(files) == ["ada-final.html", "ada-paper.html", "handed-in.csv"]


def test_publishing_a_report_offers_what_it_needs(world, owner, stranger, work):
    group = group_of(owner, "Rhetoric", stranger)
    report = add(owner, work, world.vectors, "word", "word=apple")
    unrelated = trained(owner, work, data.topic_table(100))
    page = owner.get(report.get_absolute_url()).text
    offered = re.findall(r'name="also" value="([^"]+)">', page)
    assert offered == [str(world.vectors.id), str(world.corpus.id)]

    def publish(*also):
        values = {"groups": group.id, "also": [each.id for each in also]}
        return owner.post(f"/reports/{report.id}/publish/", values, follow=True).text

    assert f"cannot open “{world.corpus.name}”" in publish(world.vectors, unrelated)
    things = (world.vectors, world.corpus, unrelated)
    assert [status(stranger, each) for each in things] == [200, 404, 404]
    assert "cannot open" not in publish(world.corpus)
    assert "<mark>" in stranger.get(report.get_absolute_url()).text
    assert not Corpus.objects.filter(published=True)


@pytest.mark.parametrize(
    ("sign_up", "may_invite", "admits"),
    [("invitation", True, True), ("invitation", False, False), ("closed", True, False)],
)
def test_a_groups_link_admits_newcomers_if_its_leader_may_invite(
    owner, settings, sign_up, may_invite, admits
):
    settings.SIGN_UP = sign_up
    if may_invite:
        owner.user.user_permissions.add(Permission.objects.get(codename="add_invitation"))
    group, newcomer = group_of(owner, "Rhetoric"), Client()
    address = f"/join/{group.token}/"
    assert (f'href="{address}"' in newcomer.get(group.invitation_url).text) == admits
    values = {"username": "new", "password1": "plums and wrens", "password2": "plums and wrens"}
    assert ("Join the class" in newcomer.post(address, values, follow=True).text) == admits
    owner.post(f"/groups/{group.id}/invitation/")
    assert Client().post(address, values | {"username": "late"}).status_code == 403


def test_the_migration_finds_the_versions_of_a_deleted_draft(owner):
    def handed_in(name, **fields):
        return Report.objects.create(owner=owner.user, name=name, handed_in=now(), **fields)

    draft = Report.objects.create(owner=owner.user, name="Kept")
    reports = [handed_in("Kept", draft=draft), *map(handed_in, ["Week 1", "Week 1", "Week 2"])]
    migration = import_module("embeddings.migrations.0013_personal_words_and_versions")
    migration.tell_versions_apart(apps, None)
    kept, first, second, other = (Report.objects.get(id=each.id).version_of for each in reports)
    assert kept == draft.id
    assert first == second
    assert len({kept, first, other, None}) == 4
