"""The file of a saved run: a zip archive of `run.json` and `screenshots/`."""

import io
import json
import lzma
import zlib
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from aci_sdk.backend import Bundle, Picture
from aci_sdk.errors import InvalidInput
from aci_sdk.files import AnyPath, absolute

FORMAT, VERSION = "aci-run", 1
MOST_BYTES = 2**31
_MANIFEST, _SCREENSHOTS = "run.json", "screenshots/"
_FOREIGN = "It is not a file from run.save(). For protocol JSON, use aci.read_trajectories()"
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)


def to_archive(bundle: Bundle) -> bytes:
    manifest = {"format": FORMAT, "version": VERSION, **bundle.model_dump(exclude={"pictures"})}
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest), ZIP_DEFLATED)
        for picture in bundle.pictures:
            archive.writestr(_SCREENSHOTS + picture.name, picture.data)
        _check_size(archive)
    return buffer.getvalue()


def read_archive(path: AnyPath) -> Bundle:
    try:
        file = open(absolute(path), "rb")  # noqa: SIM115, PTH123
    except OSError as error:
        raise InvalidInput(str(error.strerror)) from None
    with file:
        if file.read(2) != b"PK":
            raise InvalidInput(_FOREIGN)
        try:
            with ZipFile(file) as archive:
                return _read(archive)
        except InvalidInput:
            raise
        except _DAMAGE as error:
            raise InvalidInput(f"It is damaged or incomplete ({error}). Copy or save it again") from None


def _check_size(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise InvalidInput(f"The run is larger than the {MOST_BYTES >> 30} GiB that a saved run may hold")


def _read(archive: ZipFile) -> Bundle:
    """Nothing is extracted, so no name in the archive becomes a path."""
    _check_size(archive)
    manifest = json.loads(archive.read(_MANIFEST)) if _MANIFEST in archive.namelist() else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InvalidInput(_FOREIGN)
    if (version := manifest.get("version")) != VERSION:
        raise InvalidInput(f"It has format {version!r}, and this aci_sdk reads format {VERSION}. Upgrade aci_sdk")
    names = [name for name in archive.namelist() if name.startswith(_SCREENSHOTS) and name.endswith((".png", ".jpg"))]
    pictures = [Picture(data=archive.read(name)) for name in names]
    return Bundle.checked("record", run_id=manifest.get("run_id"), tables=manifest.get("tables"), pictures=pictures)
