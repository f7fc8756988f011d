"""Every manifest and template of Debian's modules, and damaged copies of them, must get Puppet's verdict and line."""
# needs: root puppet

import json
import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from rig import PROGRAM, SEED, TESTS, debian_modules, run, scratch_directory

PIECES = r"""
    { } ( ) [ ] , ; : . ? | ! * / - + = += => +> -> <~ == =~ <| |> <<| |>> >> @ @@ ' " $ ${ \ # /* :: <% %> <%= -%> <%#
    if elsif else unless case default class define node function type inherits in and undef true private include
    a _a a-b A A::b $a $1 $a::b 1 08 1.5 0x /a/ 'a' "${a}" "${a.b}" [] {} () |$a| @(E) @("E"/L)
""".split() + [" ", "\n"]


def damage(text: str, chance: random.Random) -> str:
    """Drop, replace, add or move one token."""
    tokens = re.findall(r"#.*|\s+|[\w$]+|=>|.", text)
    places = [at for at, token in enumerate(tokens) if token.strip() and not token.startswith("#")] or [0]
    at, other = chance.choice(places), chance.choice(places)
    piece = chance.choice(PIECES)
    tokens[at] = chance.choice(["", piece, tokens[at] + piece, f"{piece} {tokens[at]}", tokens[other]])
    return "".join(tokens)


def damaged_copies(originals: list[Path], directory: Path, count: int, seed: int) -> list[Path]:
    chance = random.Random(seed)
    small = [path for path in originals if 0 < path.stat().st_size < 4000]
    copies = []
    for number, original in enumerate(chance.choices(small, k=count)):
        copies.append(directory / f"{number}{original.suffix}")
        copies[-1].write_text(damage(original.read_text(), chance))
    return copies


def ask_puppet(paths: list[Path]) -> list[str | None]:
    answers = subprocess.check_output(
        [TESTS / "throwaway", "ruby", "-W0", TESTS / "full/parser_verdicts.rb"],
        input="".join(f"{path}\n" for path in paths), encoding="utf-8", env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    return [json.loads(answer) for answer in answers.split("\n")[:-1]]


def agrees(path: Path, refusal: str | None) -> bool:
    command = [PROGRAM, "epp" if path.suffix == ".epp" else "parser", "validate", str(path)]
    done = run(command, None, errors="replace")
    want = re.findall(r"file: [^,]*, line: (\d+)", refusal or "")
    got = re.findall(r"^Error: .*?line: (\d+)", done.stderr, re.MULTILINE | re.DOTALL)
    if done.returncode == (0 if refusal is None else 1) and (not want or (got and got[0] in want)):
        return True
    print(f"DIFFERS {path}\n  Puppet:  {refusal or 'valid'}\n  bunraku: {done.stderr.strip() or 'valid'}")
    return False


def compare(title: str, paths: list[Path]) -> bool:
    refusals = ask_puppet(paths)
    same = sum(agrees(path, refusal) for path, refusal in zip(paths, refusals, strict=True))
    templates = sum(path.suffix == ".epp" for path in paths)
    print(f"{title}: {same} of {len(paths)} agree ({templates} templates; Puppet refuses "
          f"{sum(refusal is not None for refusal in refusals)})")
    return same == len(paths)


def sources(name: str) -> list[Path]:
    return sorted(path for path in debian_modules(name).rglob("*") if path.suffix in (".pp", ".epp") and path.is_file())


class Verdicts(unittest.TestCase):
    def test_debians_modules(self) -> None:
        for name in "debian", "debian13":
            with self.subTest(name):
                self.assertTrue(compare(name, sources(name)))

    def test_damaged_copies(self) -> None:
        copies = damaged_copies(sources("debian") + sources("debian13"), scratch_directory(), 3000, SEED)
        self.assertTrue(compare("damaged", copies))
