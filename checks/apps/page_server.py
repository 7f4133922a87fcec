"""The server of a library's page. Run it in the folder that holds the bundle: `python page_server.py PORT`.

It logs what the page reports, and gives a quote in four ways, each of which takes about a second.
"""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, WebSocket
from fastapi.responses import HTMLResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles

QUOTE = "Your quote is 482 euros"
app = FastAPI()


@app.get("/", response_class=HTMLResponse)
async def page() -> str:
    style = '<link rel="stylesheet" href="/page.css">' if Path("bundle/page.css").exists() else ""
    return Path(__file__).with_name("pages").joinpath("index.html").read_text().replace("<!-- style -->", style)


@app.post("/report/{visit}")
async def report(visit: str, request: Request) -> None:
    change = await request.json()
    with Path(f"{visit}.jsonl").open("a") as log:
        print(json.dumps(change), file=log)


@app.get("/account")
async def account() -> str:
    await asyncio.sleep(0.8)
    return "Signed in as Dana"


@app.get("/search")
async def search(text: str) -> str:
    await asyncio.sleep(0.8)
    return f"7 products match {text}"


@app.post("/quote")
async def quote() -> str:
    await asyncio.sleep(1.2)
    return QUOTE


@app.post("/quote/stream")
async def stream() -> StreamingResponse:
    async def words() -> AsyncIterator[str]:
        for word in QUOTE.split():
            await asyncio.sleep(0.3)
            yield f"{word} "

    return StreamingResponse(words(), media_type="text/event-stream")


@app.post("/jobs")
async def start_job() -> dict[str, str]:
    return {"url": f"/jobs/{time.monotonic() + 1.5}"}


@app.get("/jobs/{due}")
async def job(due: float) -> dict[str, Any]:
    return {"done": True, "text": QUOTE} if time.monotonic() > due else {"done": False}


@app.websocket("/socket")
async def socket(connection: WebSocket) -> None:
    await connection.accept()
    async for _ in connection.iter_text():
        await connection.send_json({"accepted": True})
        await asyncio.sleep(0.8)
        await connection.send_json({"text": QUOTE})


if __name__ == "__main__":
    app.mount("/", StaticFiles(directory="bundle"))
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
