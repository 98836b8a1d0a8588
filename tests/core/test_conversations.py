"""Subtitles, chats and mail: the words that people said, with who said them and when."""

import json
import mailbox
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files import documents, metadata


def column(corpus, name):
    return [cells.get(name) for cells in metadata(corpus)]


SUBTITLES = {
    "SRT": "1\n00:00:01,200 --> 00:00:03,900\n{\\an8}<i>ANN: Where did</i>\n[door creaks]\n\n"
    '2\n00:00:04,000 --> 00:00:05,000\n<font color="red">you go?</font>\n\n'
    "3\n00:01:04,100 --> 00:01:06,000\nBOB: To room\n12\n",
    "SRT without blank lines": "1\n0:0:1,2 --> 0:0:3,9\nANN: Where did you go?\n"
    "2\n00:01:04,100 --> 00:01:06,000\nBOB: To room 12",
    "WebVTT": "WEBVTT - no\nKind: no\n\nSTYLE\n::cue { color: no }\n\nfirst-cue\n"
    "00:01.200 --> 00:03.900 align:start\n<v.loud ANN>Where&nbsp;did <c.a>you</c> go?</v>\n\n"
    "NOTE no\nno\n\nsecond\n01:04.100 --> 01:06.000\n<v BOB>To room 12\n\nNOTE no",
    "SBV": "0:00:01.200,0:00:03.900\n>> ANN: Where did you go?\n\n"
    "0:01:04.100,0:01:06.000\n>> BOB: To room 12",
    "SubStation": "[Script Info]\nTitle: no\n\n[Events]\nFormat: Layer, Start, End\n"
    "Dialogue: 0,0:00:01.20,0:00:03.90,Default,ANN,0,0,0,,{\\i1}Where did\\Nyou go?\n"
    "Dialogue: 0,0:01:04.10,0:01:06.00,Default,BOB,0,0,0,,To room, 12\n",
}


@pytest.mark.parametrize("kind", SUBTITLES)
def test_subtitles(read, kind):
    corpus = read(SUBTITLES[kind])
    assert documents(corpus) == ["where did you go", "to room 12"]
    assert metadata(corpus) == [
        {"speaker": "ANN", "time": "00:00:01"},
        {"speaker": "BOB", "time": "00:01:04"},
    ]


def vtt(*cues):
    timed = (f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}" for n, cue in enumerate(cues))
    return "\n\n".join(["WEBVTT", *timed])


def test_scrolling_captions_are_read_once_and_true_repeats_stay(read):
    scrolling = vtt(" \none<00:00:00.500><c> two</c>", "one two", "one two\nthree", "three\nfour")
    assert documents(read(scrolling)) == ["one two three four"]
    assert documents(read(vtt("No!", "No!", "No!"))) == ["no", "no", "no"]


def test_a_name_before_a_colon_is_a_speaker_only_if_most_cues_have_one(read):
    meeting = read(vtt("Ann Lee: Shall we start?", "Bob: Yes."))
    assert column(meeting, "speaker") == ["Ann Lee", "Bob"]
    assert documents(read(vtt("Listen: it rains.", "Yes.")))[0] == "listen it rains"


