"""The file of a saved run: a zip archive of `run.json` and `screenshots/`."""

import io
import json
import lzma
import zlib
from pathlib import PureWindowsPath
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
    except IsADirectoryError:
        raise InvalidInput("It is a folder. If it is a saved run that was unzipped, zip it again") from None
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
    # A run that was unzipped and zipped again may lie in a folder, have backslashes, or have macOS's ._ files.
    members = {PureWindowsPath(name): name for name in archive.namelist()}
    members = {path: name for path, name in members.items() if not path.name.startswith(".")}
    roots = [path.parent for path in members if path.name == _MANIFEST]
    if len(roots) > 1:
        raise InvalidInput(f"It holds {len(roots)} runs. Zip each one by itself")
    if not roots and (inner := next((path for path in members if path.suffix.lower() == ".aci"), None)):
        raise InvalidInput(f"It is an archive that holds {inner.name}. Unzip it, and load that")
    manifest = json.loads(archive.read(members[roots[0] / _MANIFEST])) if roots else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InvalidInput(_FOREIGN)
    if (version := manifest.get("version")) != VERSION:
        raise InvalidInput(f"It has format {version!r}, and this aci_sdk reads format {VERSION}. Upgrade aci_sdk")
    folder = roots[0] / _SCREENSHOTS
    names = [name for path, name in members.items() if path.parent == folder and path.suffix in (".png", ".jpg")]
    pictures = [Picture(data=archive.read(name)) for name in names]
    return Bundle.checked("record", run_id=manifest.get("run_id"), tables=manifest.get("tables"), pictures=pictures)
