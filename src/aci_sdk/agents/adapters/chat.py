"""JSON function tools, for any OpenAI-compatible chat server."""

import json
import os
import re
from typing import Any

from aci_sdk.agents.adapter import Adapter, Call, Json, Kit, Reply, Result, Tokens, api_failure, call_sdk
from aci_sdk.agents.functions import function_call, offered, page_text
from aci_sdk.backend import Observation
from aci_sdk.errors import ModelError, SetupError
from aci_sdk.extras import require

RETRIES = 6
_WRITTEN_CALLS = re.compile(r"<tool_call>(.*?)(?:</tool_call>|$)|^```(?:json)?(.*?)```$|^([\[{].*[\]}])$", re.DOTALL)


def openai_client(base_url: str | None, *, key: str | None = None) -> Any:
    require("openai", "openai")
    import openai

    if not (key or os.environ.get("OPENAI_API_KEY")):
        raise SetupError("There is no OpenAI key. Set OPENAI_API_KEY, or pass client= to aci.ModelAgent.")
    return openai.AsyncOpenAI(base_url=base_url, api_key=key, max_retries=RETRIES)


async def call_openai(who: str, method: Any, request: Json) -> Json:
    import openai

    try:
        response = await call_sdk(method, **request)
    except openai.APIError as error:
        status = getattr(error, "status_code", None)
        raise ModelError(api_failure(who, request["model"], status, error.message, "OPENAI_API_KEY")) from None
    if not hasattr(response, "to_dict"):
        raise ModelError(f"{who} did not answer in OpenAI's format. Check that base_url ends with /v1.")
    wire: Json = response.to_dict(mode="json", warnings=False)
    return wire


def _written_calls(content: str) -> list[Json]:
    """Small models often write their calls into the text."""
    found: list[Any] = []
    for match in _WRITTEN_CALLS.finditer(content.strip()):
        try:
            parsed = json.loads(next(group for group in match.groups() if group is not None))
        except ValueError:
            continue
        found += parsed if isinstance(parsed, list) else [parsed]
    calls = [
        call
        for call in found
        if isinstance(call, dict) and "name" in call and call.keys() & {"arguments", "parameters"}
    ]
    return [
        {"function": {"name": call["name"], "arguments": call.get("arguments", call.get("parameters"))}}
        for call in calls
    ]


class ChatAdapter(Adapter):
    most_images = 6
    most_characters = 40_000

    def connect(self) -> Any:
        # The user's OpenAI key is not for other servers.
        return openai_client(self.base_url, key=self.base_url and os.environ.get("ACI_MODEL_API_KEY", "none"))

    def tools(self, kit: Kit) -> list[Json]:
        return [{"type": "function", "function": function._asdict()} for function in offered(kit)]

    def _picture(self, kit: Kit, page: Observation | None) -> list[Json]:
        if not (kit.vision and page and page.picture):
            return []
        return [{"type": "image_url", "image_url": {"url": page.picture.to_data_url()}}]

    def user(self, kit: Kit, text: str, page: Observation | None = None) -> list[Json]:
        text = f"{text}\n\n{page_text(page)}" if page else text
        picture = self._picture(kit, page)
        return [{"role": "user", "content": [{"type": "text", "text": text}, *picture] if picture else text}]

    def request(self, kit: Kit, system: str, history: list[Json]) -> Json:
        messages = [{"role": "system", "content": system}, *history]
        return {"model": self.model, "messages": messages, "tools": self.tools(kit), **self.settings}

    async def send(self, request: Json) -> Json:
        return await call_openai(self.base_url or "OpenAI", self.client.chat.completions.create, request)

    def read(self, kit: Kit, response: Json) -> Reply:
        if not response.get("choices"):
            raise ModelError(f"The server's reply has no choices: {json.dumps(response)[:300]}")
        choice, usage = response["choices"][0], response.get("usage")
        message = choice["message"]
        content = message.get("content") or ""
        written = [] if message.get("tool_calls") else _written_calls(content)
        calls: list[Call] = []
        kept = []
        for raw in message.get("tool_calls") or written:
            name, arguments = str(raw["function"].get("name")), raw["function"].get("arguments")
            id = raw.get("id")
            id = id if id and all(call.id != id for call in calls) else os.urandom(5).hex()[:9]
            calls.append(call := function_call(kit, id, name, arguments))
            # Some servers refuse a history that holds the broken JSON which they themselves produced.
            kept.append(
                raw
                | {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(call.arguments)}}
            )
        problems = {"length": "Its reply was cut off. Raise max_tokens.", "content_filter": "Its reply was filtered."}
        cached = ((usage or {}).get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return Reply(
            [{"role": "assistant", "content": "" if written else content, **({"tool_calls": kept} if kept else {})}],
            calls,
            text="" if written else content,
            reasoning=message.get("reasoning_content") or message.get("reasoning") or "",
            tokens=Tokens(usage["prompt_tokens"], usage["completion_tokens"], cached) if usage else None,
            problem=f"It refused: {message['refusal']}"
            if message.get("refusal")
            else problems.get(choice.get("finish_reason")),
        )

    def results(self, kit: Kit, results: list[Result], page: Observation | None) -> list[Json]:
        texts = [("Error: " if result.output.is_error else "") + result.output.text for result in results]
        if page:
            texts[-1] += f"\n{page_text(page)}"
        answers = [
            {"role": "tool", "tool_call_id": result.call.id, "content": text}
            for result, text in zip(results, texts, strict=True)
        ]
        # A tool's message is text only.
        picture = self._picture(kit, page)
        return (
            [*answers, {"role": "user", "content": [{"type": "text", "text": "The screen now:"}, *picture]}]
            if picture
            else answers
        )
