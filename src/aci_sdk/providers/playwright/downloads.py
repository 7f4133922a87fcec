"""Saving what pages send into the computer's downloads folder."""

import asyncio
import hashlib
import itertools
import re
import shutil
from pathlib import Path

from playwright import async_api as playwright

from aci_sdk.backend import Download


def _free_path(folder: Path, suggested: str) -> Path:
    """Claim a name that a page can't use to leave the folder, hide the file or replace another."""
    name = Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", suggested).strip(". ") or "download")
    stem = name.stem.encode()[:180].decode(errors="ignore")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for copy in itertools.count():
        path = folder / f"{stem}{f' ({copy})' if copy else ''}{name.suffix[:16]}"
        try:
            path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError


def _keep(finished: Path, folder: Path, suggested: str) -> dict[str, object]:
    path = _free_path(folder, suggested)
    shutil.copyfile(finished, path)
    finished.unlink()
    with path.open("rb") as file:
        return {
            "path": str(path),
            "size": path.stat().st_size,
            "sha256": hashlib.file_digest(file, "sha256").hexdigest(),
        }


async def save(download: playwright.Download, started: Download, folder: Path, name: str) -> Download:
    try:
        kept = await asyncio.to_thread(_keep, await download.path(), folder, name)
    except (playwright.Error, OSError) as error:
        return started.model_copy(update={"state": "failed", "error": str(error).splitlines()[0]})
    return started.model_copy(update={"state": "completed", **kept})
