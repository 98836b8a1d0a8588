"""Writes made-up items as the exports of bibliographies, news archives, TEI corpora and X."""

import html
import json
import textwrap
from datetime import date
from typing import NamedTuple

from tests import files


class Item(NamedTuple):
    title: str
    text: str
    day: date
    source: str


def _wrapped(first, text, indent):
    lines = textwrap.wrap(text, 60, break_on_hyphens=False)
    return f"{first}{('|' + indent).join(lines)}\n".replace("|", "\n") if lines else ""


def ris(items):
    return "".join(
        f"TY  - JOUR\nAU  - Roe, A.\nAU  - Poe, B.\nTI  - {each.title}\nT2  - {each.source}\n"
        f"{_wrapped('AB  - ', each.text, '')}PY  - {each.day:%Y/%m/%d}/\nN1  - unread\nER  - \n\n"
        for each in items
    )


def medline(items):
    return "".join(
        f"PMID- {n}\nDCOM- 20240101\nDP  - {each.day:%Y %b}\n"
        f"{_wrapped('TI  - ', each.title, ' ' * 6)}"
        f"{_wrapped('AB  - ', each.text, ' ' * 6)}FAU - Roe, A.\nAU  - Roe A\nAD  - Unread Street\n"
        f"      Unread Town\nFAU - Poe, B.\nJT  - {each.source}\nSO  - unread\n\n"
        for n, each in enumerate(items, 1)
    )


def web_of_science(items):
    records = "".join(
        f"PT J\nAF Roe, A.\n   Poe, B.\n{_wrapped('TI ', each.title, '   ')}SO {each.source}\n"
        f"{_wrapped('AB ', each.text, '   ')}CR Unread, 2001\n   Unread, 2002\n"
        f"PY {each.day.year}\nER\n\n"
        for each in items
    )
    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{records}EF"


def web_of_science_table(items):
    return "PT\tAU\tTI\tSO\tAB\tPY\tUT\n" + "".join(
        f"J\tRoe, A.; Poe, B.\t{each.title}\t{each.source}\t{each.text}\t{each.day.year}\tWOS:1\t\n"
        for each in items
    )


def bibtex(items):
    return "".join(
        f"@Article{{same,\n  author = {{Roe, A. and Poe, B.}},\n  TITLE = {{{{{each.title}}}}},\n"
        f'  journal = "{each.source}",\n  abstract = {{{_wrapped("", each.text, "   ")}}},\n'
        f"  month = mar, year = {each.day.year}\n}}\n\n"
        for each in items
    )


def nexis_uni(items):
    cover = ["Date and Time: Monday, May 6, 2024 1:00:00 PM", "Job Number: 1234", "Documents (2)"]
    for n, each in enumerate(items[:500], 1):
        cover += [f"{n}. {each.title}", "Client/Matter: -None-", "Search Terms: unread"]
    return cover + [
        line
        for each in items
        for line in (
            *(each.title, each.source, f"{each.day:%B %d, %Y %A} 9:05 AM GMT", "Final Edition"),
            *("Copyright 2020 Unread Ltd All Rights Reserved", "Section:\xa0NEWS; Pg. 2"),
            *("Length:\xa012 words", "Byline:\xa0Ann Roe", "Body", each.text, "Graphic", "Unread."),
            *(
                "Classification",
                "Language: ENGLISH",
                "Load-Date:\xa0May 1, 2024",
                "End of Document",
            ),
        )
    ]


def lexis_nexis(items):
    return ["Download Request: Selected Items: 1-2", "Terms: unread"] + [
        line
        for n, each in enumerate(items, 1)
        for line in (
            *(f"{n} of {len(items)} DOCUMENTS", each.source),
            *(f"{each.day:%B %d, %Y, %A}, Late Edition - Final", each.title, "BYLINE: By Ann Roe"),
            *("LENGTH: 12 words", each.text, "LOAD-DATE: May 1, 2024", "LANGUAGE: ENGLISH"),
            *("Copyright 2020 Unread Ltd", "All Rights Reserved"),
        )
    ]


def factiva(items):
    return [
        line
        for each in items
        for line in (
            *(
                each.title,
                "By Ann Roe",
                "1,012 words",
                f"{each.day:%d %B %Y}",
                "09:05",
                each.source,
            ),
            *("UNREAD", "B2", "English", "(Copyright (c) 2020, Unread Ltd)", each.text),
            "Document UNREAD0020240501ek5100001",
        )
    ] + ["Search Summary", "Text unread", "Results Found 2"]


def factiva_with_codes(items):
    return [
        line
        for each in items
        for line in (
            *("SE Unread", f"HD {each.title}", "BY Ann Roe", "WC 12 words"),
            *(f"PD {each.day:%d %B %Y}", f"SN {each.source}", "SC UNREAD", "LA English"),
            *("CY Unread", "LP", each.text, "NS", "gcat : Unread News", "PUB Unread Ltd"),
            "AN Document UNREAD0020240501ek5100001",
        )
    ]


def _rtf(paragraphs):
    def escaped(text):
        return "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in text)

    return "{\\rtf1\\ansi " + "".join(f"{escaped(each)}\\par\n" for each in paragraphs) + "}"


CONTAINERS = {
    "txt": lambda paragraphs: "\n\n".join(paragraphs) + "\n",
    "text": lambda paragraphs: "\n".join(paragraphs) + "\n",
    "rtf": _rtf,
    "html": lambda paragraphs: (
        "<html><body>" + "".join(f"<div>{html.escape(each)}</div>\n" for each in paragraphs)
    ),
    "docx": lambda paragraphs: files.docx(
        "".join(f"<w:p><w:r><w:t>{html.escape(each)}</w:t></w:r></w:p>" for each in paragraphs)
    ),
}


def tei(body, header=""):
    return f"<TEI><teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>"


def sittings(items):
    documents = (
        tei(
            f'<note>Unread</note><u who="#{each.source}"><seg>{each.title}</seg>'
            f"<vocal><desc>Unread</desc></vocal><seg>{each.text}</seg></u>",
            f'<setting><date when="{each.day}"/></setting>',
        )
        for each in items
    )
    return f"<teiCorpus>{''.join(documents)}</teiCorpus>"


def tweets(items, part=0):
    def tweet(each):
        posted = f"{each.day:%a %b %d} 08:15:02 +0000 {each.day.year}"
        text = html.escape(f"{each.title}\n{each.text}", quote=False)
        return {"tweet": {"created_at": posted, "full_text": text, "source": "<a>Unread</a>"}}

    return f"window.YTD.tweets.part{part} = " + json.dumps(list(map(tweet, items)), indent=2)


BIBLIOGRAPHIES = {
    "RIS": ris,
    "MEDLINE": medline,
    "Web of Science": web_of_science,
    "Web of Science table": web_of_science_table,
    "BibTeX": bibtex,
}
NEWS = (nexis_uni, lexis_nexis, factiva, factiva_with_codes)
# A function for each format that writes the whole file.
WRITERS = (
    BIBLIOGRAPHIES
    | {"TEI speeches": sittings, "X archive": tweets}
    | {each.__name__: lambda items, each=each: CONTAINERS["txt"](each(items)) for each in NEWS}
)
