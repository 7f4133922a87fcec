"""The one table of typed actions. Every interface translates to these, and providers perform them.

A target is a ref such as `"ref_7"`, or a point in the pixels of the screenshot.
"""

import re
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

import ada_url
from pydantic import BeforeValidator, Field, StrictBool, StrictStr, WrapValidator, model_validator

from aci_sdk.errors import InvalidInput
from aci_sdk.protocol import ActionKind
from aci_sdk.protocol.observations import ObservationFormat
from aci_sdk.toolset import keys as key_names
from aci_sdk.toolset.batch_steps import MAX_STEPS, BatchStep
from aci_sdk.toolset.text_places import TextPlace
from aci_sdk.values import Value

ActionClass = Literal["reversible", "risky", "irreversible"]
Direction = Literal["up", "down", "left", "right"]
Button = Literal["left", "right", "middle"]
Scope = Literal["viewport", "page"]

MAX_TEXT = 100_000
MAX_WAIT_SECONDS = 300
HISTORY_MOVES = ("back", "forward", "reload")


def _explained(message: str) -> WrapValidator:
    """Replace a union's list of faults, one for each branch, with one that a person can read."""

    def validate(value: object, handler: Callable[[object], object]) -> object:
        try:
            return handler(value)
        except ValueError:
            raise ValueError(message) from None

    return WrapValidator(validate)


def _keys(read: Callable[[Any], object]) -> BeforeValidator:
    def validate(keys: object) -> object:
        names = [keys] if isinstance(keys, str) else keys or []
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise ValueError("expected key names, such as 'ctrl+a' or ['ctrl', 'a']")
        if sum(map(len, names)) > 5000:
            raise ValueError("expected at most 5,000 characters of key names")
        return read(keys)

    return BeforeValidator(validate)


def _address(url: object) -> object:
    """Read an address as a browser's address bar does: no scheme means https, or http on this machine."""
    if not isinstance(url, str) or url in HISTORY_MOVES:
        return url
    url = url.strip()
    if not re.match(r"[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))", url, re.IGNORECASE):
        if not url or url.startswith(("/", ".", "#", "?")):
            raise ValueError("expected a whole address, such as https://example.com/path")
        local = re.match(r"(localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)", url, re.IGNORECASE)
        url = f"{'http' if local else 'https'}://{url}"
    if not ada_url.check_url(url):
        raise ValueError("expected an address such as https://example.com/path")
    return ada_url.normalize_url(url)


Pixel = Annotated[float, Field(ge=0, le=100_000)]
Point = Annotated[tuple[Pixel, Pixel], _explained("expected (x, y), two numbers that are not negative")]
RefName = Annotated[StrictStr, Field(min_length=1, max_length=200)]
Target = Annotated[RefName | Point, _explained("expected a ref from observe(), or (x, y) on the screen")]
Text = Annotated[StrictStr, Field(max_length=MAX_TEXT)]
Words = Annotated[StrictStr, Field(min_length=1, max_length=1000)]
Address = Annotated[Text, BeforeValidator(_address)]
Keys = Annotated[str, _keys(key_names.spell)]
Modifiers = Annotated[tuple[str, ...], _keys(key_names.modifier_names)]
Seconds = Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS)]
Choice = Annotated[
    StrictBool | Text | int | float | tuple[Text | int | float, ...],
    _explained("expected an option's label or value, a list of them, or True or False for a checkbox"),
]