CHATS = [
    ("13/02/2024, 09:14 - {}: {}", "13/02/2024"),
    ("2/13/24, 9:14\u202fAM - {}: {}", "2/13/24"),
    ("13.02.24, 9:14 vorm. - {}: {}", "13/02/24"),
    ("13/2/24 9:14 a.\xa0m. - {}: {}", "13/2/24"),
    ("13/2/24, 9:14 da manhã - {}: {}", "13/2/24"),
    ("13-02-2024 09:14 - {}: {}", "13/02/2024"),
    ("13/02/2024 à 09:14 - {} : {}", "13/02/2024"),
    ("13.2.2024 klo 9.14 - {}: {}", "13/2/2024"),
    ("2024-02-13, 9:14 a.m. - {}: {}", "2024-02-13"),
    ("2024/2/13 上午9:14 - {}: {}", "2024-02-13"),
    ("2024. 2. 13. 오전 9:14 - {}: {}", "2024-02-13"),
    ("١٣\u200f/٢\u200f/٢٠٢٤، ٩:١٤ ص - {}: {}", "13/2/2024"),
    ("[13/02/2024, 09:14:05] {}: {}", "13/02/2024"),
    ("\u200e[2/13/24, 9:14:05\u202fAM] ~\u202f\u202a{}\u202c: {}", "2/13/24"),
    ("[09:14, 13/02/2024] {}: {}", "13/02/2024"),
    ("13/02/2024, 09:14:05: {}: {}", "13/02/2024"),
    ("[2024-02-13 09:14:05] {}: {}", "2024-02-13"),
    ("2024년 2월 13일 오전 9:14, {} : {}", "2024-02-13"),
    ("--------------- 2024년 2월 13일 화요일 ---------------\n[{}] [오전 9:14] {}", "2024-02-13"),
    ("2024/02/13(Tue)\n09:14\t{}\t{}", "2024-02-13"),
    ("Tue, 13/02/2024\n09:14\t{}\t{}", "13/02/2024"),
    ("[2024-02-13 09:14:05] <{}> {}", "2024-02-13"),
    ("09:14 <@{}> \x1b[1m{}\x1b[0m", None),
    ("09:14:05 From {} to Everyone:\n\t{}", None),
    ("[00:09:14] {}: {}", None),
    ("{} (09:14):\n{}", None),
    ("{}   9:14\n{}\n", None),
    ("{}, [13.02.2024 09:14]\n{}", "13/02/2024"),
    ("[13-Feb-24 09:14 AM] {}\n{}\n\n{{Reactions}}\nno\n", "13-Feb-24"),
    ("2024-02-13 09:14:05 {}(10001)\n{}\n", "2024-02-13"),
]
SAID = [("Ann", "Is it open"), ("Bob", "Until 12:30 - note: no rye\nor wheat"), ("Ann", "Thanks")]


@pytest.mark.parametrize(("line", "date"), CHATS, ids=range(len(CHATS)))
def test_chats_of_each_program_and_locale(read, line, date):
    corpus = read("\r\n".join(line.format(*message) for message in SAID), encoding="utf-8")
    assert documents(corpus) == ["is it open", "until 12 30 note no rye or wheat", "thanks"]
    assert column(corpus, "speaker") == ["Ann", "Bob", "Ann"]
    assert column(corpus, "date") == [date] * 3


def test_a_chats_notices_are_left_out_and_counted(read):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        "Ann added Bob",
        "Ann: <Medien ausgeschlossen>",
        "Ann: IMG-20240213-WA0001.jpg (file attached)\nour dog",
        "Bob: This message was deleted",
        "Bob: \u200eBild weggelassen",
        "Bob: so sweet <This message was edited>",
    ]
    chat = "\n".join(f"13/02/2024, 09:14 - {line}" for line in lines)
    corpus = read(chat)
    assert documents(corpus) == ["our dog", "so sweet"]
    assert "Left out 7 notices" in str(corpus.files[0])
    assert "deleted" in read(chat, drop_furniture=False).words
    assert documents(read(chat, where="speaker = Bob")) == ["so sweet"]


def test_telegrams_web_pages(read):
    date = '<div class="pull_right date details" title="13.02.2024 09:14:05 UTC+01:00">09:14</div>'
    corpus = read(
        (
            "messages.html",
            '<!DOCTYPE html><html><div class="text bold">no</div><div class="history">'
            '<div class="message service"><div class="body details">no</div></div>'
            f'<div class="message default">{date}<div class="from_name">\nAnn\n</div>'
            '<div class="text">O<strong>ne</strong><br>two</div></div>'
            f'<div class="message default joined">{date}<div class="forwarded body">'
            '<div class="from_name">no</div><div class="text">three</div></div></div></div>',
        )
    )
    assert documents(corpus) == ["one two", "three"]
    assert metadata(corpus) == [{"speaker": "Ann", "date": "13/02/2024", "time": "09:14:05"}] * 2


def test_a_slack_export(read):
    sent = {"type": "message", "ts": "1707815645.000200", "user": "U1"}
    text = "<@U2> see <https://example.org|the menu> &amp; say :smile:"
    messages = [
        sent | {"subtype": "channel_join", "text": "no"},
        sent | {"text": text, "user_profile": {"real_name": "Ann"}, "blocks": [{"text": text}]},
    ]
    corpus = read(("2024-02-13.json", json.dumps(messages)))
    assert documents(corpus) == ["see the menu say"]
    assert metadata(corpus) == [{"speaker": "Ann", "date": "2024-02-13 09:14"}]


