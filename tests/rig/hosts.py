"""The three hosts, each with an sshd, of a test that needs `hosts`."""

import os
from pathlib import Path

from rig import run

SSH_CONFIG = os.environ["SSH_CONFIG"]
A, B, C = HOSTS = ["a.example.com", "b.example.com", "c.example.com"]


def host_file(host: str, path: str) -> Path:
    return Path(os.environ["HOSTS_DIRECTORY"], host, "root", path.lstrip("/"))


def host_changes(host: str) -> Path:
    """The directory that holds only what has been written on the host."""
    return Path(os.environ["HOSTS_DIRECTORY"], host, "changed")


def on_host(host: str, command: str) -> str:
    return run(["ssh", "-F", SSH_CONFIG, host, command]).stdout
