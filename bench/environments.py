"""What a catalog costs `bunraku server` on default settings when 60 environments are in use, beside one."""

import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

from measuring import perform, print_heading, print_line, print_note
from rig import debian_modules, put
from server import NODE, PORT, connect, family, fetch_catalog, started, wait_for_port
from sites import catalog_cost

BRANCHES = [f"branch{number}" for number in range(60)]
MANIFEST = "class { 'apache': default_vhost => false } apache::vhost { 'www': port => 80, docroot => '/srv/www' }\n"


def prepare(product: Path, home: Path) -> list[str]:
    for environment in ("production", *BRANCHES):
        put(home / f"code/environments/{environment}/manifests/site.pp", MANIFEST)
    for name in ("apache", "concat", "stdlib"):
        shutil.copytree(debian_modules() / name, home / "code/modules" / name, ignore_dangling_symlinks=True)
    flags = [f"--{name}dir={home}/{name}" for name in ("conf", "code", "var", "ssl", "ca", "log")]
    flags.append(f"--basemodulepath={home}/code/modules")
    perform([str(product), "ca", "setup", "--certname=localhost", *flags])
    perform([str(product), "ca", "generate", f"--certname={NODE}", *flags])
    return flags


def proportional_mebibytes(pid: int) -> float:
    """Workers share the fork server's Ruby, which counts once."""
    rollups = ((member / "smaps_rollup").read_text() for member in family(pid))
    return sum(int(text.partition("\nPss:")[2].split()[0]) for text in rollups) / 1024


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        home.chmod(0o755)
        command = [str(product), "server", "--bindaddress=127.0.0.1", f"--serverport={PORT}", "--certname=localhost"]
        with started([*command, *prepare(product, home)]) as server:
            wait_for_port(server, PORT)
            connection = connect(NODE, home / "ssl")

            def mean_cost(environments: list[str]) -> float:
                return statistics.mean(catalog_cost(server.pid, partial(fetch_catalog, connection, environment))
                                       for environment in environments)

            alone = ["production"] * len(BRANCHES)
            mean_cost(alone)
            first = mean_cost(BRANCHES)
            many, one = zip(*((mean_cost(BRANCHES), mean_cost(alone)) for _ in range(runs)))
            print_heading("60 in use", runs)
            print_line("60 environments", "cpu", "ms", many, one)
            print_line("  first in each", "cpu", "ms", [first] * runs, one)
            print_note("floor", f"the second column, one environment; the server holds "
                                f"{proportional_mebibytes(server.pid):.0f} MiB")
