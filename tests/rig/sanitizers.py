"""Collects what a sanitizer prints in any process of a test. sanitizer_hooks.cpp is the sending end."""

import mmap
import re
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

# The rest of what they print is warnings, such as the one about `makecontext`.
REPORT = re.compile(r"ERROR: \w+Sanitizer|runtime error: |DEADLYSIGNAL|CHECK failed|fatal error|hard rss limit")


def is_sanitized(program: Path) -> bool:
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        return contents.find(b"BUNRAKU_SANITIZER_SOCKET") >= 0


@contextmanager
def collecting(path: Path) -> Iterator[list[bytes]]:
    """Listens on a new socket. The list has all the output once the block has ended."""
    output: list[bytes] = []
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver, ThreadPoolExecutor(1) as pool:
        receiver.bind(str(path))
        path.chmod(0o666)  # Workers run as other users.
        pool.submit(output.extend, iter(lambda: receiver.recv(1 << 16), b"\0"))
        try:
            yield output
        finally:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(b"\0", str(path))
