"""A run of `bunraku agent` that changes nothing, beside one of `puppet agent`. Both ask our server for converge.pp."""

import shutil
import tempfile
from pathlib import Path

from commands import compare, converged_files
from measuring import HERE, PUPPET, print_heading
from rig import debian_modules
from server import started, wait_for_port

PORT = 8141


def run(product: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(scratch, "code/environments/production")
        for module in ("stdlib", "concat", "inifile"):
            shutil.copytree(debian_modules() / module, environment / "modules" / module)
        (environment / "manifests").mkdir()
        shutil.copy(HERE / "converge.pp", environment / "manifests")

        def settings(name: str) -> list[str]:
            directories = [f"--{key}={scratch}/{name}/{key}" for key in ("confdir", "vardir", "ssldir", "logdir")]
            return [*directories, f"--certname={name}", f"--serverport={PORT}", "--color=false"]

        serve = [str(product), "server", *settings("localhost"), f"--codedir={scratch}/code", f"--cadir={scratch}/ca",
                 "--bindaddress=127.0.0.1", "--autosign=true", "--vendormoduledir="]
        once = ["agent", "--onetime", "--no-daemonize", "--no-usecacheonfailure", "--server=localhost"]
        with started(serve) as server:
            wait_for_port(server, PORT)
            print_heading("Puppet", runs)
            compare("agent-unchanged", [PUPPET, *once, *settings("theirs")], [str(product), *once, *settings("ours")],
                    converged_files, runs)
