"""Print docs/api.md, from the public names and their docstrings."""

import inspect
import re

import aci_sdk as aci


def summary(thing):
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split()).replace("|", "\\|")


def call(name, function):
    """The arguments' names, with `=` after those that may be left out."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    marks = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    shown = [marks.get(p.kind, "") + p.name + "=" * (p.default is not p.empty) for p in parameters]
    return f"`{name}({', '.join(shown)})`"


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("aci_sdk")]
    for name in sorted({name for base in ours for name in vars(base) if not re.match(r"_|model_config|checked", name)}):
        member = inspect.getattr_static(kind, name)
        if isinstance(member, property) and member.__doc__:
            yield f"| `{name}` | {summary(member)} |"
        elif inspect.isroutine(member) and summary(getattr(kind, name)):
            yield f"| {call(name, getattr(kind, name))} | {summary(getattr(kind, name))} |"


def reference():
    public = {name: getattr(aci, name) for name in sorted(aci.__all__)}
    lines = [
        "# API reference",
        "",
        "Everything here is `aci_sdk.<name>`. An argument with `=` is optional; `name?` in a notebook explains each.",
        "A class named `Async...` has the methods of its twin, awaitable. `help(aci.errors)` draws the tree of errors.",
        "`scripts/api_reference.py` writes this page.",
        "",
        "## Functions",
        "",
        "| Function | Does |",
        "|---|---|",
        *(f"| {call(name, thing)} | {summary(thing)} |" for name, thing in public.items() if inspect.isfunction(thing)),
    ]
    for name, kind in public.items():
        if inspect.isclass(kind) and not issubclass(kind, BaseException) and not name.startswith("Async"):
            rows = list(members(kind))
            lines += [
                "",
                f"## {name}",
                "",
                summary(kind),
                *(["", "| Member | Does |", "|---|---|", *rows] * bool(rows)),
            ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
