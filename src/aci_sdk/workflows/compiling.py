"""A run's committed steps as a `BrowserWorkflowSpec`."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from aci_sdk.backend import Element, RunInfo
from aci_sdk.errors import InvalidInput, Unsupported
from aci_sdk.protocol import BrowserEvent, BrowserWorkflowSpec
from aci_sdk.protocol.scalars import timestamp
from aci_sdk.safety.masking import entered_text
from aci_sdk.safety.secrets import MASK
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.intents import intent_fields
from aci_sdk.toolset.text_places import TextPlace, TextReading, any_number, fits, has_words
from aci_sdk.workflows import pages
from aci_sdk.workflows.answers import plan_answer
from aci_sdk.workflows.deeds import Deed, committed
from aci_sdk.workflows.inputs import such_as
from aci_sdk.workflows.matching import family, visible_fields
from aci_sdk.workflows.parameters import as_text, each_text, names_in, placeholder, template, template_url
from aci_sdk.workflows.steps import HINTS, Hints, Likeness
from aci_sdk.workflows.wording import folded, mentions, words

_SECRET_LABEL = re.compile(r"\b(password|passcode|pin|token|secret|api key|card number|cvc|cvv|security code)\b")
_SHORT = 3
_MOST_OTHERS = 40


def _replayable(url: str) -> str:
    if MASK in unquote(url):
        raise Unsupported(
            "An address in the run held a credential, which was not recorded. Open that link first, and record from "
            "a page whose address has none."
        )
    return url


def compile_run(
    run: RunInfo,
    events: Iterable[BrowserEvent],
    inputs: Mapping[str, object],
    requires_approval_for: Iterable[str] = (),
) -> BrowserWorkflowSpec:
    values = _checked(inputs)
    start, deeds = committed(events)
    # A batch's answer is only how many steps it had.
    is_batch = run.spec.agent == "batch" and any(isinstance(deed.action, act.Plan) for deed in deeds)
    deeds = list(filter(_is_repeatable, deeds))
    if not deeds:
        raise InvalidInput("This run did nothing that could be repeated: it has no committed action or read.")
    compiler = _Compiler(values, deeds, run.ending.answer if run.ending and not is_batch else None)
    steps = [compiler.step(index) for index in range(len(deeds))]
    first = deeds[0].action
    if start.startswith("http") and not (isinstance(first, act.Navigate) and first.url not in act.HISTORY_MOVES):
        opening = {"url": template_url(_replayable(start), compiler.values_at(0)), HINTS: {"start": True}}
        steps.insert(0, {"kind": "navigate", "input": opening, "reason": "Open the page on which the run began"})
    if unused := values.keys() - names_in(steps):
        raise InvalidInput(
            f"The value given for {min(unused)!r} was not typed, chosen, opened or clicked in this run. Give the value "
            "that the run used. Leave passwords out: they become secret inputs by themselves."
        )
    declared = [{"name": name, "description": such_as(value), "required": True} for name, value in values.items()]
    declared += [
        {"name": name, "description": f"Typed into {label}", "required": True, "secret": True}
        for name, label in compiler.secrets.items()
    ]
    title = template(run.spec.goal, compiler.values_at(0))
    return BrowserWorkflowSpec.parse(
        {
            "schemaVersion": "1.0",
            "workflowId": f"workflow_{uuid4().hex[:16]}",
            "title": title,
            "description": title,
            "sourceRunId": run.id,
            "provider": run.provider,
            "inputs": declared,
            "steps": [{"id": f"step_{number}", **step} for number, step in enumerate(steps, 1)],
            "safety": {
                "requiresApprovalFor": list(requires_approval_for),
                "redactions": [f"input.{name}" for name in compiler.secrets],
            },
            "createdAt": timestamp(datetime.now(UTC)),
        }
    )


def _checked(inputs: Mapping[str, object]) -> dict[str, str]:
    if not isinstance(inputs, Mapping):
        raise InvalidInput('inputs maps each name to the value that the run used, as in {"item": "kettle"}.')
    values: dict[str, str] = {}
    for name, value in inputs.items():
        if not isinstance(name, str) or not re.fullmatch(r"\w+", name, re.ASCII):
            raise InvalidInput(f"An input's name is letters, digits and _, so it can't be {name!r}.")
        if not (text := as_text(name, value)) or text.isspace():
            raise InvalidInput(f"The input {name!r} is empty. Give the value that the run used.")
        if same := [other for other in values if folded(values[other]) == folded(text)]:
            raise InvalidInput(f"{same[0]!r} and {name!r} have the same value. Record a run in which they differ.")
        values[name] = text
    return values


def _is_repeatable(deed: Deed) -> bool:
    """False for a grant, or a click on the background. Raises for what only pixels or a tab's id could repeat."""
    action, element = deed.action, deed.element
    at_point = isinstance(action.aim, tuple) and not isinstance(action, act.Scroll)
    if isinstance(action, act.Plan) or (at_point and element and element.role == "page"):
        return False
    if (
        isinstance(action, act.Drag | act.MouseDown | act.MouseUp)
        or (at_point and (not element or element.tag == "canvas"))
        or (isinstance(action, act.CloseTab) and action.tab)
    ):
        raise Unsupported(f"The run's {action.kind} on {deed.url} has no lasting target, so it can't be replayed.")
    return True


