"""The live view of a computer or a run. It holds ids, so it keeps neither alive."""

import asyncio
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from aci_sdk import notebook
from aci_sdk.backend import Answer, Backend, Ending, Picture, Question, RunInfo
from aci_sdk.errors import AciError
from aci_sdk.threads import block_on, on_engine, spawn, submit

_HERE = Path(__file__).parent
_STEPS_SHOWN = 50
_STEP_COLUMNS = ("step", "kind", "target", "input", "decision", "status", "duration_ms", "error")
_UPDATE_SECONDS = 0.05
_ACK_SECONDS = 3.0
_STOPPED = Ending(state="cancelled", reason="stopped", error="The run was stopped.", error_type="RunCancelled")


def _card(question: Question) -> dict[str, Any]:
    picture, element = question.picture, question.element
    return question.model_dump(include={"id", "summary", "side_effect", "action_class"}) | {
        "seconds": (question.expires_at - datetime.now(UTC)).total_seconds(),
        "box": element.box if element and element.role != "page" else None,
        "size": picture.open().size if picture else None,
    }


class LiveView(anywidget.AnyWidget):
    """Frames flow only while a view is open, and one at a time: the next goes when the last has been drawn."""

    _esm = (_HERE / "live.js").read_text("utf-8")
    _css = (_HERE / "live.css").read_text("utf-8")

    status = traitlets.Dict().tag(sync=True)
    still = traitlets.Bytes().tag(sync=True)
    """The latest stored screenshot, for a view that has no frame yet and for a run that has ended."""

    def __init__(self, backend: Backend, computer_id: str, run_id: str | None, text: str) -> None:
        super().__init__()
        self.displayed = False
        self.shown_question: str | None = None
        self._backend = backend
        self._computer_id = computer_id
        self._run_id = run_id
        self._text = text
        self._views: set[str] = set()
        self._streaming: asyncio.Future[None] | None = None
        self._drawn = asyncio.Event()
        self._over = False
        self.hears_while_blocked = notebook.listen(self.model_id, self._heard)
        self.on_msg(lambda _widget, content, _buffers: self._heard(content))
        if run_id:
            info = block_on(on_engine(self._refresh(run_id, None)))
            submit(self._follow(info))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self.displayed = True
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        picture = Picture(data=self.still)
        # A saved notebook holds no widget, so it needs a picture and a text of its own.
        image = {picture.media_type: picture.to_base64()} if self.still else {}
        return {**data, **image, "text/plain": self._text}, metadata

    def close(self) -> None:
        if self.comm:
            notebook.forget(self.model_id)
        super().close()

    async def _follow(self, info: RunInfo) -> None:
        while not info.ending and self.comm:
            await asyncio.sleep(_UPDATE_SECONDS)
            info = await self._refresh(info.id, info.last_sequence)

    async def _refresh(self, run_id: str, after: int | None) -> RunInfo:
        info = await self._backend.run(run_id, after)
        table = await self._backend.table("steps", run_id, _STEPS_SHOWN)
        steps = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        question, ending = info.pending, info.ending
        still = question.picture if question else None
        if not still and (ending or after is None):
            with suppress(AciError, StopIteration):
                still = await self._backend.artifact(next(str(s["screenshot"]) for s in steps[::-1] if s["screenshot"]))
        self._over = bool(ending)
        self._stream()
        self.shown_question = question.id if question and self.displayed else None
        with self.hold_sync():
            if still:
                self.still = still.data
            self.status = {
                "goal": info.spec.goal,
                "state": info.state.value,
                "url": next((step["url_after"] for step in steps[::-1] if step["url_after"]), ""),
                "steps": [{name: step[name] for name in _STEP_COLUMNS} for step in steps],
                "question": question and _card(question),
                "ending": ending and ending.model_dump(include={"answer", "error"}),
            }
        return info

    def _heard(self, message: Any) -> None:
        """Called on whichever thread reads the kernel's messages, which must not be kept waiting."""
        submit(self._handle(message))

    async def _handle(self, message: dict[str, Any]) -> None:
        with suppress(AciError):  # such as a second click on a question that the first has answered
            match message, self._run_id:
                case {"type": "watch" | "drawn", "view": str(view)}, _:
                    self._views.add(view)
                    self._drawn.set()
                    self._stream(restart=message["type"] == "watch")
                case {"type": "leave", "view": str(view)}, _:
                    self._views.discard(view)
                    self.displayed = bool(self._views) or not message.get("closed")
                    self._stream()
                case {"type": "answer", "id": str(id), "approved": bool(approved)}, str(run_id):
                    reason = str(message.get("reason") or "")[:2000] or None
                    await self._backend.answer(
                        run_id, Answer(approval_id=id, approved=approved, by="widget", reason=reason)
                    )
                case {"type": "pause", "paused": bool(paused)}, str(run_id):
                    await self._backend.pause(run_id, paused)
                case {"type": "stop"}, str(run_id):
                    await self._backend.finish(run_id, _STOPPED)

    def _stream(self, *, restart: bool = False) -> None:
        wanted = bool(self._views) and not self._over
        if self._streaming and (restart or not wanted):
            self._streaming.cancel()
            self._streaming = None
        if wanted and (self._streaming is None or self._streaming.done()):
            self._streaming = spawn(self._send_frames())

    async def _send_frames(self) -> None:
        async with aclosing(self._backend.frames(self._computer_id)) as frames:
            async for frame in frames:
                self._drawn.clear()
                self.send({"type": "frame", "url": frame.url}, [frame.picture.data])
                try:
                    await asyncio.wait_for(self._drawn.wait(), _ACK_SECONDS)
                except TimeoutError:
                    self._views.clear()  # the page was closed or reloaded without a goodbye
                    return
        if not self._run_id:
            self.status = {"state": "closed"}