class Action(Value):
    """Something to do. The class variables are the table's columns."""

    exports_as: ClassVar[ActionKind]
    """The nearest protocol kind."""
    base_class: ClassVar[ActionClass] = "reversible"
    """The class before the input or the page is considered."""
    is_input: ClassVar[bool] = True
    """Whether it changes the computer, and so needs control of it."""

    kind: str
    tab: RefName | None = None
    """The tab to act in; the active one by default."""

    @property
    def aim(self) -> str | tuple[float, float] | None:
        """The ref or point that the action is aimed at, if it has one."""
        return getattr(self, "target", None)

    def arguments(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Navigate(Action):
    exports_as = ActionKind.NAVIGATE
    base_class = "risky"
    kind: Literal["navigate"] = "navigate"
    url: Address


class Click(Action):
    """With no target, at the pointer."""

    exports_as = ActionKind.CLICK
    base_class = "risky"
    kind: Literal["click"] = "click"
    target: Target | None = None
    button: Button = "left"
    count: int = Field(default=1, ge=1, le=3)
    modifiers: Modifiers = ()


class Drag(Action):
    """From the target, through the path, to the path's last entry."""

    exports_as = ActionKind.CLICK
    base_class = "risky"
    kind: Literal["drag"] = "drag"
    target: Target | None = None
    path: tuple[Target, ...] = Field(min_length=1, max_length=200)
    modifiers: Modifiers = ()


class MouseDown(Action):
    exports_as = ActionKind.CLICK
    base_class = "risky"
    kind: Literal["mouse.down"] = "mouse.down"
    target: Target | None = None


class MouseUp(Action):
    exports_as = ActionKind.CLICK
    base_class = "risky"
    kind: Literal["mouse.up"] = "mouse.up"
    target: Target | None = None


class Hover(Action):
    exports_as = ActionKind.HOVER
    kind: Literal["hover"] = "hover"
    target: Target


class Type(Action):
    """With a target, replaces its text; without, types at the focus.

    A line break presses Enter. In a multi-line field, only a final one does.
    """

    exports_as = ActionKind.TYPE
    kind: Literal["type"] = "type"
    text: Text
    target: Target | None = None
    at_once: bool = False
    """Insert each line in one piece, as a paste would."""


class Press(Action):
    """With `hold`, the keys stay down for that many seconds."""

    exports_as = ActionKind.PRESS
    kind: Literal["press"] = "press"
    keys: Keys
    repeat: int = Field(default=1, ge=1, le=100)
    hold: Seconds = 0


class Select(Action):
    """Set a form control: a list's option, a checkbox's state, or a field's value."""

    exports_as = ActionKind.SELECT
    base_class = "risky"
    kind: Literal["select"] = "select"
    target: Target
    value: Choice


class Scroll(Action):
    """Move what is under the target, or the page's main area, by `amount` pixels or most of a screen."""

    exports_as = ActionKind.SCROLL
    kind: Literal["scroll"] = "scroll"
    direction: Direction
    amount: float | None = Field(default=None, ge=0, le=10_000_000)
    target: Target | None = None
    modifiers: Modifiers = ()


class ScrollTo(Action):
    exports_as = ActionKind.SCROLL
    kind: Literal["scroll.to"] = "scroll.to"
    target: RefName


class Wait(Action):
    """For `seconds`; or for at most that long, until the page shows `text`, lacks `gone` and has `settled`."""

    exports_as = ActionKind.WAIT
    is_input = False
    kind: Literal["wait"] = "wait"
    seconds: Seconds
    text: Words | None = None
    gone: Words | None = None
    settled: StrictBool = False

    @property
    def watches(self) -> bool:
        return bool(self.text or self.gone or self.settled)


class Observe(Action):
    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["observe"] = "observe"
    format: ObservationFormat = "hybrid"
    scope: Scope = "viewport"
    target: RefName | None = None
    query: Words | None = None
    controls_only: bool = False
    depth: int | None = Field(default=None, ge=1)
    offset: int = Field(default=0, ge=0)


class Screenshot(Action):
    """With a region `(x0, y0, x1, y1)`, that part, enlarged."""

    exports_as = ActionKind.SCREENSHOT
    is_input = False
    kind: Literal["screenshot"] = "screenshot"
    region: tuple[Pixel, Pixel, Pixel, Pixel] | None = None

    @model_validator(mode="after")
    def _region_has_an_area(self) -> Self:
        if self.region and not (self.region[0] < self.region[2] and self.region[1] < self.region[3]):
            raise ValueError("region must be (x0, y0, x1, y1), with x0 < x1 and y0 < y1")
        return self


class Read(Action):
    """The text or value of the target, or the text of the page."""

    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["read"] = "read"
    target: Target | None = None


class ReadText(Action):
    """The one line of the outline that holds `text`, and is `near` some words; or the one that is at `place`."""

    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["read.text"] = "read.text"
    text: Words | None = None
    near: Words | None = None
    place: TextPlace | None = None

    @model_validator(mode="after")
    def _names_one_line(self) -> Self:
        if bool(self.text and self.text.strip()) == bool(self.place):
            raise ValueError("give the text of the line, as the outline shows it")
        return self


def reading(target: object, text: object, near: object) -> Action:
    """The action for the arguments of a `read`."""
    if text is None and near is None:
        return Read.checked("read", target=target)
    if target is not None:
        raise InvalidInput("Give read an element or a text, not both.")
    return ReadText.checked("read", text=text, near=near)


class Locate(Action):
    """The ref of the one element that a CSS or XPath selector matches."""

    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["locate"] = "locate"
    selector: Words


class Focus(Action):
    """Give an element the keyboard, with the caret after any text in it."""

    exports_as = ActionKind.HOVER
    kind: Literal["focus"] = "focus"
    target: RefName


class CursorPosition(Action):
    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["cursor.position"] = "cursor.position"


class OpenTab(Action):
    exports_as = ActionKind.TAB_OPEN
    kind: Literal["tab.open"] = "tab.open"
    url: Address | None = None


class FocusTab(Action):
    exports_as = ActionKind.TAB_FOCUS
    kind: Literal["tab.focus"] = "tab.focus"
    tab: RefName


class CloseTab(Action):
    exports_as = ActionKind.TAB_CLOSE
    base_class = "risky"
    kind: Literal["tab.close"] = "tab.close"


class AcceptDialog(Action):
    exports_as = ActionKind.DIALOG_ACCEPT
    base_class = "risky"
    kind: Literal["dialog.accept"] = "dialog.accept"
    text: Text | None = None


class DismissDialog(Action):
    exports_as = ActionKind.DIALOG_DISMISS
    kind: Literal["dialog.dismiss"] = "dialog.dismiss"


class Upload(Action):
    exports_as = ActionKind.FILE_UPLOAD
    base_class = "irreversible"
    kind: Literal["file.upload"] = "file.upload"
    target: Target
    paths: tuple[Text, ...] = Field(min_length=1, max_length=100)


class Download(Action):
    """Click the target, or fetch the address, and wait at most `seconds` for the file."""

    exports_as = ActionKind.DOWNLOAD
    base_class = "risky"
    kind: Literal["download"] = "download"
    target: Target | None = None
    url: Address | None = None
    seconds: Seconds = 60

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.target is None) == (self.url is None) or self.url in HISTORY_MOVES:
            raise ValueError("give either a target to click or a url")
        return self