def mail(body, sender="Zoë Doe <zoe@example.org>", **content):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "Thé"
    message["Date"] = "Tue, 5 Mar 2024 10:00:00 +0100"
    message.set_content(body, **content)
    return message


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["From", "café", "12:30", "=", " ", "\n", "long " * 20]), max_size=12),
    st.sampled_from(["utf-8", "iso-8859-1", "utf-16"]),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
)
def test_a_mailbox_gives_each_body_however_it_is_encoded(
    read, tmp_path_factory, parts, charset, transfer
):
    body, path = "Hello\n" + " ".join(parts), tmp_path_factory.mktemp("mail") / "Inbox"
    message = mail(body, charset=charset, cte="base64" if charset == "utf-16" else transfer)
    box = mailbox.mbox(path)
    box.add(message)
    message.add_alternative("<p>no</p>", subtype="html")
    message.add_attachment("no", filename="no.txt")
    box.add(message)
    box.close()
    corpus = read(path)
    assert documents(corpus) == documents(read(body, documents="file", encoding="utf-8")) * 2
    cells = {"speaker": "Zoë Doe", "date": "2024-03-05 10:00", "subject": "Thé"}
    assert metadata(corpus) == [cells] * 2


REPLIES = [
    "Yes\nplease\n\nOn Tue, 5 Mar 2024 at 10:00, Ann Lee <\nann@example.org> wrote:\n\n> no\n>> no",
    "Ann writes:\n> no\nYes\n> no\n\nplease\n-- \nno\nno",
    "Yes please\n\nW dniu 5.03.2024 o 10:00, Ann pisze:\n> no",
    "Yes please\n\n-----Original Message-----\nFrom: Ann\nSent: Tuesday\nTo: Bob\n\nno",
    "Yes please\n\nVon: Ann\nGesendet: 5. März 2024\nAn: Bob\nBetreff: no\n\nno",
    "Yes please\n\n" + "_" * 32 + "\nDa: Ann\nInviato: martedì\nOggetto: no\n\nno",
    "Yes please\n\nLe 5 mars 2024 à 10:00, Ann <ann@example.org> a\nécrit :\nno",
    "Yes please\n\nAm 05.03.2024 um 10:00 schrieb Ann Lee:\nno",
    "Yes please\n\nBegin forwarded message:\n\nFrom: Ann\nSubject: no\n\nno",
    "Yes please\n\n*From:* Ann\n*To:* a@example.org,\nb@example.org\n*Subject:* no\nno",
    "Yes please\n\nSubject: no\nDate: 5 March\nFrom: Ann\n\nno",
    "Yes please\n\nSent from my iPhone\n\nOn 5 Mar 2024, at 10:00, Ann wrote:\n\nno",
    '<div>Yes <b>please</b></div><div class="gmail_quote"><div>On Tue, Mar 5, 2024 Ann wrote:<br>'
    "</div><blockquote>no<blockquote>no</blockquote>no</blockquote></div>",
    "<style>no</style><p>Yes please</p><hr><div><b>From:</b> Ann<br><b>Sent:</b> 5 March 2024<br>"
    "<b>Subject:</b> no</div><p>no</p>",
]


@pytest.mark.parametrize("body", REPLIES, ids=range(len(REPLIES)))
def test_quoted_replies_are_left_out(read, body):
    content = bytes(mail(body, subtype="html" if body[0] == "<" else "plain"))
    corpus = read(content)
    assert documents(corpus) == ["yes please"]
    assert "quoted or forwarded text in 1 message" in str(corpus.files[0])
    assert "no" in read(content, drop_quotes=False).words


@pytest.mark.parametrize(
    "body",
    [
        "On this, Mill wrote:\nliberty comes last",
        "On liberty in 1859, Mill wrote:\nthis comes last",
        "Tickets\nFrom: Paris\nTo: Rome\nwhich comes last",
        "Come along\nDate: 5 March\nTo: the hall\nwhich comes last",
        "Part one\n" + "_" * 32 + "\nthis comes last",
    ],
)
def test_a_writers_own_words_are_not_taken_for_a_quotation(read, body):
    assert documents(read(bytes(mail(body)))) == documents(read(body, documents="file"))


def test_spaces_at_the_ends_of_a_mails_lines_change_nothing(read):
    content = bytes(mail("café " * 30, cte="quoted-printable"))
    assert read(content.replace(b"\n", b"  \n")).words == ["café"]


