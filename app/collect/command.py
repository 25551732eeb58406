"""The `collect` commands: serve a study, export its data, and write an example."""

import signal
import sys
from contextlib import closing, suppress
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from ..options import Flag, Json
from ..output import print_json, say, shell_line, warn

app = App(name="collect", help="Serve a task to participants in the browser, and export the data.")


@app.default
def collect(
    study: Path | None = None,
    /,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    public_url: str | None = None,
    database: Path | None = None,
    workers: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=64))] = 1,
    as_json: Json = False,
) -> None:
    """Serve a study until Ctrl+C.

    Parameters
    ----------
    study
        The study file. 'swirlmc collect example fluency' writes one.
    port
        The port to listen on. 0 takes any free one.
    host
        The address to listen on. By default, only this machine can connect.
    public_url
        The address at which your proxy serves the study, as https://lab.example/study/
    database
        The SQLite file of responses (the study file's name, ending in .sqlite).
    workers
        Processes for the learners of a judgement study.
    """
    from ...data.errors import SwirlError, install_command

    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SwirlError(
            f"Serving a study needs the collect extra. Run: {install_command('collect')}"
        )
    if study is None:
        raise SwirlError(
            "Name a study file, as in: swirlmc collect STUDY.toml. For one to start from, run: "
            "swirlmc collect example fluency"
        )
    from .server import serving

    database = database or study.with_suffix(".sqlite")
    with serving(
        study, database, host=host, port=port, public_url=public_url, workers=workers
    ) as running:
        about = running.about
        if as_json:
            print_json(about)
        else:
            say(f"Serving '{running.study.title}' (version {about['study_version']}).")
            say(f"  Participants  {about['url']}?{running.study.id_parameter or 'id'}=THEIR_ID")
            say(f"  Researcher    {about['researcher_url']}")
            say(f"  Data          {database}")
            say("Keep the researcher's link secret. Ctrl+C stops the server, and loses nothing.")
        # A service manager's stop then closes the workers and the database, as Ctrl+C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            sys.stdout.flush()
            running.run()


@app.command
def export(
    study: Path,
    /,
    *,
    out: Path | None = None,
    database: Path | None = None,
    finished_only: Flag = False,
    as_json: Json = False,
) -> None:
    """Write what has been collected as CSV files. The server may be running.

    Parameters
    ----------
    study
        The study file, or its database.
    out
        The folder to write to (the database's name, ending in -data).
    database
        The SQLite file, if the study was served with --database.
    finished_only
        Leave out participants who have not finished.
    """
    from . import export as exports
    from .store import Store

    if database is None:
        database = study.with_suffix(".sqlite") if study.suffix.lower() == ".toml" else study
    with closing(Store(database)) as store:
        found = exports.export(store, finished_only=finished_only)
    written = found.write(out or database.with_name(f"{database.stem}-data"))
    if found.caution:
        warn(found.caution)
    if as_json:
        print_json({"task": found.task, **found.counts, "files": list(map(str, written))})
        return
    say(", ".join(f"{name}: {count:,}" for name, count in found.counts.items()).capitalize())
    for path in written:
        say(f"Wrote {path}")
    if found.counts["responses"]:
        say(f"Next: {shell_line(*found.next_command(written[0], study.parent))}")


@app.command
def example(
    task: Literal["fluency", "volunteering", "judgements"],
    /,
    *,
    out: Path | None = None,
    as_json: Json = False,
) -> None:
    """Write a small study file to try, or to start from.

    Parameters
    ----------
    task
        The kind of study.
    out
        The file to write (TASK.toml).
    """
    from ...data import SwirlError
    from ...data.files import replacing

    out = out or Path(f"{task}.toml")
    if out.exists():
        raise SwirlError(f"{out} exists already. Name a new file with --out.")
    with replacing(out) as scratch:
        scratch.write_bytes((files(__package__) / "examples" / f"{task}.toml").read_bytes())
    if as_json:
        print_json({"study": str(out)})
    else:
        say(f"Wrote {out}. Serve it with: {shell_line('collect', str(out))}")
