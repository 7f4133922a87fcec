"""Screenshots, stored once under their hash."""

import hashlib
import re
from pathlib import Path

from aci_sdk.backend import Picture
from aci_sdk.errors import NotFound
from aci_sdk.files import private_folder, write_private
from aci_sdk.store.home import store_errors


class Artifacts:
    def __init__(self, home: Path) -> None:
        self._home = home
        self.folder = private_folder(home / "artifacts")

    def put(self, picture: Picture) -> str:
        """Store the picture and return its name: its SHA-256 and an extension."""
        extension = "png" if picture.media_type == "image/png" else "jpg"
        name = f"{hashlib.sha256(picture.data).hexdigest()}.{extension}"
        path = self.folder / name
        with store_errors(self._home):
            if not path.exists():
                write_private(path, picture.data)
        return name

    def get(self, name: str) -> Picture:
        path = self.folder / Path(name).name
        if not re.fullmatch(r"[0-9a-f]{64}\.(png|jpg)", path.name) or not path.exists():
            raise NotFound(f"The store at {self._home} has no screenshot {name!r}.")
        with store_errors(self._home):
            return Picture(data=path.read_bytes())
