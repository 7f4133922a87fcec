"""Small PDFs with known text."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _names(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in entries.items()}
    )


def pdf(*pages, password=None):
    """A page for each line of text."""
    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(400, 200), DecodedStreamObject()
        content.set_data(f"BT /F 14 Tf 20 150 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
        page.update(
            _names(Resources=_names(Font=_names(F=_names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))))
        )
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()