def _presses_enter(action: act.Action) -> bool:
    return "Enter" in action.keys if isinstance(action, act.Press) else "\n" in (entered_text(action) or "")


def _place(deed: Deed, values: dict[str, str]) -> TextPlace:
    found = TextReading.model_validate(deed.value)
    if not found.place:
        raise Unsupported(
            f"The run read {found.text[:80]!r} on {deed.url}, where no label, row or heading tells it from other "
            "text, so a replay could read the wrong line. Read an element that holds it, or use tables()."
        )
    return found.lasting_place(lambda text: template(text, values))


class _Compiler:
    def __init__(self, values: dict[str, str], deeds: list[Deed], answer: Any) -> None:
        self._values = values
        self._deeds = deeds
        self.secrets: dict[str, str] = {}
        """Each secret input, and the field that it goes into."""
        self._outputs, self._reproducible = plan_answer(deeds, answer)

    def values_at(self, index: int) -> dict[str, str]:
        """A value as short as "2" turns up by chance, so it counts only from the step that entered it."""
        entered = [(entered_text(deed.action) or "").strip() for deed in self._deeds]
        return {
            name: value
            for name, value in self._values.items()
            if len(value) >= _SHORT or value not in entered or entered.index(value) <= index
        }

    def step(self, index: int) -> dict[str, Any]:
        deed, values = self._deeds[index], self.values_at(index)
        action, fields = deed.action, intent_fields(deed.action)
        is_last, aimless = index == len(self._deeds) - 1, isinstance(action, act.Scroll)
        element = deed.element if deed.element and deed.element.role != "page" and not aimless else None
        anywhere = isinstance(
            action, act.Navigate | act.OpenTab | act.CloseTab | act.Wait | act.AcceptDialog | act.DismissDialog
        )
        page = deed.url_after if isinstance(action, act.FocusTab) else "" if anywhere else deed.url
        last = self._deeds[index - 1] if index else None
        target = element and self._likeness(deed, element, values)
        chosen_for = self._chosen_for(deed, values) if element and isinstance(action, act.Click | act.Download) else {}
        notes = [
            f"{element.label} was picked from several that match {name!r}, and the run does not show why. A replay "
            f"picks the same one, and refuses another {name!r}."
            for name in chosen_for
            if element
        ]
        if is_last and not self._reproducible:
            instead = "what its read() and tables() steps give" if self._outputs else "None"
            notes.append(f"The agent worked its answer out, so a replay can't reproduce it, and returns {instead}.")
        output = self._outputs.get(index)
        hints = Hints(
            page=pages.shape(page, values),
            moved=bool(last and last.url != deed.url and isinstance(last.action, act.Click | act.Press | act.Type)),
            leaves=is_last and not anywhere and deed.url_after != deed.url,
            ends_signed_out=is_last and deed.signs_out,
            target=target,
            at_focus=bool(element) and action.aim is None,
            writes=deed.grave or bool(element and element.submits and element.form and element.form.method == "post"),
            chosen_for=chosen_for,
            notes=tuple(notes),
            output=output.key if output else None,
            table=output.table if output else None,
        )
        label = target.label if target else ""
        return {
            "kind": fields["kind"],
            **({"target": {"description": label}} if label else {}),
            "input": self._arguments(deed, fields["input"], values)
            | {HINTS: hints.model_dump(mode="json", exclude_defaults=True)},
            "reason": f"{action.kind.capitalize()} {label}".strip(),
        }

    def _arguments(self, deed: Deed, recorded: dict[str, Any], values: dict[str, str]) -> dict[str, Any]:
        if isinstance(deed.action, act.ReadText):
            return {
                "member": deed.action.kind,
                "place": _place(deed, values).model_dump(mode="json", exclude_defaults=True),
            }
        arguments = {name: value for name, value in recorded.items() if name not in ("target", "pageId")}
        if type(arguments.get("value")) in (int, float):
            arguments["value"] = as_text("value", arguments["value"])
        for key in arguments.keys() & {"text", "value", "promptText", "files"}:
            if isinstance(text := arguments[key], str) and isinstance(deed.action, act.Type | act.Select):
                arguments[key] = self._without_secrets(text, deed.element)
            arguments[key] = each_text(arguments[key], lambda text: template(text, values))
        if "url" in arguments:
            arguments["url"] = template_url(_replayable(arguments["url"]), values)
        if MASK[0] in arguments.get("key", ""):
            raise Unsupported("A password was entered with press(), so it can't be replayed. Enter it with type().")
        return arguments

    def _without_secrets(self, text: str, element: Element | None) -> str:
        label = element.label if element else "the page"
        said = words(element.name) if element else ""
        if registered := names_in(text) - self._values.keys():
            self.secrets |= dict.fromkeys(sorted(registered), label)
        if MASK not in text and (registered or not text.strip() or not _SECRET_LABEL.search(said)):
            return text
        name = re.sub(r"\W+", "_", said, flags=re.ASCII).strip("_")[:40] or "password"
        while name in self._values or name in self.secrets:
            name += "_again"
        self.secrets[name] = label
        return placeholder(name) + "\n" * text.endswith("\n")

    def _likeness(self, deed: Deed, element: Element, values: dict[str, str]) -> Likeness:
        places = pages.places(deed.before.text)
        place = places.get(element.ref, pages.Place())
        kin = [ref for ref in deed.before.refs if ref.role in family(element.role) and ref.ref != element.ref]
        twins = [places.get(ref.ref, pages.Place()) for ref in kin if folded(ref.name) == folded(element.name)]
        twinned = bool(element.name and twins)
        name = template(element.name, values)
        # A run that went by pixels or selectors does not show whether the element had twins.
        may_have_twins = place.in_row or not deed.before.refs
        needs_row = twinned or (may_have_twins and not names_in(name) and not isinstance(deed.action, act.Read))
        by_heading = twinned and pages.only_headings_differ(place, twins, element)
        alike = sorted(kin, key=lambda ref: not set(words(ref.name).split()) & set(words(element.name).split()))
        counts = isinstance(deed.action, act.Read) and has_words(element.name) and any_number(name) != name
        recount = counts and deed.before.refs and not any(fits(any_number(element.name), ref.name) for ref in kin)
        return Likeness(
            role=element.role,
            name=name,
            leads=template_url(pages.leads_to(element), values),
            method=element.form.method if element.form and not element.href else "",
            field=element.field,
            fields=visible_fields(element),
            enter=element.form.submit if element.form and element.editable and _presses_enter(deed.action) else "",
            secret=element.secret,
            multiline=element.editable and element.tag != "input",
            heading=template(place.heading, values),
            row=template(element.context, values) if needs_row and not by_heading else "",
            twinned=twinned,
            counts_under=template(place.above, values) if recount and not place.in_row else None,
            others=tuple(dict.fromkeys(ref.name for ref in alike[:_MOST_OTHERS] if ref.name != element.name)),
            sole=bool(deed.before.refs) and not any(ref.role == element.role for ref in kin),
        )

    def _chosen_for(self, deed: Deed, values: dict[str, str]) -> dict[str, str]:
        """The inputs that the target's name holds along with more, where its neighbours' names hold them too."""
        assert deed.element
        element = deed.element
        rivals = [ref.name for ref in deed.before.refs if ref.role == element.role and ref.ref != element.ref]
        name = template(element.name, values)
        if not set(words(name).split()) - {input.casefold() for input in values}:
            return {}
        return {
            input: values[input]
            for input in sorted(names_in(name) & values.keys())
            if any(mentions(rival, values[input]) for rival in rivals)
        }
