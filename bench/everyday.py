"""The other commands that users call, each on a small and a large input, beside its peer and above its floor."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from deploy import files_in, git
from floors import print_floor
from inventory import RECLASS, write_inventory
from large_fleet import files, fleet, node_name, write_lines
from measuring import (FACTS, HERE, PUPPET, Sample, perform, print_alone, print_figures, print_heading,
                       print_line, print_note)
from rig import TESTS, debian_modules, put
from server import cpu_used, started, wait_for_port

PORT = 8142
EYAML = "/usr/bin/eyaml"


@dataclass(frozen=True)
class Job:
    name: str
    ours: list[str]
    theirs: list[str] | None = None
    # From standard output, right after a run: what must be the same for both programs, and not empty.
    result: Callable[[str], object] = str.strip
    reset: Callable[[], object] = lambda: None  # Before each run.
    floor: list[str] | None = None  # A command that does the least possible, if that is more than reading and Ruby.
    server: int | None = None  # The process of our server, which both programs ask.
    is_remote: bool = False  # If so, only the clock sees the work.


@dataclass(frozen=True)
class Input:
    product: str
    home: Path
    size: int

    @property
    def environment(self) -> Path:
        return self.home / "code/environments/production"

    def both(self, *words: str) -> tuple[list[str], list[str]]:
        """Our command and Puppet's, with the same code and a vardir each."""
        self.environment.mkdir(parents=True, exist_ok=True)
        ours, theirs = ([program, *words, f"--confdir={self.home}/{side}", f"--codedir={self.home}/code",
                         f"--vardir={self.home}/{side}/var", "--vendormoduledir=", "--color=false"]
                        for side, program in (("ours", self.product), ("theirs", PUPPET)))
        return ours, theirs

    def copy_modules(self, count: int) -> list[Path]:
        """stdlib comes first. apt is left out: its facts run `apt-get` for seconds, whichever program asks."""
        modules = (module for module in debian_modules().iterdir() if module.name != "apt")
        chosen = sorted(modules, key=lambda module: (module.name != "stdlib", module.name))[:count]
        return [shutil.copytree(module, self.environment / "modules" / module.name, ignore_dangling_symlinks=True)
                for module in chosen]


def removing(*paths: Path) -> Callable[[], object]:
    return lambda: subprocess.run(["rm", "-rf", *paths], check=True)


def lookup(given: Input) -> Iterator[Job]:
    """A deep merge of so many accounts, spread over eight levels."""
    levels = [f"level{n}.yaml" for n in range(8)]
    put(given.environment / "hiera.yaml", f"version: 5\nhierarchy: [{{name: all, paths: {json.dumps(levels)}}}]\n")
    for number, level in enumerate(levels):
        put(given.environment / "data" / level, "accounts:\n" + "".join(
            f"  user{n}:\n    uid: {n}\n    groups: [g{number}, g{n % 50}]\n    home: '/%{{facts.os.family}}/{n}'\n"
            for n in range(given.size) if n % 4 == number % 4))
    words = ["lookup", "accounts", "--merge=deep", "--node=foo.example.com", f"--facts={FACTS}"]
    yield Job(f"{given.size} accounts", *given.both(*words))


def facts(given: Input) -> Iterator[Job]:
    """Every fact, with those of so many of Debian's modules."""
    def steady(output: str) -> object:
        found = json.loads(output[output.index("{"):])
        return [found[name] for name in ("os", "kernel", "processors")], found.get("service_provider")

    given.copy_modules(given.size)
    yield Job(f"{given.size} modules", *given.both("facts", "show", "--render-as=json"), steady)


