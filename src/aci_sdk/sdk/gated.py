"""Sending a run's action, and seeing to its questions."""

from collections.abc import Awaitable, Callable

from aci_sdk.backend import Answer, Backend, Outcome, Question, Request
from aci_sdk.errors import GrantExpired
from aci_sdk.threads import on_engine, submit

OnQuestion = Callable[[Question], Awaitable[None]]


async def send_gated(
    backend: Backend, computer_id: str, request: Request, on_question: OnQuestion
) -> tuple[Outcome, Request]:
    """Send until the action has run or is refused. Also returns the request with the grant that it last had."""
    question = None
    try:
        while True:
            try:
                outcome = await on_engine(backend.act(computer_id, request))
            except GrantExpired:
                request = request.model_copy(update={"approval_id": None})
                continue
            if outcome.question is None:
                return outcome, request
            question = outcome.question
            request = request.model_copy(update={"approval_id": question.id})
            await on_question(question)
    except BaseException as error:
        if question and not isinstance(error, Exception):
            # After an interrupt nobody waits for the answer, so the question must not stay up.
            withdrawal = Answer(approval_id=question.id, approved=False, by="nobody", reason="interrupted")
            submit(backend.answer(question.run_id, withdrawal))
        raise
