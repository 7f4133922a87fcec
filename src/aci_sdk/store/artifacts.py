"""Screenshots, stored once under their hash."""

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

    def put(self, name: str, picture: Picture) -> None:
        with store_errors(self._home):
            path = self.folder / name
            if not path.exists() or path.stat().st_size != len(picture.data):
                write_private(path, picture.data)

    def _find(self, name: str) -> Path:
        path = self.folder / Path(name).name
        if not re.fullmatch(r"[0-9a-f]{64}\.(png|jpg)", path.name) or not path.exists():
            raise NotFound(f"The store at {self._home} has no screenshot {name!r}.")
        return path

    def get(self, name: str) -> Picture:
        with store_errors(self._home):
            picture = Picture(data=(path := self._find(name)).read_bytes())
        if picture.name != path.name:  # as after a power cut, which can leave it empty
            raise NotFound(f"The screenshot {name!r} in the store at {self._home} is damaged.")
        return picture

    def remove(self, name: str) -> int:
        """Delete the file, and return its size."""
        path = self._find(name)
        size = path.stat().st_size
        path.unlink()
        return size
