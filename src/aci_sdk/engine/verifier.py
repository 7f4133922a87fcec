"""Holding a replayed step until it has had its recorded effects, and failing it if it does not."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from time import monotonic

from pydantic import JsonValue

from aci_sdk.backend import Expectation
from aci_sdk.engine.computer import OpenComputer, Turn
from aci_sdk.engine.expectations import Check
from aci_sdk.engine.run import LiveRun
from aci_sdk.errors import ActionFailed, ReplayFailed, StaleRef
from aci_sdk.toolset.text_places import is_placeholder, text_of

_POLL_SECONDS = 0.05
_ROUND_SECONDS = 0.25
_RETRY_SECONDS = 1.5
"""How long an app gets to send a refused request again, or to say what was wrong."""
_TIMER = re.compile("a timer|rendering")


class Verifier:
    def __init__(self, computer: OpenComputer, run: LiveRun, expected: Expectation, turn: Turn) -> None:
        self._computer = computer
        self._run = run
        self._expected = expected
        self._turn = turn
        self._deadline = monotonic() + expected.patience

    def _check(self) -> Check | None:
        traffic = self._run.latest_traffic
        return Check(self._expected, traffic, self._run.traffic.values()) if traffic else None

    @property
    def _is_held(self) -> bool:
        """A request waits for an answer, which can't be asked for until the step lets go."""
        watch = self._computer.warden.watch
        return bool(watch and (watch.held or watch.blocked))

    async def _fault(self, check: Check) -> str | None:
        alerts = await self._computer.aftermath.alerts(self._run, awaiting=check.awaits_message)
        error, refusal = check.error_among(alerts), check.refusal()
        if error:
            return f"{refusal or 'an error appeared'}. The page says {error!r}"
        return refusal

    async def _pending(self) -> list[str]:
        provider, expected = self._computer.provider, self._expected
        seconds = max(0, min(_ROUND_SECONDS, self._deadline - monotonic()))
        pending = await provider.pending(None, seconds, "latest") if expected.settles else []
        if not pending and expected.last and self._computer.aftermath.may_write(self._run):
            return await provider.pending(None, seconds, "due")
        return pending

    async def after_input(self, *, settled: bool) -> bool:
        """Returns whether the page may have changed meanwhile. `settled` is whether the input's own wait ended well."""
        check, failing_since = self._check(), None
        waited = confirmed = False
        while check and not self._is_held:
            must_ask = waited or not settled or self._expected.last
            pending = await self._pending() if must_ask else []
            fault, missing = await self._fault(check), check.missing()
            is_late = monotonic() >= self._deadline
            failing_since = (failing_since or monotonic()) if fault else None
            if fault and (is_late or not check.refusal() or monotonic() - (failing_since or 0) > _RETRY_SECONDS):
                raise ReplayFailed(f"{fault}.")
            if is_late and missing:
                raise ReplayFailed(f"{missing} within {self._expected.patience:g} s.")
            is_needed = self._expected.feeds_read or self._expected.last
            if is_late and is_needed and not all(map(_TIMER.fullmatch, pending)):
                raise ReplayFailed(f"the page was still working. Pending: {'; '.join(pending[:4])}.")
            if fault or missing or pending or (check.awaits_read and not is_late):
                if is_late:
                    break
                waited, confirmed = True, False
                await asyncio.sleep(_POLL_SECONDS)
            elif waited and not confirmed:
                confirmed = True  # what has only just arrived may have begun more work
            else:
                break
        return waited

    async def read(self, perform: Callable[[], Awaitable[JsonValue]], *, is_text: bool) -> JsonValue:
        """The value, once it is there and is no placeholder."""
        while True:
            if (check := self._check()) and (fault := await self._fault(check)):
                raise ReplayFailed(f"{fault}.")
            try:
                value = await perform()
                if not is_text or self._expected.blank or not is_placeholder(text_of(value)):
                    return value
                doubt = f"the page still shows {text_of(value)!r} there."
            except StaleRef:
                raise
            except ActionFailed as failure:
                doubt = str(failure)
            if monotonic() >= self._deadline:
                raise ReplayFailed(doubt)
            await self._turn.sleep(_ROUND_SECONDS)
