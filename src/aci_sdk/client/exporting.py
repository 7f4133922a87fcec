"""Saving, loading and exporting runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from aci_sdk.analysis.stores import backend_of, stored_screenshot
from aci_sdk.backend import Backend, Picture
from aci_sdk.engine import local_engine
from aci_sdk.errors import InvalidInput
from aci_sdk.files import AnyPath, absolute, listed
from aci_sdk.threads import block_on, on_engine
from aci_sdk.trajectories.record import Record
from aci_sdk.trajectories.writing import as_json, as_json_lines, write

if TYPE_CHECKING:
    import pandas as pd

    from aci_sdk.client.run import Run

Format = Literal["protocol", "atif", "chat", "parquet", "csv", "gif", "html"]
_BY_ENDING: dict[str, Format] = {
    ".atif.json": "atif",
    ".chat.jsonl": "chat",
    ".protocol.jsonl": "protocol",
    ".json": "protocol",
    ".parquet": "parquet",
    ".csv": "csv",
    ".gif": "gif",
    ".html": "html",
}


class Exportable:
    """A run's ways into a file."""

    id: str
    _backend: Backend

    def save(self, path: AnyPath) -> Path:
        """Write the ended run to one file, with its screenshots, model calls and labels. `aci.load` opens it.

        Example:
            run.save("kettle.aci")
        """
        from aci_sdk.trajectories.formats.archive import to_archive

        return write(path, to_archive(block_on(on_engine(self._backend.export_run(self.id)))))

    def export(self, path: AnyPath, format: Format | None = None, *, images: bool | None = None) -> Path:
        """Write the run for another tool, or for a person to look at.

        Args:
            path: its ending chooses the format: .json, .atif.json, .chat.jsonl, .parquet, .csv, .gif or .html.
            format: the format, whatever the ending.
            images: whether ATIF and chat have screenshots. ATIF does, and chat does if the agent aimed at points.

        Example:
            run.export("report.html")
        """
        return _export([(self._backend, self.id)], path, _format(path, format), images, several=False)


def load(path: AnyPath, *, home: AnyPath | None = None) -> "Run":
    """Open a file from `run.save`, adding its run to the store at `home`. Loading it again does no harm.

    Example:
        aci.load("kettle.aci").to_frame()
    """
    from aci_sdk.client.run import Run
    from aci_sdk.trajectories.formats.archive import read_archive

    backend = local_engine(home)
    try:
        return Run(backend, block_on(on_engine(backend.import_run(read_archive(path)))))
    except InvalidInput as error:
        raise InvalidInput(f"Can't load {path}. {str(error).rstrip('.')}. Nothing was imported.") from None


def export(
    runs: "pd.DataFrame | Run | Iterable[Run | str]",
    path: AnyPath,
    format: Format | None = None,
    *,
    images: bool | None = None,
    home: AnyPath | None = None,
) -> Path:
    """Write several runs to one file. The arguments are those of `run.export`, and these.

    Args:
        runs: runs, their ids, or a frame with a `run_id` column. CSV and Parquet take any frame, and write its rows.
        home: the store that the ids belong to.

    Example:
        aci.export(aci.history().runs().query("state == 'completed'"), "train.jsonl", "chat")
    """
    import pandas as pd

    format = _format(path, format)
    chosen: Iterable[object]
    if isinstance(runs, pd.DataFrame):
        if format in ("csv", "parquet"):
            return _write_frame(runs, path, format)
        if "run_id" not in (*runs.columns, *runs.index.names):
            raise InvalidInput("The frame has no run_id column. Filter aci.history().runs(), and keep that column.")
        chosen = runs["run_id"] if "run_id" in runs.columns else runs.index.get_level_values("run_id")
    else:
        chosen = listed(runs)
    sources = list(dict.fromkeys(_source(run, home) for run in chosen))
    if not sources:
        raise InvalidInput("There are no runs to export, so nothing was written. Check the filter.")
    return _export(sources, path, format, images, several=not isinstance(runs, Exportable | str))


def _source(run: object, home: AnyPath | None) -> tuple[Backend, str]:
    if isinstance(run, Exportable):
        return run._backend, run.id
    if not isinstance(run, str):
        raise InvalidInput(f"Expected a run or a run's id, not a {type(run).__name__}.")
    return local_engine(home) if home else backend_of(run), run


def _format(path: AnyPath, format: Format | None) -> Format:
    absolute(path)
    format = format or next((kind for end, kind in _BY_ENDING.items() if str(path).lower().endswith(end)), None)
    if format is None or format not in get_args(Format):
        raise InvalidInput(
            f"Name the format of {path}: end it with {', '.join(_BY_ENDING)}, or pass format= one of "
            f"{', '.join(get_args(Format))}. For a file that aci.load() opens, use run.save()."
        )
    return format


def _record(backend: Backend, id: str) -> Record:
    info, table = block_on(on_engine(backend.run(id))), backend.table
    return Record(
        info,
        block_on(on_engine(backend.events(id))),
        lambda name: block_on(on_engine(table(name, id))),
        lambda step: block_on(on_engine(backend.step(id, step))),
        lambda name: stored_screenshot(backend, name),
    )


def _write_frame(frame: "pd.DataFrame", path: AnyPath, format: Format) -> Path:
    from aci_sdk.trajectories.formats import tabular

    return write(path, tabular.to_csv(frame) if format == "csv" else tabular.to_parquet(frame))


def _export(
    sources: list[tuple[Backend, str]], path: AnyPath, format: Format, images: bool | None, *, several: bool
) -> Path:
    from aci_sdk.client.history import History
    from aci_sdk.trajectories.formats import chat, gif, report

    runs = (History(backend).run(id) for backend, id in sources)
    records = (_record(*source) for source in sources)
    if format in ("csv", "parquet"):
        import pandas as pd

        return _write_frame(pd.concat([run.to_frame() for run in runs], ignore_index=True), path, format)
    if format == "protocol":
        documents = [run.trajectory.to_wire() for run in runs]
        lines = str(path).lower().endswith((".jsonl", ".ndjson"))
        return write(path, as_json_lines(documents) if lines else as_json(documents if several else documents[0]))
    if format == "chat":
        if not (examples := as_json_lines(filter(None, (chat.to_chat(record, images) for record in records)))):
            raise InvalidInput("No run has an action or an answer, so nothing was written.")
        return write(path, examples)
    if len(sources) > 1:
        raise InvalidInput(f"The {format} format holds one run, not {len(sources)}. Call run.export() for each.")
    if format == "atif":
        return _write_atif(next(records), Path(absolute(path)), images is not False)
    return write(path, gif.to_gif(next(records)) if format == "gif" else report.to_report(next(records)))


def _write_atif(record: Record, path: Path, images: bool) -> Path:
    from aci_sdk.trajectories.formats.atif import to_atif

    def keep(picture: Picture) -> str:
        write(path.parent / (relative := f"{path.stem}.images/{picture.name}"), picture.data)
        return relative

    return write(path, as_json(to_atif(record, keep if images else None)))
