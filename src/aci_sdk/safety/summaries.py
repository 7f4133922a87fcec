"""An action in plain words, for the person who is asked about it."""

import json

import ada_url

from aci_sdk.backend import Element
from aci_sdk.toolset import actions as act

_VERBS = {
    "drag": "Drag",
    "mouse.down": "Press the mouse button on",
    "mouse.up": "Release the mouse button on",
    "tab.open": "Open a new tab from",
    "tab.close": "Close the tab of",
    "dialog.accept": "Accept the dialog of",
    "dialog.dismiss": "Dismiss the dialog of",
}


def site_of(url: str) -> str:
    return (ada_url.URL(url).host if ada_url.check_url(url) else "") or url[:80]


def target_of(action: act.Action, element: Element | None) -> str | None:
    """Such as `button "Place order"`, or failing that the ref or the point."""
    if element:
        return element.label
    return f"({action.aim[0]:g}, {action.aim[1]:g})" if isinstance(action.aim, tuple) else action.aim


def _quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else f"{text[:200]}… ({len(text) - 200} more characters)"


def summarise(action: act.Action, element: Element | None, url: str) -> str:
    """What will happen, to what, on which site."""
    target = target_of(action, element) or "the page"
    match action:
        case act.Navigate(url=move) if move in act.HISTORY_MOVES:
            what = "Reload the page" if move == "reload" else f"Go {move} from the page"
        case act.Navigate(url=address) | act.OpenTab(url=str(address)):
            return f"Open {address[:500]}"
        case act.Click():
            how = {2: "double-", 3: "triple-"}.get(action.count, "" if action.button == "left" else f"{action.button}-")
            what = f"{'+'.join([*action.modifiers, f'{how}click']).capitalize()} {target}"
        case act.Type():
            what = f"Type {_quoted(action.text)} into {target}"
        case act.Press():
            what = f"Press {action.keys[:200]}{f' {action.repeat} times' * (action.repeat > 1)} in {target}"
        case act.Upload():
            what = f"Upload {', '.join(action.paths)} to {target}"
        case act.Download():
            what = f"Download {action.url[:500] if action.url else f'from {target}'}"
        case act.Evaluate():
            what = f"Run the script {_quoted(action.script)} in the page"
        case act.Select():
            what = f"Set {target} to {_quoted(action.value)}"
        case _:
            what = f"{_VERBS.get(action.kind, action.kind.replace('.', ' ').capitalize())} {target}"
    return f"{what} on {site_of(element.url if element else url)}"
