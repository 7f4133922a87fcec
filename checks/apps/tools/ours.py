"""aci_sdk, through its public API. It never waits: each target is on the page that it last returned."""

from collections.abc import Callable
from typing import Any

import aci_sdk as aci

from ..steps import Failed, NotFound, Step
from .base import HEIGHT, WIDTH, Tool


class Ours(Tool):
    def __init__(self) -> None:
        self.computer = aci.Computer(viewport=(WIDTH, HEIGHT))

    def reset(self, step: Step) -> None:
        self.computer.reset()

    def rest(self, step: Step) -> None:
        pass

    def _find(self, step: Step) -> Any:
        try:
            return self.page.find(step.role, step.name)
        except aci.errors.ElementNotFound as error:
            raise NotFound(error) from error

    def _do(self, action: Callable[..., aci.Observation], *arguments: Any, **options: Any) -> str:
        try:
            self.page = action(*arguments, **options)
        except aci.errors.ActionFailed as error:
            raise Failed(error) from error
        if self.page.dialog:
            raise RuntimeError(f"A dialog is open: {self.page.dialog!r}")
        return self.page.text

    def whole_page(self, step: Step) -> str:
        return self._do(self.computer.observe, scope="page")

    def navigate(self, step: Step) -> str:
        return self._do(self.computer.navigate, step.value)

    def click(self, step: Step) -> str:
        return self._do(self.computer.click, self._find(step))

    def click_at(self, step: Step) -> str:
        return self._do(self.computer.click, tuple(step.value))

    def fill(self, step: Step) -> str:
        return self._do(self.computer.type, step.value, into=self._find(step))

    def keys(self, step: Step) -> str:
        return self._do(self.computer.type, step.value)

    def select(self, step: Step) -> str:
        return self._do(self.computer.select, self._find(step), step.value)

    def upload(self, step: Step) -> str:
        return self._do(self.computer.upload, self._find(step), self.file)

    def tables(self, step: Step) -> list[dict[str, list[str]]]:
        frames = self.computer.tables()
        return [{str(name): list(map(str, cells)) for name, cells in frame.items()} for frame in frames]
