"""Servers for a test, all on loopback: the program's own, stand-ins for other people's, and PostgreSQL."""

import http.server
import itertools
import re
import socket
import ssl
import subprocess
import threading
import unittest
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rig import TESTS, TIMEOUT, require_throwaway, run, wait_for

# Below the range from which the kernel takes the ports of outgoing connections and of `bind` to port 0.
_ports = itertools.count(20000)


def private_port() -> int:
    """A port that nothing else will take, even while nothing listens on it. Prefer port 0 where that will do."""
    require_throwaway()
    return next(_ports)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_server(command: Iterable[object], log: Path) -> tuple["subprocess.Popen[bytes]", int]:
    """Starts `bunraku server` with a new log, and returns the process and its port once it listens."""
    log.write_bytes(b"")
    with log.open("ab") as output:
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def announcement() -> list[str]:
        assert process.poll() is None, log.read_text(errors="replace")
        return re.findall(r"Listening on \S+:(\d+)", log.read_text(errors="replace"))

    return process, int(wait_for(announcement, "the server listens")[0])


def start_console(command: Iterable[object], **options: Any) -> tuple["subprocess.Popen[bytes]", str]:
    """Starts `bunraku console`, and returns the process and the URL with its token. `stop_server` ends it."""
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options)
    assert process.stdout
    with process.stdout:
        url = process.stdout.readline().decode().strip()
    assert url.startswith("http://"), f"the console ended with {process.wait(TIMEOUT)}"
    return process, url


def start_puppetboard(packages: Path, settings: Mapping[str, object],
                      log: Path) -> tuple["subprocess.Popen[bytes]", str]:
    """Returns the process and its URL. `packages` comes from `needs.install_puppetboard`."""
    usual = {"SECRET_KEY": "test", "OFFLINE_MODE": True, "REFRESH_RATE": 0, "PUPPETDB_TIMEOUT": TIMEOUT,
             "SEND_FILE_MAX_AGE_DEFAULT": 3600}
    file = log.with_suffix(".py")
    file.write_text("".join(f"{name} = {value!r}\n" for name, value in {**usual, **settings}.items()))
    port = private_port()
    with log.open("wb") as output:
        process = subprocess.Popen(
            ["/usr/bin/python3", "-m", "flask", "--app", "puppetboard.app", "run", "--port", str(port)], stdout=output,
            stderr=output, env={"PYTHONPATH": str(packages), "TZ": "UTC", "PUPPETBOARD_SETTINGS": str(file)})
    wait_for(lambda: listens(port) or process.poll() is not None, "Puppetboard listens")
    assert process.poll() is None, log.read_text()
    return process, f"http://127.0.0.1:{port}"


def stop_server(process: "subprocess.Popen[bytes]") -> int:
    """Returns the exit status."""
    process.terminate()
    return process.wait(TIMEOUT)


class Handler(http.server.BaseHTTPRequestHandler):
    """The base of a stand-in's handler."""

    def read_body(self) -> bytes:
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status: int = 200, body: bytes = b"", headers: Mapping[str, Any] = {}) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def tls_context(certificate: Path, key: Path, authority: Path | None = None,
                clients: ssl.VerifyMode = ssl.CERT_NONE) -> ssl.SSLContext:
    """For a stand-in. `authority` and `clients` say how it checks a client's certificate."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority)
    context.load_cert_chain(certificate, key)
    context.verify_mode = clients
    return context


def stand_in(test: unittest.TestCase, handler: type[Handler], tls: ssl.SSLContext | None = None,
             address: str = "127.0.0.1", **state: object) -> http.server.HTTPServer:
    """An HTTP server that lasts as long as the test. `state` becomes its attributes, for the handler's use."""
    server = http.server.ThreadingHTTPServer((address, 0), handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    vars(server).update(state)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return server


POSTGRESQL = TESTS / "rig/postgresql"


def postgresql(*words: str) -> str:
    """Runs the script of that name, which lists its actions."""
    return run([POSTGRESQL, *words], stderr=None).stdout.strip()


def new_database() -> str:
    """The URL of an empty database."""
    return postgresql("create", "test" + uuid.uuid4().hex)
