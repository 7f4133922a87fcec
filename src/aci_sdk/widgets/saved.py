"""The copy of a live view that a notebook saves, and shows when there is no kernel."""

from html import escape

from aci_sdk.widgets.assets import joined
from aci_sdk.widgets.scene import Scene, StepLine

_STYLE = joined("theme.css", "screen.css", "saved.css")


def _text(tag: str, classes: str, text: object) -> str:
    names = " ".join(f"aci-{name}" for name in classes.split())
    # A lone dollar sign in an element of its own starts no formula, whichever typesetter reads the page.
    words = escape(str(text)).replace("$", "<span>$</span>")
    return f'<{tag} class="{names}">{words}</{tag}> ' if words else ""


def _step(step: StepLine) -> str:
    parts = {
        "number": step.number,
        "kind": step.kind,
        "what clip": step.what or " ",
        f"tag {step.outcome}": step.outcome,
        "time": step.time,
    }
    return f'<div class="aci-step">{"".join(_text("span", *part) for part in parts.items())}</div>'


def as_html(scene: Scene, key: str | None) -> str:
    """A copy that follows a live view has a `key`, by which the view hides it."""
    marks = f"aci-after-view aci-{key}" if key else ""
    bar = _text("span", "tag state", scene.label if scene.over or scene.ended else "Last seen")
    bar += _text("span", "goal clip", scene.title) + _text("span", "time", scene.tally)
    still = scene.still
    source = f"data:{still.media_type};base64,{still.to_base64()}" if still else ""
    screen = source and f'<img class="aci-screen" alt="The last screen" src="{source}">'
    steps = f'<div class="aci-steps">{"".join(map(_step, scene.steps))}</div>' if scene.steps else ""
    words = f"Was waiting for approval: {scene.card.summary}" if scene.card else scene.last_words
    return (
        f'<style>{_STYLE}</style><div class="aci-root aci-saved {marks} tex2jax_ignore mathjax_ignore" '
        f'data-state="{scene.state}"><div class="aci-bar">{bar}</div><div class="aci-body"><div class="aci-window">'
        f'<div class="aci-toolbar">{_text("span", "address clip", scene.url)}</div>{screen}</div>{steps}</div>'
        f"{_text('div', 'ending', words)}</div>"
    )