def test_malformed_headers_lose_no_text(read):
    content = (
        b'From: "Ann <a@@>\nDate: soon\nSubject: caf\xe9 =?no?Q?x?=\n'
        b"Content-Type: text/plain; charset=unknown\n\nThe caf\xc3\xa9 is open"
    )
    assert documents(read(("a.eml", content))) == ["the café is open"]


@pytest.mark.parametrize(
    "text",
    [
        "13/02/2024, 09:14 - Woke late\n14/02/2024, 10:00 - Rain all day\n",
        "[2024-02-13 09:14:05] INFO: started\n[2024-02-13 09:14:06] ERROR: stopped\n",
        "2024-02-13 09:14:05 server started\n2024-02-13 09:14:06 disk is full\n",
        "2024-02-13 09:14:05 server started\n2024-02-13 09:14:06 loading a:b\n" * 5,
        "From: the Governor\nTo: the Assembly\nSubject: roads\n\nGentlemen, the roads are bad.",
        "From here we walked on.\nNote: it rained.\nAlso: it snowed.",
        "ROMEO:\nIt is 12:30 already.\n\nJULIET:\nSo late?",
    ],
    ids=range(7),
)
def test_prose_that_looks_a_little_like_a_conversation_is_read_whole(read, text):
    assert read(text).files[0].format == "text"


@pytest.mark.parametrize(
    "options",
    [{"format": "text"}, {"tokenizer": "letters"}, {"tokenizer": "whitespace"}],
)
def test_a_chat_can_be_read_as_it_is(read, options):
    assert "ann" in " ".join(read("13/02/2024, 09:14 - Ann: Hello", **options).words)


@pytest.mark.parametrize(
    "message",
    [
        {
            "from": "Ann",
            "date": "2024-02-13T09:14:05",
            "text": ["Is it ", {"type": "bold", "text": "open"}],
            "text_entities": [
                {"type": "plain", "text": "Is it "},
                {"type": "bold", "text": "open"},
            ],
        },
        {"sender_name": "Ann", "timestamp_ms": 1707815645000, "content": "Is it open"},
        {
            "author": {"name": "Ann"},
            "timestamp": "2024-02-13T09:14:05+00:00",
            "content": "Is it open",
        },
    ],
    ids=["Telegram", "Messenger", "Discord"],
)
def test_chats_in_json(read, message):
    corpus = read(json.dumps({"name": "Us", "messages": [message] * 3}))
    assert documents(corpus) == ["is it open"] * 3
    assert "Ann" in metadata(corpus)[0].values()


@pytest.mark.parametrize(
    "envelope",
    [
        "From - Mon Oct 16 2023 16:18:56 GMT-0700",
        "From ann@example.org 2023-10-16T16:18:56Z",
        "From ???@??? Mon, 16 Oct 2023 16:18:56 +0000",
        "From MAILER-DAEMON",
        "From ",
    ],
)
def test_a_mailbox_is_split_whatever_its_from_lines_say(read, envelope):
    bodies = ["Yes\n\nFrom what I hear\nNote: it rains", "Well\n>From here on", "Done"]
    box = "".join(f"{envelope}\nX-Status: 1\nFrom: Ann <a@example.org>\n\n{b}\n\n" for b in bodies)
    corpus = read(("inbox", box))
    assert documents(corpus) == ["yes from what i hear note it rains", "well from here on", "done"]
    assert column(corpus, "speaker") == ["Ann"] * 3


@pytest.mark.parametrize(
    ("plain", "rich", "expected"),
    [
        ("View this mail in your browser.", "<p>Lunch at one</p>", "lunch at one"),
        ("Lunch at", "<p>Lunch at one, with soup</p>", "lunch at one with soup"),
        ("Lunch at one\n> no", "<p>Lunch at one</p><div>no</div>", "lunch at one"),
        ("soup " * 70, "<p>Our logo</p>", " ".join(["soup"] * 70)),
    ],
    ids=["stub", "cut short", "the same", "picture"],
)
def test_of_a_mails_forms_the_one_with_the_message_is_read(read, plain, rich, expected):
    message = EmailMessage()
    message.set_content(plain)
    message.add_alternative(rich, subtype="html")
    assert documents(read(("a.eml", bytes(message)))) == [expected]
