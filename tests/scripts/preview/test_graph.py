"""The previews and the engine agree on the cycles and the order of random catalogs."""

import random
import re
import subprocess

from rig import SEED
from scripts.preview.fixtures import RepositoryTest

CATALOGS = 60
ROOT = "/bunraku-graph-test"
PATHS = [f"{ROOT}{rest}" for rest in ("", "/a", "/a/b", "/a/b/c", "/d", "/d/e")]
USERS = ["graph_ada", "graph_bob"]
GROUPS = {"graph_ops": 61001, "graph_dev": 61002}
PRELUDE = """
define holder { notify { "in ${title}": } }
define hollow {}
"""


def quoted(value):
    return "[" + ", ".join(map(quoted, value)) + "]" if isinstance(value, list) else f"'{value}'"


def declaration(kind, title, attributes):
    return f"{kind} {{ '{title}': " + ", ".join(f"{name} => {value}" for name, value in attributes.items()) + " }"


class RandomCatalog:
    """A manifest with every core type, and every way to name, contain and relate resources."""

    def __init__(self, chance):
        self.chance = chance
        self.resources = []
        self.references = []
        for make in (self.add_files, self.add_execs, self.add_accounts, self.add_others):
            make()
        chance.shuffle(self.resources)
        self.classes = {"one": [], "two": [], "three": [], "empty": []}
        self.references += [f"Class['{name}']" for name in self.classes] + ["Class['::One']"]
        self.text = self.manifest()

    def some(self, items, odds):
        return [item for item in items if self.chance.random() < odds]

    def add(self, kind, title, *other_names, optional=None, **attributes):
        attributes.update(self.some((optional or {}).items(), 0.3))
        if self.chance.random() < 0.2:
            attributes["alias"] = f"alias {len(self.resources)}"
            other_names += (attributes["alias"],)
        self.resources.append((kind, title, {name: quoted(value) for name, value in attributes.items()}))
        self.references += [f"{kind.capitalize()}['{name}']" for name in (title, *other_names)]

    def path(self):
        return self.chance.choice(PATHS) + self.chance.choice(["", "", "/"])

    def add_files(self):
        choose = self.chance.choice
        for path in self.some(PATHS, 0.7):
            accounts = {"owner": choose([*USERS, USERS, "0"]), "group": choose([*GROUPS, "61001"])}
            link = choose([{}, {}, {}, {}, {"ensure": self.path()}, {"ensure": "link", "target": self.path()}])
            title, names, given = choose(
                [
                    (path, [path + "/"], {}),
                    (path + "/", [path], {}),
                    (f"file {path}", [path], {"path": path}),
                    (f"untidy {path}", [], {"path": path.replace("/", "/./") + "//"}),
                ]
            )
            self.add("file", title, *names, optional=accounts, **link, **given)

    def add_execs(self):
        choose = self.chance.choice
        for number in self.some(range(3), 0.7):
            tool = choose(PATHS)
            command = choose([f"{tool} x", f'"{tool}" x', f"{tool}\tx", f"true\n{tool}", [tool, "x"], "true"])
            guards = {
                "cwd": self.path(),
                "onlyif": choose([self.path(), ["true", self.path()], f'"{tool}"']),
                "unless": [[self.path(), "x"]],
            }
            if isinstance(command, str) and self.chance.random() < 0.3:
                self.add("exec", f"{command} {number}", optional=guards, path="/bin")
            else:
                self.add("exec", f"exec {number}", optional=guards, path="/bin", command=command)

    def add_accounts(self):
        choose = self.chance.choice
        for name in self.some(GROUPS, 0.7):
            self.add("group", choose([name, f"group {name}"]), name, name=name, gid=GROUPS[name], provider="groupadd")
        for name in self.some(USERS, 0.7):
            groups = {"gid": choose([*GROUPS, *GROUPS.values()]), "groups": self.some(GROUPS, 0.6)}
            self.add("user", choose([name, f"user {name}"]), name, optional=groups, name=name, provider="useradd")

    def add_others(self):
        files = {name: self.path() for name in ("source", "responsefile", "adminfile")}
        self.add("package", "graph-package", optional=files, provider="dpkg")
        self.add("service", "service", "graph-service", name="graph-service", provider="base")
        for kind, title in self.some(
            [("notify", "n"), ("notify", "m"), ("schedule", "s"), ("filebucket", "b"), ("resources", "group")]
            + [("tidy", "/bunraku-graph-tidy"), ("holder", "h"), ("hollow", "o")],
            0.6,
        ):
            self.add(kind, title)

    def manifest(self):
        choose = self.chance.choice
        top = []
        for kind, title, attributes in self.resources:
            for name in self.some(["require", "subscribe", "before", "notify"], 0.04):
                attributes[name] = choose(self.references)
            choose([top, top, top, top, *list(self.classes.values())[:3]]).append(declaration(kind, title, attributes))
        self.classes["one"] += self.some(["contain two", "contain empty"], 0.4)
        stage = choose(["main", "main", "main", "early", "late"])
        lines = [f"class {name} {{ {' '.join(body)} }}" for name, body in self.classes.items()]
        top.insert(self.chance.randint(0, len(top)), "include one, two, empty")
        top.insert(self.chance.randint(0, len(top)), f"class {{ three: stage => {stage} }}")
        top[:0] = ["stage { early: before => Stage[main] }", "stage { late: require => Stage[main] }"]
        for arrow in self.some(["->", "~>", "<-", "<~"], 0.3):
            top.append(f"{choose(self.references)} {arrow} {choose(self.references)}")
        return PRELUDE + "\n".join(lines + top) + "\n"