def resource(given: Input) -> Iterator[Job]:
    """Every user, after so many are added; then one package, or all."""
    kept = {path: path.read_text() for path in map(Path, ("/etc/passwd", "/etc/shadow", "/etc/group"))}
    lines = ("u{0}:x:{0}:{0}::/home/u{0}:/bin/sh\n", "u{0}:!:19000:0:99999:7:::\n", "u{0}:x:{0}:u{1}\n")
    for (path, text), line in zip(kept.items(), lines):
        path.write_text(text + "".join(line.format(20000 + n, 20000 + n // 2) for n in range(given.size)))
    yield Job(f"{given.size} more users", *given.both("resource", "user"), lambda output: sorted(output.split("}\n")))
    for path, text in kept.items():
        path.write_text(text)
    title = [] if given.size else ["bash"]
    yield Job("every package" if given.size else "one package", *given.both("resource", "package", *title),
              lambda output: re.findall(r"'(.*)':\n +ensure +=> (.*),\n", output))


def describe(given: Input) -> Iterator[Job]:
    """One type, or the list of those in so many of Debian's modules. The two programs have words of their own."""
    given.copy_modules(given.size)
    if given.size:
        yield Job(f"{given.size} modules' types", *given.both("describe", "--list"),
                  lambda output: sorted(set(re.findall(r"^(\w*_\w+) ", output, re.MULTILINE))))
    else:
        yield Job("one type", *given.both("describe", "file"), lambda output: "validate_replacement" in output)


def eyaml(given: Input) -> Iterator[Job]:
    keys = [f"--pkcs7-{kind}-key={given.home}/{kind}.pem" for kind in ("private", "public")]
    perform([given.product, "eyaml", "createkeys", *keys])
    plain = put(given.home / "plain", "".join(f"key{n}: DEC::PKCS7[secret {n}]!\n" for n in range(given.size)))
    ours, theirs = ([*program, "encrypt", f"--eyaml={plain}", *keys] for program in ([given.product, "eyaml"], [EYAML]))
    yield Job(f"encrypt {given.size}", ours, theirs, lambda output: re.sub(r"ENC\[PKCS7,.*]", "ENC", output))
    words = ["decrypt", f"--eyaml={put(given.home / 'secret', perform(ours)[1])}", *keys]
    yield Job(f"decrypt {given.size}", [given.product, "eyaml", *words], [EYAML, *words])
    speeds = perform(["/usr/bin/openssl", "speed", "-mr", "-seconds", "1", "rsa2048"])[1]
    rate = float(re.findall(r"^\+F2:\d+:2048:([\d.]+)", speeds, re.MULTILINE)[0])
    print_note("", f"and {given.size * 1000 / rate:.1f} ms for RSA")


def classify(given: Input) -> Iterator[Job]:
    """One node of so many."""
    def ports(output: str) -> object:
        return {key: value for key, value in json.loads(output)["parameters"].items() if key.startswith("service")}

    write_inventory(given.home, given.size)
    node = "node7.example.com"
    yield Job(f"1 of {given.size} nodes", [given.product, "classify", node, f"--inventory={given.home}", "--json"],
              [RECLASS, "--nodeinfo", node, "-b", str(given.home), "-o", "json"], ports)


def deploy(given: Input) -> Iterator[Job]:
    """So many of Debian's modules, each as a git repository, beside r10k."""
    text = ""
    for module in given.copy_modules(given.size):
        for words in (["init"], ["add", "--force", "."], ["commit", "--message=Start"], ["tag", "v1"], ["gc"]):
            git(module, *words)
        text += f"mod '{module.name}', :git => 'file://{module}', :tag => 'v1'\n"
    site = given.home / "site"
    config = put(given.home / "r10k.yaml", f"cachedir: {site}/cache\n")

    def afresh() -> None:
        removing(site)()
        put(site / "Puppetfile", text)

    ours = [given.product, "deploy", f"--puppetfile={site}/Puppetfile", f"--cachedir={site}/cache"]
    theirs = ["/usr/bin/r10k", "puppetfile", "install", f"--puppetfile={site}/Puppetfile", f"--config={config}",
              f"--moduledir={site}/modules"]
    cloning = 'ls "$0" | xargs -P 8 -I NAME git clone -q --template= "file://$0/NAME" "$1/NAME"'
    yield Job(f"{given.size} modules", ours, theirs, lambda _: files_in(site / "modules"), afresh,
              floor=["/bin/sh", "-c", cloning, str(given.environment / "modules"), str(site / "clones")])


@cache
def stored_fleet(product: str, count: int) -> str:
    """Nodes with a real machine's facts, 40 resources and a report. The first has 200 reports."""
    chance, values = random.Random(1), json.loads(FACTS.read_text())

    def documents() -> Iterator[dict[str, object]]:
        for number in range(count):
            name, role = node_name(number), f"r{chance.randrange(40)}"
            varied = fleet.facts(name, "production", "Debian", str(chance.randrange(9, 13)), chance.randrange(1, 65))
            yield varied | {"values": values | varied["values"] | {"role": role}}
            own = files(25, "base") + files(3, role) + fleet.web(name, 80)
            yield fleet.catalog(name, "production", number, role, own)
            for run in range(1 if number else 200):
                yield fleet.report(name, "production", number + run, chance.choice(["changed", "failed", "unchanged"]))

    directory = Path(tempfile.mkdtemp())
    perform([product, "store", "import", write_lines(directory / "lines", documents()), f"--store={directory}/store"])
    (directory / "lines").unlink()
    return f"--store={directory}/store"


def asking(questions: dict[str, list[str]]) -> Callable[[Input], Iterator[Job]]:
    """Of a store of so many nodes. The row `puppetdb` has the peer."""
    def jobs(given: Input) -> Iterator[Job]:
        for name, words in questions.items():
            ours = [given.product, *words, stored_fleet(given.product, given.size)]
            answer = put(given.home / "answer", perform(ours)[1])
            yield Job(f"{given.size}, {name}", ours, floor=["/usr/bin/cat", str(answer)])
    return jobs


QUERIES = {
    "nested fact": 'inventory[certname] { facts.os.release.major = "11" }',
    "fact": 'facts[certname] { name = "role" and value = "r7" }',
    "facts shown": "inventory[certname, facts.fqdn, facts.os.release.major] { facts.processors.count > 32 }",
    "grouped": "inventory[facts.role, count()] { group by facts.role }",
    "parameter": 'resources[certname, title] { type = "Haproxy::Balancermember" and parameters.ports = "80" }',
    "tag": 'resources[certname, title] { tag = "r7" }',
    "subquery": 'nodes[certname] { resources { type = "Class" and title ~ "^Role::R1" } }',
    "events": 'events[certname, message] { status = "failure" and latest_report? = true }',
}
SELECTIONS = {"all": "", "status": "--status", "class": "--class=role::r7", "fact": "--fact=os.release.major=11"}


@contextmanager
def agents(given: Input) -> Iterator[tuple[list[str], list[str], int]]:
    """A run of our agent and one of Puppet's, which share a vardir, and the server that they ask."""
    def settings(name: str) -> list[str]:
        directories = [f"--{key}={given.home}/{name}/{key}" for key in ("confdir", "vardir", "ssldir", "logdir")]
        return [*directories, f"--certname={name}", f"--serverport={PORT}", "--color=false"]

    once = ["agent", "--onetime", "--no-daemonize", "--no-usecacheonfailure", "--server=localhost", *settings("agent")]
    with started([given.product, "server", *settings("localhost"), f"--codedir={given.home}/code", "--autosign=true",
                  f"--cadir={given.home}/ca", "--bindaddress=127.0.0.1", "--vendormoduledir="]) as server:
        wait_for_port(server, PORT)
        perform([given.product, *once])
        yield [given.product, *once], [PUPPET, *once], server.pid


def contents(directory: Path) -> Callable[[str], object]:
    return lambda _: {path: hash(path.read_bytes()) for path in directory.rglob("*") if path.is_file()}


def plugin_sync(given: Input) -> Iterator[Job]:
    """A run with an empty catalog, and so many of Debian's modules. Their facts are a part of it."""
    given.copy_modules(given.size)
    plugins = given.home / "agent/vardir/lib"
    with agents(given) as (ours, theirs, server):
        yield Job(f"{given.size} modules, new", ours, theirs, contents(plugins), removing(plugins),
                  ["/usr/bin/cp", "-r", str(shutil.copytree(plugins, given.home / "synced")), str(plugins)], server)
        yield Job(f"{given.size} modules, again", ours, theirs, contents(plugins), server=server)


def file_serving(given: Input) -> Iterator[Job]:
    """So many small files in a directory, and one of 100 KiB for each of them."""
    source, target = given.environment / "modules/m/files", given.home / "copy"
    for n in range(given.size):
        put(source / f"d{n % 20}/f{n}", f"line {n}\n" * 200)
    put(source / "large", random.Random(1).randbytes(given.size * 102400))
    put(given.environment / "manifests/site.pp",
        f"file {{ '{target}': source => 'puppet:///modules/m', recurse => true, max_files => -1 }}")
    with agents(given) as (ours, theirs, server):
        yield Job(f"{given.size} files, new", ours, theirs, contents(target), removing(target),
                  ["/usr/bin/cp", "-r", str(source), str(target)], server)
        yield Job(f"{given.size} files, again", ours, theirs, contents(target), server=server)


def run_over_ssh(given: Input) -> Iterator[Job]:
    """One resource on one host, or converge.pp on three, beside `puppet apply` by ssh."""
    hosts = [f"{name}.example.com" for name in "abc"[:given.size]]
    for name in ("stdlib", "concat", "inifile") if given.size > 1 else ():
        shutil.copytree(debian_modules() / name, given.environment / "modules" / name)
    code = (HERE / ("converge.pp" if given.size > 1 else "one.pp")).read_text()
    manifest = put(given.environment / "manifests/site.pp", code)
    with subprocess.Popen([TESTS / "rig/with-hosts", "sh", "-c", "echo $SSH_CONFIG; read -r _"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as keeper:
        config = next(iter(keeper.stdout or [])).strip()

        def on_each(*words: str) -> list[str]:
            script = f'printf "%s\\n" {" ".join(hosts)} | xargs -P 0 -I HOST ssh -F "$0" HOST "$@"'
            return ["/bin/sh", "-c", script, config, *words]

        ours = given.both("run", *(f"--add={host}" for host in hosts), f"--ssh-config={config}")[0]
        state = on_each("find /srv -type f -exec cat {} + | sort | cksum")
        yield Job(f"{given.size} hosts", ours, on_each(*given.both("apply", str(manifest))[1]),
                  lambda _: perform(state)[1], floor=on_each("true"), is_remote=True)


# What makes each part's jobs, their peer, and the small and the large size.
PARTS: dict[str, tuple[Callable[[Input], Iterator[Job]], str, tuple[int, int]]] = {
    "lookup": (lookup, "Puppet", (8, 10000)),
    "facts": (facts, "Puppet", (0, 92)),
    "resource": (resource, "Puppet", (0, 1000)),
    "describe": (describe, "Puppet", (0, 92)),
    "eyaml": (eyaml, "hiera-eyaml", (1, 1000)),
    "classify": (classify, "reclass", (10, 10000)),
    "deploy": (deploy, "r10k", (1, 92)),
    "query": (asking({name: ["query", text] for name, text in QUERIES.items()}), "", (100, 10000)),
    "nodes": (asking({name: ["nodes", *flags.split()] for name, flags in SELECTIONS.items()}), "", (100, 10000)),
    "reports": (asking({f"last {n}": ["reports", node_name(0), f"--limit={n}"] for n in (1, 200)}), "", (100, 10000)),
    "plugin-sync": (plugin_sync, "Puppet", (1, 92)),
    "file-serving": (file_serving, "Puppet", (10, 1000)),
    "run": (run_over_ssh, "Puppet", (1, 3)),
}


def print_floor_of(job: Job, ours: list[Sample]) -> None:
    if not job.floor:
        return print_floor(job.ours, statistics.median(sample.cpu for sample in ours))
    least = []
    for _ in ours:
        job.reset()
        least.append(perform(job.floor)[0])
    cpu = "" if job.is_remote else f"{statistics.median(sample.cpu for sample in least):.1f} ms of CPU, "
    print_note("floor", f"{cpu}{statistics.median(sample.wall for sample in least):.1f} ms by the clock")


def time_job(job: Job, runs: int) -> None:
    theirs: list[Sample] = []
    ours: list[Sample] = []
    job.reset()
    result, serving = job.result(perform(job.ours)[1]), 0.0
    for _ in range(runs):
        if job.theirs:
            job.reset()
            sample, output = perform(job.theirs)
            if (expected := job.result(output)) != result or not result:
                sys.exit(f"{job.name}: the results differ or are empty:\n{expected!r:.2000}\n{result!r:.2000}")
            theirs.append(sample)
        job.reset()
        before = cpu_used(job.server)[0] if job.server else 0
        ours.append(perform(job.ours)[0])
        serving += cpu_used(job.server)[0] - before if job.server else 0
    if job.is_remote:
        print_line(job.name, "wall", "ms", *([sample.wall for sample in side] for side in (theirs, ours)))
    elif job.theirs:
        print_figures(job.name, theirs, ours, memory=False)
    else:
        print_alone(job.name, ours)
    if job.server:
        print_note("server", f"{serving * 1000 / runs:.0f} ms of CPU for our agent's run")
    print_floor_of(job, ours)


def run(product: Path, runs: int, parts: list[str]) -> None:
    for part in parts:
        jobs, peer, sizes = PARTS[part]
        print(f"-- {part}")
        print_heading(peer, runs)
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                os.chmod(scratch, 0o755)
                for job in jobs(Input(str(product), Path(scratch), size)):
                    time_job(job, runs)
