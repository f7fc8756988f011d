"""Puppet's answers as text, in a file beside each suite. README.md shows the format."""

import json
import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The suffix of the files, which names the Puppet that gave the answers.
REFERENCE = "puppet7"
SITE = "@ROOT@/environments/production/manifests/site.pp"
# The resources with which nearly every catalog starts.
USUAL_START = """\
Stage "main" {"tags": "stage", "in": []}
  name = "main"
Class "Settings" {"tags": "class settings"}
Class "main" {"tags": "class"}
  name = "main"
""".splitlines()
RESOURCE = re.compile(r'(\S+) (".*?(?<!\\)(?:\\\\)*") (\{.*\})')


def defaults(type_name: str, has_line: bool) -> Json:
    """The fields that a resource's line leaves out. `in` holds the sources of the edges to the resource."""
    fields = {"exported": False, "kind": "compilable_type", "in": ["Class[main]"]}
    if type_name == "Class":
        fields |= {"kind": "unknown", "in": ["Stage[main]"]}
    return fields | ({"file": SITE} if has_line else {})


def resource_lines(resource: Json, edges: list[Json]) -> list[str]:
    fields = {name: value for name, value in resource.items() if name not in ("type", "title", "parameters")}
    fields["tags"] = " ".join(fields["tags"])
    fields["in"] = [edge["source"] for edge in edges if edge["target"] == f"{resource['type']}[{resource['title']}]"]
    usual = defaults(resource["type"], "line" in fields)
    fields = {name: value for name, value in fields.items() if name not in usual or usual[name] != value}
    return [f"{resource['type']} {json.dumps(resource['title'])} {json.dumps(fields)}",
            *(f"  {name} = {json.dumps(value)}" for name, value in resource.get("parameters", {}).items())]


def answer_lines(answer: Json) -> list[str]:
    lines = ["unstable"] if answer.get("stable") is False else []
    if "error" in answer:
        return lines + [f"error {json.dumps(answer['error'])}"]
    catalog = answer["catalog"]
    lines += [f"notice {json.dumps(notice)}" for notice in answer["notices"]]
    lines += [" ".join([name, *catalog[name]]) for name in ("classes", "tags") if catalog[name] != ["settings"]]
    resources = [line for resource in catalog["resources"] for line in resource_lines(resource, catalog["edges"])]
    start, rest = resources[:len(USUAL_START)], resources[len(USUAL_START):]
    if start == USUAL_START and not (rest and rest[0].startswith(" ")):
        return lines + rest
    return lines + ["whole", *resources]


def parse_answer(lines: list[str]) -> Json:
    catalog: Json = {"tags": ["settings"], "classes": ["settings"], "resources": [], "edges": []}
    answer: Json = {"catalog": catalog, "notices": [], "stable": "unstable" not in lines}
    for line in lines if "whole" in lines else USUAL_START + lines:
        word, _, rest = line.partition(" ")
        if word == "error":
            return {"error": json.loads(rest)} | ({} if answer["stable"] else {"stable": False})
        if word == "notice":
            answer["notices"].append(json.loads(rest))
        elif word in ("classes", "tags"):
            catalog[word] = rest.split()
        elif word == "":
            name, _, value = rest.strip().partition(" = ")
            catalog["resources"][-1].setdefault("parameters", {})[name] = json.loads(value)
        elif match := RESOURCE.fullmatch(line):
            title, fields = json.loads(match[2]), json.loads(match[3])
            fields = defaults(word, "line" in fields) | fields | {"tags": fields["tags"].split()}
            catalog["edges"] += [{"source": source, "target": f"{word}[{title}]"} for source in fields.pop("in")]
            catalog["resources"].append({"type": word, "title": title, **fields})
        elif line not in ("unstable", "whole"):
            raise ValueError(f"not a line of a recording: {line}")
    return answer


def read(suite: Path) -> Json:
    """Each answer, with its case's digest, under the case's name."""
    path = suite.with_suffix(f".{REFERENCE}")
    answers = {}
    for section in re.split(r"^=== ", path.read_text() if path.exists() else "", flags=re.MULTILINE)[1:]:
        heading, *lines = filter(None, section.splitlines())
        name, digest = heading.split()
        answers[name] = parse_answer(lines) | {"digest": digest}
    return answers


def write(suite: Path, answers: Json) -> None:
    sections = []
    for name, answer in answers.items():
        lines = answer_lines(answer)
        if parse_answer(lines) | {"digest": answer["digest"]} != answer:
            raise ValueError(f"{suite.stem}/{name}: the format of recordings cannot hold this answer")
        sections.append("".join(f"{line}\n" for line in [f"=== {name} {answer['digest']}", *lines]))
    suite.with_suffix(f".{REFERENCE}").write_text("\n".join(sections))
