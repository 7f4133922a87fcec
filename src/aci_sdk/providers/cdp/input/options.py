"""Helpers for setting a control: its options, matching a label to one, and clicking in it."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from aci_sdk.providers.cdp.input import keyboard, targets
from aci_sdk.providers.cdp.input.acting import TabInput
from aci_sdk.providers.cdp.tab import HANG_SECONDS
from aci_sdk.providers.cdp.world import Refused, World
from aci_sdk.toolset import actions as act, keys

_MOST_LISTED = 50


@dataclass(frozen=True)
class Option:
    id: int
    labels: list[str]
    """Its words, and then its accessible name."""
    parts: list[str]
    """Its title, if a description follows that."""
    on: bool
    disabled: bool
    value: str | None = None
    """A value by which it may be asked for."""
    key: str | None = None
    """The same for two options that choose the same thing."""
    marked: bool = False
    """Drawn as selected, which some lists also do to the option under the pointer."""
    role: str = ""
    exclusive: bool = False
    command: bool = False
    """A menu's item, which may act without becoming the value."""

    @property
    def label(self) -> str:
        return self.labels[0]

    def is_called(self, text: str) -> bool:
        return folded(text) in map(folded, [*self.labels, *self.parts])


@dataclass(frozen=True)
class Control:
    """A control, and the means to operate the elements of its document."""

    tab_input: TabInput
    world: World
    id: int

    async def call(self, method: str, *arguments: object) -> Any:
        return await self.tab_input.tab.guarded(self.world.call(method, *arguments))

    async def click(self, id: int, *, unchooses: bool = False) -> None:
        """With `unchooses` it is a chip or its cross, whose "Remove" or "Delete" means only that choice."""
        tab = self.tab_input.tab
        ref = tab.refs.name(self.world, id)
        click, aimed = act.Click(target=ref), await tab.guarded(targets.aim(tab, ref, "click", guard=True))
        unworded = {"name": "", "description": "", "prose": ""} if unchooses else {}
        try:
            self.tab_input.check(click, aimed.element.model_copy(update=unworded))
        except Refused:
            await self.call("arm")  # no press is coming
            raise
        await self.tab_input.click(click, aimed)

    async def click_at(self, point: targets.Point) -> None:
        """A point of the control's own document."""
        tab = self.tab_input.tab
        if spot := await tab.guarded(targets.on_screen(self.world, point)):
            await tab.guarded(self.tab_input.mouse.click(tab.session, spot))

    async def press(self, chord: str, times: int = 1) -> None:
        tab = self.tab_input.tab
        await tab.guarded(keyboard.press(tab.session, keys.chords(chord) * times), HANG_SECONDS + times / 10)

    async def settle(self) -> None:
        await self.tab_input.tab.settle(self.world)


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def find(options: Sequence[Option], wanted: str) -> Option | None:
    """The option of that label or value. Only case and white space may differ, and only if that leaves one."""
    exact = " ".join(wanted.split())
    for found in (
        [option for option in options if exact in option.labels],
        [option for option in options if wanted == option.value],
        [option for option in options if folded(wanted) in map(folded, option.labels)],
        [option for option in options if option.is_called(wanted)],
    ):
        enabled = [option for option in found if not option.disabled]
        if len({option.key or option.id for option in enabled}) > 1:
            raise Refused(f"several options match {quoted(wanted)}: {listed(o.label for o in enabled)}. Click one")
        if enabled:
            return enabled[0]
        if found:
            raise Refused(f"its option {quoted(wanted)} is disabled")
    return None


def listed(labels: Iterable[str]) -> str:
    every = list(labels)
    more = f" and {len(every) - _MOST_LISTED} more" if len(every) > _MOST_LISTED else ""
    return quoted(every[:_MOST_LISTED]) + more


def no_option(wanted: str, labels: Iterable[str]) -> Refused:
    return Refused(f"it has no option {quoted(wanted)}. It has {listed(labels)}")
