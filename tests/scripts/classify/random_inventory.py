"""Seeded random inventories. A key's first letter gives its type, so that most of them merge without a clash."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

# As they are written in YAML.
SCALARS = [
    "1", "0", "-7", "80", "0750", "0890", "0x1F", "0b101", "1_000", "2222:22", "12:30:45", "10:20:30:40:50:59",
    "02:11:22", "3.10", "1.0", "-0.5", ".5", "-.5", "1e3", "1.0e+16", "1.5e-7", "1.e+3", "1:30.5", ".inf", "-.INF",
    "0o17", "123456789012345678901234567890", "true", "False", "NO", "oFf", "on", "y", "~", "null", "''", "word",
    "two words", "80,443", "10.0.0.1", "'080'", "'true'", "'1.5'", "'2031-04-05'", "'a: b'", "'#x'", "'- x'", "'~x'",
    "'='", "'<<'", "':sym'", "\"it's\"", "'say \"hi\"'", "\"both ' and \\\"\"", "Zürich", "\"\\U0001F600\"",
    "\"line\\nbreak\\n\"", "' padded '", "'back\\slash'", "'100%'", "'$HOME'", "'{x}'", "long " * 30 + "text",
]
ESCAPES = [r"\${kept}", r"a\$[kept]", r"\${a} and \${b}", r"\\}\${x}"]
SWITCHES = ["allow_scalar_over_dict", "allow_scalar_over_list", "allow_list_over_scalar", "allow_dict_over_scalar",
            "allow_none_override"]
MAPPINGS = ["* base", "*.com base  'map.1'", r"/n(\d)/ map.\\1", r"/^east\/n(?P<i>[01])/ map.\\g<i>", "n[!0]* map.0"]
CLASS_DIRECTORIES = ["", "", "os", "os/linux", "site"]
APPLICATIONS = ["ntp", "mail", "motd@zurich", "ssh-server", "web", "db"]
ROLES = ["web", "db", "1", "2.5", "true"]


@dataclass(frozen=True)
class Features:
    references: bool = False
    # Kapitan's reclass lets a class remove the application of a sibling, as we do; Debian's does not.
    removal_in_classes: bool = False
    # Kapitan's mixes environments up when a node has queries of both kinds.
    all_environments: bool = True


class RandomInventory:
    def __init__(self, seed: int, features: Features) -> None:
        self.random = random.Random(seed)
        self.features = features
        self.config: dict[str, object] = {"inventory_base_uri": "."}
        self.files: dict[str, str] = {}
        self.nodes: list[str] = []
        self.classes: list[str] = []
        self.faults = self.random.choice([0, 0, 0.01, 0.04])
        self.configure()
        self.files["classes/base.yml"] = self.base_class()
        for number in range(self.random.randint(2, 9)):
            self.add_class(number)
        for number in range(self.random.randint(1, 4)):
            self.add_node(number)

    def write(self, directory: Path) -> None:
        for name, text in {**self.files, "reclass-config.yml": json.dumps(self.config)}.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(text, encoding="utf-8")

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, items: list[str], most: int) -> list[str]:
        return self.random.sample(items, self.random.randint(0, min(most, len(items))))

    def configure(self) -> None:
        self.config.update({name: True for name in SWITCHES if self.chance(0.4)})
        for name, value, share in [
            ("strict_constant_parameters", False, 0.6), ("compose_node_name", True, 0.3), ("pretty_print", False, 0.1),
            ("automatic_parameters", False, 0.1), ("default_environment", "live", 0.2), ("group_errors", False, 0.2),
            ("ignore_class_notfound", True, 0.5), ("ignore_class_notfound_regexp", ["gone\\.", "x"], 0.2),
            ("class_mappings_match_path", True, 0.2), ("ignore_overwritten_missing_references", False, 0.2),
        ]:
            if self.chance(share):
                self.config[name] = value
        if self.chance(0.4):
            self.config["class_mappings"] = self.some(MAPPINGS, 3)
        for number in range(4):
            self.files[f"classes/map/{number}.yml"] = f"parameters: {{l_mapped: [{number}]}}\napplications: [web]\n"

    def base_class(self) -> str:
        """Whatever references may name exists, and refers only to lower numbers."""
        return (
            "parameters:\n  m0: {s0: inner}\n  s0: zero\n  s1: 1\n  s2: 2.5\n  s3: true\n  l0: [{s0: deep}]\n"
            "  l1: []\n  l2: [2]\n  l3: [3]\n  m1: {s0: 1, l0: [x]}\n  m2: {}\n  m3: {}\n  which: s0\n  role: web\n"
            f"  fixed: [{', '.join(self.some(SCALARS[:-1], 5)).replace('80,443', '80')}]\n"
            "  fixed_map: {a: [1, ~], 'b c': \"it's\"}\n"
        )

    def reference(self, kind: str, rank: int) -> str:
        lower = self.random.randrange(rank)
        if self.chance(self.faults):
            return self.random.choice(["${absent}", "${m0:absent}", "${s0:s0}", "${l0:0}", "${s3}", "${open"])
        if kind != "s":
            # When reclass merges a map that it has not finished resolving, it may corrupt the original.
            return "${m0}" if kind == "m" else f"${{l{lower}}}"
        return self.random.choice([
            f"${{s{lower}}}", "${m0:s0}", "${m0:${which}}", "${l0:0:s0}", f"a ${{s{lower}}} b ${{s0}}", "${role}",
            "list ${fixed}", "map ${fixed_map}", f"\\\\${{s{lower}}}", self.random.choice(ESCAPES)])

    def query(self, kind: str) -> str:
        tests = [f"exports:{self.random.choice(['role', 'about:role', 'absent'])} {self.random.choice(['==', '!='])} "
                 f"{self.random.choice([*ROLES, '1.0', 'self:role'])}" for _ in range(self.random.randint(1, 3))]
        joined = "".join(f"{test} {self.random.choice(['and', 'or', 'AND'])} " for test in tests[1:])
        condition = f"if {joined}{tests[0]}"
        options = "+AllEnvs " if self.features.all_environments and self.chance(0.3) else ""
        options += "+IgnoreErrors " if self.chance(0.2) else ""
        selected = f"exports:{self.random.choice(['role', 'about', 'about:role', 'address'])}"
        body = condition if kind == "l" else self.random.choice([selected, f"{selected} {condition}"])
        return f"$[ {options}{body} ]"

    def value(self, kind: str, rank: int, depth: int) -> str:
        if self.chance(self.faults):
            kind = self.random.choice("slm")
        if self.features.references and rank > 0 and self.chance(0.3):
            return json.dumps(self.reference(kind, rank))
        if kind == "s" or depth > 3:
            scalar = self.random.choice(SCALARS)
            return f"'{scalar}'" if "," in scalar and scalar[0] not in "'\"" else scalar
        if kind == "l":
            items = [self.value(self.random.choice("sssml"), rank, depth + 1) for _ in range(self.random.randint(0, 3))]
            return f"[{', '.join(items)}]"
        return self.mapping(rank, depth + 1)

    def mapping(self, rank: int, depth: int) -> str:
        keys = [f"{kind}{number}" for kind in ("slm" if depth < 3 else "sl") for number in range(2 if depth else 4)]
        entries = []
        for key in self.some(keys, 3 if depth else 6):
            prefix = "~" if self.chance(0.1) else "=" if self.chance(0.02) else ""
            # References reach into the first of each kind, which must stay, and be resolved before they are.
            reached = key[1] == "0" if depth == 0 else rank == 0 and key[0] == "m"
            prefix = "" if self.features.references and reached else prefix
            entries.append(f"'{prefix}{key}': {self.value(key[0], rank if depth else int(key[1]), depth)}")
        if depth and self.chance(0.1):
            entries.append(f"{self.random.choice(['80', 'yes', '2.5', '~', 'Z', 'é'])}: {self.value('s', 0, depth)}")
        return f"{{{', '.join(entries)}}}"

    def entity(self, classes: list[str], is_node: bool) -> str:
        if self.chance(self.faults * 3):
            classes = [*classes, self.random.choice(["gone.away", "lost"])]
        removes = is_node or self.features.removal_in_classes
        applications = [("~" if removes and self.chance(0.3) else "") + name for name in self.some(APPLICATIONS, 3)]
        parameters = self.mapping(0, 0)
        if self.features.references and self.chance(0.15):
            kind = self.random.choice("lm")
            parameters = f"{{q{kind}{len(self.files)}: {json.dumps(self.query(kind))}, {parameters[1:]}"
        lines = [f"classes: {json.dumps(classes)}", f"applications: {json.dumps(applications)}",
                 f"parameters: {parameters}"]
        if self.chance(0.7 if is_node else 0.1):
            address = '"${m0:s0}"' if self.features.references else "here"
            role = self.random.choice(ROLES)
            lines.append(f"exports: {{role: {role}, about: {{role: {role}, tags: [t]}}, address: {address}}}")
        if self.chance(0.25):
            lines.append("environment: test")
        return "\n".join(lines) + "\n"

    def add_class(self, number: int) -> None:
        directory = self.random.choice(CLASS_DIRECTORIES)
        name = f"{directory.replace('/', '.')}.c{number}".lstrip(".")
        package = name.rpartition(".")[0] + "."
        parents = [parent[len(package) - 1:] if parent.startswith(package) and self.chance(0.5) else parent
                   for parent in self.some(self.classes, 3)]
        if name.count(".") == 1 and self.chance(0.2):
            parents.append("..base")
        ending = self.random.choice([".yml", ".yaml", "/init.yml"])
        self.files[f"classes/{name.replace('.', '/')}{ending}"] = self.entity(parents, is_node=False)
        self.classes.append(name)

    def add_node(self, number: int) -> None:
        directory = self.random.choice(["", "", "east/", "_spare/"])
        name = f"n{number}{self.random.choice(['', '.example.com'])}"
        classes = ["base", *self.some(self.classes, 4)]
        if self.features.references and self.chance(0.3):
            self.files["classes/by/web.yml"] = "parameters: {l3: [by_role]}\n"
            classes.append("by.${role}")
        self.files[f"nodes/{directory}{name}.yml"] = self.entity(classes, is_node=True)
        self.nodes.append(f"east.{name}" if directory == "east/" and "compose_node_name" in self.config else name)
