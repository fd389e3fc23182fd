"""A small payment page, as pixels and as an accessibility tree."""

import io
from functools import cache

from PIL import Image, ImageDraw

PAY, NEXT, NAME, PASSWORD = (160, 420), (460, 420), (300, 220), (300, 300)


@cache
def page(amount="$1,240.00", size=(1280, 720), colour="white"):
    image = Image.new("RGB", size, colour)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, size[0], 60), fill="navy")
    draw.text((100, 120), f"Amount due: {amount}", fill="black", font_size=18)
    draw.rectangle((100, 400, 220, 440), fill="teal")
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def node(role, name, point, **more):
    x, y = point
    box = {"x": x - 60, "y": y - 20, "width": 120, "height": 40}
    return {"role": role, "name": name, "isInteractive": True, "processName": "ledger"} | box | more


def tree(next_name="Details"):
    children = [
        node("Button", "Pay now", PAY),
        node("Hyperlink", next_name, NEXT),
        node("Edit", "Name", NAME),
        node("Edit", "Password", PASSWORD, isPassword=True),
    ]
    box = {"x": 0, "y": 0, "width": 1280, "height": 720}
    return {"role": "Window", "name": "Ledger", "processName": "ledger", "children": children} | box
