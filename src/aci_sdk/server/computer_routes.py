"""`/api/v1/computers`: their lives, their files and their toolset."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from pydantic import Field

from aci_sdk.errors import ComputerClosed, InvalidInput, NotFound, NotPermitted, Unsupported
from aci_sdk.files import private_folder, write_private
from aci_sdk.protocol.scalars import timestamp
from aci_sdk.server import toolset_calls
from aci_sdk.server.access import AnyCaller, Shared
from aci_sdk.server.fleet import Machine
from aci_sdk.server.published import EVENT_STREAM, UNBUFFERED, Api, Body, Json, Published
from aci_sdk.server.run_stream import KEEP_ALIVE, KEEP_ALIVE_SECONDS
from aci_sdk.server.toolset_calls import ToolsetCall
from aci_sdk.threads import on_engine
from aci_sdk.toolset.members import ToolsetName

router = APIRouter(prefix="/api/v1/computers", tags=["computers"])

FilePath = Annotated[str, Query(min_length=1, max_length=1000, description="Within the computer's folder.")]
_TOOLSET_CODES = {"computer_not_found": "computer_unavailable", "computer_not_running": "target_unavailable"}


class NewComputer(Body):
    kind: Literal["cloud_desktop", "local"]
    name: str = Field(default="Computer", max_length=120)
    resolution: str = Field(default="1280x720", pattern=r"^[0-9]{3,4}x[0-9]{3,4}$")
    provider: Literal["browser", "desktop"] = "browser"
    launch: tuple[str, ...] = Field(default=(), description="A desktop's program and its arguments.")


def _described(api: Published, machine: Machine) -> Json:
    record = machine.record
    return {
        **dict.fromkeys(("os", "cpu_cores", "memory_mb", "disk_mb", "host")),
        "id": record.id,
        "sandbox_id": record.id,
        "kind": record.kind,
        "provider": record.provider,
        "status": api.fleet.status(machine),
        "owner_type": "user",
        "owner_id": record.owner,
        "name": record.name,
        "resolution": "{}x{}".format(*record.screen),
        "billing_source": "none",
        "role": "owner",
        "created_at": timestamp(record.created_at),
        "updated_at": timestamp(machine.started_at or record.created_at),
    }


@router.get("")
@router.get("/", include_in_schema=False)
async def list_computers(api: Api, caller: AnyCaller) -> Json:
    return {"computers": [_described(api, machine) for machine in api.fleet.all(caller)]}


@router.post("", status_code=201)
@router.post("/", status_code=201, include_in_schema=False)
async def create_computer(api: Api, caller: AnyCaller, body: NewComputer) -> Json:
    """Of either kind it is a browser with a profile and a folder of its own, unless the owner asks for a desktop."""
    if body.provider == "desktop" and not caller.is_owner:
        raise NotPermitted("Only the owner's token can create a desktop.")
    if body.launch and body.provider != "desktop":
        raise InvalidInput('launch goes with the provider "desktop".')
    screen = tuple(map(int, body.resolution.split("x")))
    return _described(
        api,
        await api.fleet.create(
            caller, screen=screen, **body.model_dump(include={"name", "kind", "provider", "launch"})
        ),
    )


@router.get("/{computer_id}")
async def get_computer(api: Api, caller: AnyCaller, computer_id: str) -> Json:
    return _described(api, api.fleet.get(caller, computer_id))


@router.post("/{computer_id}/start")
async def start_computer(api: Api, caller: AnyCaller, computer_id: str) -> Json:
    await api.fleet.start(machine := api.fleet.get(caller, computer_id))
    return _described(api, machine)


@router.post("/{computer_id}/stop")
async def stop_computer(api: Api, caller: AnyCaller, computer_id: str) -> Json:
    """Its profile and its files are kept."""
    await api.fleet.stop(machine := api.fleet.get(caller, computer_id))
    return _described(api, machine)


@router.post("/{computer_id}/restart")
async def restart_computer(api: Api, caller: AnyCaller, computer_id: str) -> Json:
    await stop_computer(api, caller, computer_id)
    return await start_computer(api, caller, computer_id)


@router.post("/{computer_id}/delete", status_code=204)
async def delete_computer(api: Api, caller: AnyCaller, computer_id: str) -> None:
    """Its profile and its files go with it. Its runs stay in the history."""
    await api.fleet.delete(api.fleet.get(caller, computer_id))


@router.post("/{computer_id}/shell")
async def shell(api: Api, caller: AnyCaller, computer_id: str) -> None:
    """Always refused."""
    api.fleet.get(caller, computer_id)
    raise Unsupported("This computer is a browser, and has no shell. Use its toolset and files routes.")


@router.post("/{computer_id}/files/upload")
async def upload_file(api: Api, caller: AnyCaller, computer_id: str, path: FilePath, request: Request) -> Json:
    """The body is the file's bytes."""
    machine = api.fleet.get(caller, computer_id)
    if not (content := await request.body()):
        raise InvalidInput("The request has no body. Send the file's bytes.")
    file = machine.path(path)

    def write() -> None:
        # Else an agent could swap a file after the person had approved handing it to a page.
        if file.exists() and not caller.is_owner:
            raise NotPermitted(f"An agent token can't replace {path}. Choose another name.")
        private_folder(file.parent)
        write_private(file, content)

    try:
        await asyncio.to_thread(write)
    except OSError as error:
        raise InvalidInput(f"Can't write {path}: {error.strerror}.") from None
    return {"success": True}


