"""Puppet's answers as text, in a file beside each suite. README.md shows the format."""

import json
import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The Puppet whose answers are all written out. Where a later one agrees, its file has only a heading, marked SAME.
BASE = "7"
SAME = "same"
SITE = "@ROOT@/environments/production/manifests/site.pp"
# The resources with which nearly every catalog starts.
USUAL_START = """\
Stage "main" {"tags": "stage", "in": []}
  name = "main"
Class "Settings" {"tags": "class settings"}
Class "main" {"tags": "class"}
  name = "main"
""".splitlines()
FIELDS = ["tags", "file", "line", "exported", "kind", "sensitive_parameters", "in"]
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
    fields = {name: fields[name] for name in sorted(fields, key=FIELDS.index)
              if name not in usual or usual[name] != fields[name]}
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


def read(suite: Path, profile: str) -> Json:
    """Each answer of one Puppet, with its case's digest, under the case's name."""
    path = suite.with_suffix(f".puppet{profile}")
    earlier = {} if profile == BASE else read(suite, BASE)
    answers = {}
    for section in re.split(r"^=== ", path.read_text() if path.exists() else "", flags=re.MULTILINE)[1:]:
        heading, *lines = filter(None, section.splitlines())
        name, digest, *marks = heading.split()
        if marks != [SAME]:
            answers[name] = parse_answer(lines) | {"digest": digest}
        elif earlier.get(name, {}).get("digest") == digest:
            answers[name] = earlier[name]
    return answers


def write(suite: Path, profile: str, answers: Json) -> None:
    earlier = {} if profile == BASE else read(suite, BASE)
    text = ""
    for name, answer in answers.items():
        heading, lines = f"=== {name} {answer['digest']}", answer_lines(answer)
        if parse_answer(lines) | {"digest": answer["digest"]} != answer:
            raise ValueError(f"{suite.stem}/{name}: the format of recordings cannot hold this answer")
        text += f"{heading} {SAME}\n" if earlier.get(name) == answer else "\n".join([heading, *lines, "\n"])
    path = suite.with_suffix(f".puppet{profile}")
    if text:
        path.write_text(text.rstrip("\n") + "\n")
    else:
        path.unlink(missing_ok=True)
