"""Starting a study: every check that can fail comes before the first participant."""

import ipaddress
import json
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import uvicorn

from ...data import SwirlError, Vectors
from ...data.errors import counted
from ...data.progress import stage
from ..output import warn
from .guards import Gate
from .learners import Learners
from .routes import application
from .store import Store
from .study import Study, read_study
from .words import word_vectors

SHORTEST_TOKEN = 20


@dataclass(frozen=True)
class Serving:
    study: Study
    server: uvicorn.Server
    listener: socket.socket
    about: dict[str, str | int]

    def run(self) -> None:
        self.server.run([self.listener])


@contextmanager
def serving(
    path: Path,
    database: Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    public_url: str | None = None,
    workers: int = 1,
) -> Iterator[Serving]:
    study = read_study(path)
    settings = study.model_dump(mode="json")
    if public_url and not public_url.startswith(("https://", "http://")):
        raise SwirlError("--public-url should be a whole address, as https://lab.example/study/")
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        store = stack.enter_context(closing(Store(database, create=True)))
        token = _token(database.with_suffix(".token"))
        has_begun, vectors = store.collected_vectors(settings)
        learners = None
        if not has_begun:
            vectors = None
        if task := study.judgements:
            with stage(f"Preparing the learner for {counted(len(task.words), 'word')}"):
                if task.vectors and not has_begun:
                    made = word_vectors(task.vectors, path.parent, task.words, task.dimensions)
                    vectors = json.dumps(made.to_dict())
                known = Vectors.from_dict(json.loads(vectors)) if vectors else None
                learners = Learners(settings["judgements"], known, workers)
            stack.callback(learners.close)
            if learners.capacity < min(100, study.limits.participants):
                warn(
                    f"Memory holds {counted(learners.capacity, 'learner')}, and more participants "
                    "than that at once will wait long. Give vectors with fewer dimensions."
                )
        version = store.record(settings, vectors)

        address, port = listener.getsockname()[:2]
        url = (public_url or _own_url(address, port)).rstrip("/") + "/"
        app = Gate(application(study, store, version, token, learners), unquote(urlsplit(url).path))
        config = uvicorn.Config(
            app,
            # The access log would hold addresses and ids.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            log_config=None,
            lifespan="off",
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        about: dict[str, str | int] = {
            "task": study.task,
            "url": url,
            # Browsers never send what follows '#', so no proxy can log the token.
            "researcher_url": f"{url}researcher#{quote(token, safe='')}",
            "host": address,
            "port": port,
            "database": str(database),
            "study_version": version,
        }
        yield Serving(study, uvicorn.Server(config), listener, about)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise SwirlError(
            f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}. "
            "Stop the study that is running there, or give another --port or --host."
        ) from None
    # Without this, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        warn("Other machines can reach this study over plain HTTP. Put an HTTPS proxy before it.")
    return listener


def _own_url(address: str, port: int) -> str:
    if ipaddress.ip_address(address).is_unspecified:
        address = socket.gethostname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _token(path: Path) -> str:
    """Kept outside the database, so that sharing the data does not share the study."""
    if not path.exists():
        path.touch(0o600)
        path.write_text(secrets.token_urlsafe(32), "ascii")
    token = path.read_text("ascii", "replace").strip()
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise SwirlError(
            f"{path} should hold a token of {SHORTEST_TOKEN} or more plain characters. "
            "Delete it, and a new one is made."
        )
    return token
