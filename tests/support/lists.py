"""Task lists and invoices to test with."""

import io

from PIL import Image, ImageDraw

from handrail.lists.reading import read_list


def invoice(kind="PDF", text="Invoice 1042\nContoso Ltd\nTotal $1,240.00"):
    page, saved = Image.new("RGB", (850, 1100), "white"), io.BytesIO()
    ImageDraw.Draw(page).multiline_text((60, 60), text, "black", font_size=36)
    page.save(saved, kind)
    return saved.getvalue()


def saved(folder, content, name="list.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sheet_of(folder, content, name="list.csv"):
    return read_list(saved(folder, content, name))