@router.get("/{computer_id}/files/download", response_class=FileResponse)
async def download_file(api: Api, caller: AnyCaller, computer_id: str, path: FilePath) -> Response:
    """What its pages download is in the same folder."""
    file = api.fleet.get(caller, computer_id).path(path)
    with suppress(OSError):
        if file.is_file():
            # It may have come from any page, and must never be shown as one of the gateway's own.
            return FileResponse(file, media_type="application/octet-stream", filename=file.name)
    raise NotFound(f"The computer has no file {path}.")


@router.post("/{computer_id}/toolset")
async def call_toolset(api: Api, caller: AnyCaller, computer_id: str, call: ToolsetCall) -> JSONResponse:
    """Run one member. After a 409, approve the hold, and send the same call with `approval_grant`."""
    reply = await toolset_calls.execute(api, caller, computer_id, call)
    body = (reply.more or {}) | reply.result.to_wire()
    if code := reply.result.error:
        body["error"] = _TOOLSET_CODES.get(code, code)
    return JSONResponse(body, reply.status)


@router.get("/{computer_id}/toolset/schema")
async def toolset_schema(
    state: Shared, api: Api, caller: AnyCaller, computer_id: str, toolset: ToolsetName = "computer", enable: str = ""
) -> Json:
    machine = await api.fleet.get_or_this_device(caller, computer_id)
    running = api.fleet.status(machine) == "running"
    return toolset_calls.schema(machine, running, toolset, enable, state.settings.ask == "risky")


@router.get("/{computer_id}/toolset/events", response_class=StreamingResponse, responses=EVENT_STREAM)
async def toolset_events(state: Shared, api: Api, caller: AnyCaller, computer_id: str) -> Response:
    """A `computer.action` for each action from now until the computer stops."""
    engine_id = api.fleet.running(caller, await api.fleet.get_or_this_device(caller, computer_id)).computer_id
    earlier = await on_engine(state.engine.actions(engine_id))

    async def events(after: int) -> AsyncIterator[bytes]:
        yield KEEP_ALIVE
        with suppress(ComputerClosed):
            while True:
                try:
                    coming = on_engine(state.engine.actions(engine_id, after, wait=True))
                    for event in await asyncio.wait_for(coming, KEEP_ALIVE_SECONDS):
                        after = event.id
                        yield f"event: computer.action\ndata: {json.dumps(event.to_wire())}\n\n".encode()
                except TimeoutError:
                    yield KEEP_ALIVE

    return StreamingResponse(events(earlier[-1].id if earlier else 0), 200, UNBUFFERED, "text/event-stream")
