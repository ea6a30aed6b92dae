"""Fictional judgments saved in each format."""

import csv
import io
import struct
import zipfile

import openpyxl


def as_csv(rows, delimiter=",", above=""):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return above + out.getvalue()


def as_xlsx(rows, above=()):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (*above, list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(row)
    book.create_sheet("notes").append(["exported for a test"])
    book.save(out)
    return out.getvalue()


def as_zip(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def as_html(text):
    body = "".join(f"<div style='a: b'><span>{line[:3]}</span>{line[3:]}</div>" for line in text.split("\n"))
    return f"<html><head><title>页面</title><script>var a;</script></head><body>{body}</body></html>"


def as_docx(text):
    root = "http://schemas.openxmlformats.org"
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.split("\n"))
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    link = f'Id="r" Type="{root}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"'
    return as_zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{root}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{root}/package/2006/relationships"><Relationship {link}/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{root}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        }
    )


def as_site_doc(text):
    """An OLE container with one stream of GBK HTML: a header, an allocation table, a directory, then the stream."""
    stream, end, free = as_html(text).encode("gbk").ljust(4096), 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child, start, size):
        encoded = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, free, child, start, size)

    header = struct.pack(
        "<8s16x5H10x9I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry("WordDocument", 2, free, 2, len(stream))
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream


def as_pdf(text, width=28):
    """Lines wrapped as on paper, in a font that every reader has, with a page number."""
    lines = [line[start : start + width] for line in text.split("\n") for start in range(0, len(line), width)]
    drawn = "".join(f"<{line.encode('utf-16-be').hex()}> Tj T* " for line in [*lines, "- 1 -"])
    content = f"BT /F 12 Tf 20 TL 60 780 Td {drawn}ET"
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>>",
        f"<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light{system}>>",
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