class Evaluate(Action):
    """Run JavaScript in the page's own world."""

    exports_as = ActionKind.EXTRACT
    base_class = "irreversible"
    kind: Literal["evaluate"] = "evaluate"
    script: Text


class Tables(Action):
    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["tables"] = "tables"


class ReadConsole(Action):
    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["console"] = "console"


class ReadNetwork(Action):
    exports_as = ActionKind.EXTRACT
    is_input = False
    kind: Literal["network"] = "network"


class Plan(Action):
    """Ask once for all the risky actions of a batch or of some code. It does nothing itself."""

    exports_as = ActionKind.WAIT
    base_class = "risky"
    is_input = False
    kind: Literal["plan"] = "plan"
    steps: tuple[BatchStep, ...] = Field(default=(), max_length=MAX_STEPS)
    code: Text | None = None
    url: Address | None = None
    """The page that is opened first."""
    sites: tuple[Words, ...] = Field(default=(), max_length=100)
    """A batch that names none has the site that it starts on."""

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if bool(self.steps) == bool(self.code):
            raise ValueError(f"give code, or from 1 to {MAX_STEPS} steps")
        return self

    @property
    def needs_grant(self) -> bool:
        return not self.steps or not all(step.reversible for step in self.steps)


AnyAction = Annotated[
    Navigate
    | Click
    | Drag
    | MouseDown
    | MouseUp
    | Hover
    | Type
    | Press
    | Select
    | Scroll
    | ScrollTo
    | Wait
    | Observe
    | Screenshot
    | Read
    | ReadText
    | Locate
    | Focus
    | Plan
    | CursorPosition
    | OpenTab
    | FocusTab
    | CloseTab
    | AcceptDialog
    | DismissDialog
    | Upload
    | Download
    | Evaluate
    | Tables
    | ReadConsole
    | ReadNetwork,
    Field(discriminator="kind"),
]
