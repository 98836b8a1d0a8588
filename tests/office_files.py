"""Small Office and OpenDocument files, built from nothing."""

import io
import struct
from datetime import date

import xlwt

from tests.files import zipped

_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def container(**streams):
    """The container of old Office files. Each stream is padded to eight sectors, since a shorter
    one would have to be stored in another way."""

    def entry(name, kind, sibling, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", name, len(name), kind, 1, _FREE, sibling, child, start, size
        )

    chains, entries = [0xFFFFFFFD, _END], entry("Root Entry", 5, _FREE, 1, _END, 0)
    for number, name in enumerate(streams, 1):
        sibling = number + 1 if number < len(streams) else _FREE
        entries += entry(name, 2, sibling, _FREE, len(chains), 4096)
        chains += [*range(len(chains) + 1, len(chains) + 8), _END]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, _END, 0, _END, 0, 0
    )
    return b"".join(
        [
            header.ljust(512, b"\xff"),
            struct.pack(f"<{len(chains)}I", *chains).ljust(512, b"\xff"),
            entries.ljust(512, b"\0"),
            *(content.ljust(4096, b"\0") for content in streams.values()),
        ]
    )


def doc(*pieces, footnotes="", headers="", flags=0x200, version=0xC1):
    """A Word 97 document. A piece is a text, or a text and its packed properties. They are stored
    backwards, so that only the piece table gives their order."""
    pieces = [(each, b"") if isinstance(each, str) else each for each in pieces]
    body = sum(len(text) for text, _ in pieces)
    pieces += [(text, b"") for text in (footnotes, headers) if text]
    main, places, ends, offsets = bytearray(1024), [], [1024], b""
    page = bytearray(512)
    for number, (text, properties) in enumerate(reversed(pieces)):
        wide = any(each > "ÿ" or "\x80" <= each < "\xa0" for each in text)
        places.insert(0, struct.pack("<HIH", 0, len(main) if wide else 2**30 + 2 * len(main), 0))
        main += text.encode("utf-16-le" if wide else "cp1252")
        ends.append(len(main))
        at = 256 + 16 * number
        page[at : at + 1 + len(properties)] = bytes([len(properties)]) + properties
        offsets += bytes([at // 2])
    listed = struct.pack(f"<{len(ends)}I", *ends) + offsets
    page[: len(listed)], page[-1] = listed, len(pieces)
    positions = [sum(len(text) for text, _ in pieces[:n]) for n in range(len(pieces) + 1)]
    listed = struct.pack(f"<{len(positions)}I", *positions) + b"".join(places)
    table = struct.pack("<3IBI", 1024, len(main), 7, 2, len(listed)) + listed
    struct.pack_into("<HH6xH", main, 0, 0xA5EC, version, flags)
    struct.pack_into("<3I", main, 0x4C, body, len(footnotes), len(headers))
    struct.pack_into("<2I", main, 0xFA, 0, 12)
    struct.pack_into("<2I", main, 0x1A2, 12, len(table) - 12)
    return container(WordDocument=main.ljust(7 * 512, b"\0") + page, **{"1Table": table})


def xls(rows):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet, day = book.add_sheet("Sheet"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if isinstance(cell, date):
                # This is how LibreOffice counts the days before 1900.
                sheet.write(number, column, (cell - date(1899, 12, 30)).days, day)
            else:
                sheet.write(number, column, cell)
    book.save(buffer)
    return buffer.getvalue()


def open_document(kind, body, flat=False):
    """`kind` is text, spreadsheet or presentation."""
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    if flat:
        return (
            f'<?xml version="1.0"?><office:document office:mimetype="{media_type}"><meta>no</meta>'
            f"<master-styles><p>no</p></master-styles>{body}</office:document>"
        )
    return zipped({"mimetype": media_type, "content.xml": f"<content>{body}</content>"})


def relationships(*targets):
    """Each target is a kind and a path, and gets the id r0, r1 and so on."""
    listed = "".join(
        f'<Relationship Id="r{number}" Type="http://example.org/{kind}" Target="{path}"/>'
        for number, (kind, path) in enumerate(targets)
    )
    return f"<Relationships>{listed}</Relationships>"


def package(kind, main, parts):
    types = f'<Types><Override ContentType="application/vnd.{kind}.main+xml"/></Types>'
    links = relationships(("officeDocument", f"/{main}"))
    return zipped({"[Content_Types].xml": types, "_rels/.rels": links, **parts})


def pptx(*slides):
    """The slides are named backwards, so that only the presentation gives their order."""
    names = [f"slides/slide{len(slides) - number}.xml" for number in range(len(slides))]
    listed = "".join(f'<sldId r:id="r{number}"/>' for number in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f'<presentation xmlns:r="r">{listed}</presentation>',
        "ppt/_rels/presentation.xml.rels": relationships(*(("slide", name) for name in names)),
        **{f"ppt/{name}": slide for name, slide in zip(names, slides, strict=True)},
    }
    return package("presentationml", "ppt/presentation.xml", parts)
