"""A step in a few words."""

import json


def gist(target: str | None, arguments: str | None) -> str:
    """What an action was given and aimed at, such as `"kettle" → searchbox "Search"`."""
    given = json.loads(arguments or "{}")
    values = [
        f'"{value}"'
        if name == "text"
        else value
        if name == "url"
        else f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if value != target and not (name == "target" and target)
    ]
    return " → ".join(filter(None, [" ".join(values), target]))[:500]


def clipped(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