def chained(references):
    """The same resources without any automatic requirement, declared backwards and chained in the given order."""
    lines = []
    for number, reference in reversed(list(enumerate(references))):
        kind, title = reference[:-1].split("[", 1)
        attributes = {"File": {"path": f"'/flat{number}'"}, "Exec": {"command": "'true'"}}.get(kind, {})
        if number > 0:
            attributes["require"] = "{}['{}']".format(*references[number - 1][:-1].split("[", 1))
        lines.append(declaration(kind.lower(), title, attributes))
    return "\n".join(lines)


def members(references):
    """The sorted set of them. The engine's log escapes a title's tabs, and the two spell the main class differently."""
    return sorted({name.replace("\\n", "\n").replace("\\t", "\t").replace("[Main]", "[main]") for name in references})


class Graph(RepositoryTest):
    def apply(self, manifest):
        """The engine's cycles, each as a set of references, and the order in which it takes the resources."""
        self.write({"applied.pp": manifest.encode()}, self.scratch)
        # No resource has the tag, so each is skipped at its turn.
        flags = ["--noop", "--tags=none_such", "--evaltrace", "--verbose", "--color=false", "--no-default_schedules"]
        result = subprocess.run(
            self.command("apply", self.scratch / "applied.pp", *flags, facts=False),
            env={**self.environment, "PATH": self.environment["PATH"] + ":/usr/sbin:/sbin"},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        log = result.stdout + result.stderr
        cycles = [members(cycle.split(" => ")) for cycle in re.findall(r"^\((.*? => .*?\])\)$", log, re.M | re.S)]
        self.assertEqual(result.returncode, 1 if cycles else 0, manifest + log)
        order = re.findall(r"/([A-Z]\w+\[[^\[\]]*\]): Starting to evaluate", log)
        return cycles, [reference for reference in order if reference != "Filebucket[puppet]"]

    def test_random_catalogs(self):
        chance = random.Random(SEED)
        self.nodes("a")
        counts = {"cyclic": 0, "ordered": 0}
        for number in range(CATALOGS):
            manifest = RandomCatalog(chance).text
            with self.subTest(number=number, manifest=manifest):
                cycles, order = self.apply(manifest)
                counts["cyclic" if cycles else "ordered"] += 1
                self.assertEqual(self.checked_cycles(manifest, 1 if cycles else 0), sorted(cycles))
                if not cycles:
                    self.assertEqual(self.moves(chained(order), manifest), [])
                    last_ordered = order, manifest
        self.assertGreater(min(counts.values()), CATALOGS // 4, counts)
        order, manifest = last_ordered
        self.assertEqual(len(self.moves(chained([order[1], order[0], *order[2:]]), manifest)), 1)

    def checked_cycles(self, manifest, status):
        self.write({"manifests/site.pp": manifest.encode()})
        errors = [found for found in self.data(status, "check")["findings"] if found["severity"] == "error"]
        step = r"^(\w+\[[^\[\]]*\]) (?:comes before|contains|is required automatically by) (\w+\[[^\[\]]*\])"
        self.assertEqual({error["kind"] for error in errors} - {"dependency-cycle"}, set(), errors)
        return sorted(members(sum(re.findall(step, "\n".join(error["details"]), re.M), ())) for error in errors)

    def moves(self, old, new):
        """The resources that `diff` says are applied in another order."""
        self.commit({"manifests/site.pp": old.encode()})
        self.write({"manifests/site.pp": new.encode()})
        return [entry for entry in self.data(2, "diff")["ordering"] if entry.get("relation") == "is applied before"]
