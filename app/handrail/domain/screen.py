"""Geometry, frames and what the accessibility tree says of a screen. All in frame pixels."""

from handrail.domain.value import Value


class Point(Value, frozen=True):
    x: int
    y: int


class Size(Value, frozen=True):
    width: int
    height: int


class Box(Value, frozen=True):
    x: int
    y: int
    width: int
    height: int

    def holds(self, point: Point) -> bool:
        return self.x <= point.x < self.x + self.width and self.y <= point.y < self.y + self.height


class Frame(Value, frozen=True):
    """One screenshot, named by the hash of its pixels."""

    hash: str
    size: Size


class Element(Value, frozen=True):
    """A node of the foreground window's accessibility tree."""

    role: str
    name: str
    box: Box
    value: str = ""
    app: str = ""
    interactive: bool = False
    password: bool = False
    focused: bool = False
    truncated: bool = False
    children: "tuple[Element, ...]" = ()
