"""Half of a surrogate pair, which a page, a model or a file's name can bring, but no request or store can hold."""

import json
from typing import TypeVar

T = TypeVar("T")


def whole(text: str) -> str:
    """With a ? for each such half."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def well_formed(document: T) -> T:
    """The same for every string of a JSON value."""
    mended: T = json.loads(whole(json.dumps(document, ensure_ascii=False)))
    return mended
