"""What a test may need of a machine. A test that lacks something is skipped."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rig import FAKETIME, PROJECT, TESTS, debian_modules, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))


def succeeds(*command: str | Path) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def has_command(name: str) -> bool:
    return bool(shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"))


def has_facter_4_3() -> bool:
    return has_command("dpkg-query") and run(["dpkg-query", "-W", "facter"], None).stdout.startswith("facter\t4.3.")


def has_vendored_modules() -> bool:
    return (Path(os.environ["BUNRAKU"]).parents[1] / "lib/bunraku/vendor_modules/concat").is_dir()


def is_debian_12() -> bool:
    return platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm"


def can_throw_away() -> bool:
    return os.geteuid() == 0 and succeeds(TESTS / "throwaway", "true")


def can_boot_systemd() -> bool:
    return can_throw_away() and Path("/lib/systemd/systemd").exists() and succeeds("findmnt", "-t", "cgroup2")


def package(name: str, present: Callable[[], object] | None = None) -> tuple[str, Callable[[], object]]:
    return f"the package {name}", present or (lambda: has_command(name))


# For each name: what is needed, in words, and whether this machine has it.
NEEDS: dict[str, tuple[str, Callable[[], object]]] = {
    "throwaway": ("root and overlay mounts", can_throw_away),
    "throwaway-if-root": ("overlay mounts, or a user other than root", lambda: os.geteuid() != 0 or can_throw_away()),
    "root": ("root and overlay mounts", can_throw_away),  # For a test that calls tests/throwaway itself.
    "hosts": ("root and overlay mounts", can_throw_away),
    "systemd": ("root, overlay mounts, cgroup2 and systemd", can_boot_systemd),  # For tests/systemd-host.
    "debootstrap": ("root and debootstrap", lambda: os.geteuid() == 0 and has_command("debootstrap")),
    "puppet8": ("root and debootstrap", lambda: os.geteuid() == 0 and has_command("debootstrap")),
    "debian11": ("root and debootstrap", lambda: os.geteuid() == 0 and has_command("debootstrap")),
    "portable": ("`./dev package --portable`", lambda: list(PROJECT.glob("build/dist/*-portable.tar.gz"))),
    "debian12": ("Debian 12", is_debian_12),
    "rpm": ("root, overlay mounts and Debian 12", lambda: can_throw_away() and is_debian_12()),  # For tests/rpm-host.
    "server-packages": ("Debian 12", is_debian_12),
    "modules": ("apt, to fetch Debian's Puppet modules", lambda: has_command("apt-get")),
    "vendored": ("the vendored modules", has_vendored_modules),
    "ansible": package("ansible-core", lambda: has_command("ansible-playbook")),
    "augeas": package("ruby-augeas", lambda: succeeds("ruby", "-raugeas", "-e", "")),
    "extrausers": package("libnss-extrausers", Path("/var/lib/extrausers").is_dir),
    "facter": package("facter 4.3", has_facter_4_3),
    "faketime": package("libfaketime", lambda: FAKETIME),
    "hiera-eyaml": package("hiera-eyaml", Path("/usr/bin/eyaml").exists),
    "postgresql": package("postgresql", lambda: list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))),
    "puppet": package("puppet-agent", Path("/usr/bin/puppet").exists),
    "puppetboard": package("python3-venv", lambda: succeeds("/usr/bin/python3", "-c", "import ensurepip")),
    "octocatalog-diff": package("octocatalog-diff"),
    "puppetdb": package("puppetdb", Path("/usr/share/puppetdb/puppetdb.jar").exists),
    "puppetdb-termini": package("puppet-terminus-puppetdb",
                                Path("/usr/lib/ruby/vendor_ruby/puppet/util/puppetdb").exists),
    "rspec": package("ruby-rspec", lambda: succeeds("ruby", "-rrspec/core", "-e", "")),
    "cumin": package("cumin"),
    "prometheus": package("prometheus"),
    "mocha": package("ruby-mocha", lambda: succeeds("ruby", "-rmocha/api", "-e", "")),
    **{name: package(name)
       for name in ("chromium", "haproxy", "pgbouncer", "puppetserver", "r10k", "reclass", "strace", "sudo", "vim")},
}


def declared_needs(file: Path) -> list[str]:
    """The names on the file's `# needs:` lines."""
    return " ".join(re.findall(r"^# needs: (.*)", file.read_text(), re.MULTILINE)).split()


def lacking(names: Iterable[str]) -> str:
    """Why this machine cannot run a test with these needs. Empty if it can."""
    missing = [words for words, present in (NEEDS[name] for name in names) if not present()]
    return f"this needs {'; '.join(missing)}" if missing else ""


def needs(*names: str) -> Callable[[Any], Any]:
    """A decorator for a case or a class that needs more than the rest of its file."""
    reason = lacking(names)
    return unittest.skipIf(reason, reason)


def download_server_packages() -> Path:
    directory = CACHE / "bunraku-conformance/servers"
    (directory / "partial").mkdir(parents=True, exist_ok=True)
    run(["apt-get", "-qq", "-o", f"Dir::Cache::archives={directory}", "-o", "APT::Sandbox::User=root", "install",
         "--download-only", "--reinstall", "apache2", "mime-support", "curl", "postgresql-15", "postgresql-client-15"])
    return directory


def make_puppet8_system() -> Path:
    command = [TESTS / "debian-system", "trixie", "puppet-agent,hostname"]
    return Path(run(command, stderr=None, timeout=None).stdout.strip())


def make_debian11_system() -> Path:
    return Path(run([TESTS / "debian-system", "bullseye"], stderr=None, timeout=None).stdout.strip())


def install_puppetboard() -> Path:
    """A directory for PYTHONPATH. It is named after the pinned versions, and appears only once it is whole."""
    pins = TESTS / "scripts/clients/requirements.txt"
    directory = CACHE / "bunraku-conformance" / f"puppetboard-{hashlib.sha256(pins.read_bytes()).hexdigest()[:12]}"
    if not directory.is_dir():
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent) as work:
            run(["/usr/bin/python3", "-m", "venv", f"{work}/venv"])
            run([f"{work}/venv/bin/pip", "install", "--quiet", "--no-deps", "--target", f"{work}/new", "-r", pins])
            if not directory.is_dir():
                Path(work, "new").rename(directory)
    return directory


def fetch(names: list[str]) -> dict[str, str]:
    """Downloads what a throwaway machine could not, and returns the variables that tell the test where it is."""
    sources: dict[str, tuple[str, Callable[[], Path]]] = {
        "debian11": ("DEBIAN11_ROOT", make_debian11_system),
        "modules": ("MODULES", debian_modules),
        "puppetboard": ("PUPPETBOARD", install_puppetboard),
        "puppet8": ("PUPPET8_ROOT", make_puppet8_system),
        "server-packages": ("SERVER_PACKAGES", download_server_packages),
    }
    return {variable: str(source()) for name, (variable, source) in sources.items() if name in names}
