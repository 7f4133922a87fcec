"""What every tool has in common."""

import os
from abc import ABC, abstractmethod
from pathlib import Path

from ..steps import UPLOAD_NAME, Step

OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
WIDTH, HEIGHT = 1280, 880


class Tool(ABC):
    """A browser with one page. Each action returns the text of the page, as the tool itself gives it.

    A tool also has `click_at` and `tables`, unless its entry in `TOOLS` says that it lacks them.
    """

    @property
    def folder(self) -> Path:
        return Path(os.environ["CHECK_FOLDER"])

    @property
    def file(self) -> str:
        return str(self.folder / UPLOAD_NAME)

    @abstractmethod
    def reset(self, step: Step) -> None:
        """Start again with a blank page, and no cookies or site data."""

    @abstractmethod
    def rest(self, step: Step) -> str | None:
        """A peer's chance to wait in a set-up: for the text `step.name`, and then for `step.value` seconds."""

    @abstractmethod
    def whole_page(self, step: Step) -> str: ...

    @abstractmethod
    def navigate(self, step: Step) -> str: ...

    @abstractmethod
    def click(self, step: Step) -> str: ...

    @abstractmethod
    def fill(self, step: Step) -> str: ...

    @abstractmethod
    def keys(self, step: Step) -> str: ...

    @abstractmethod
    def select(self, step: Step) -> str: ...

    @abstractmethod
    def upload(self, step: Step) -> str: ...
