"""Compare `parser validate` and `epp validate` with Puppet's."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent.parent
SKIPPED = 77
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
        [TESTS / "throwaway", "ruby", "-W0", HERE / "reference.rb"], input="".join(f"{path}\n" for path in paths),
        encoding="utf-8", env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    return [json.loads(answer) for answer in answers.split("\n")[:-1]]


def agrees(product: str, path: Path, refusal: str | None) -> bool:
    command = [product, "epp" if path.suffix == ".epp" else "parser", "validate", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    want = re.findall(r"file: [^,]*, line: (\d+)", refusal or "")
    got = re.findall(r"^Error: .*?line: (\d+)", done.stderr, re.MULTILINE | re.DOTALL)
    if done.returncode == (0 if refusal is None else 1) and (not want or (got and got[0] in want)):
        return True
    print(f"DIFFERS {path}\n  Puppet:  {refusal or 'valid'}\n  bunraku: {done.stderr.strip() or 'valid'}")
    return False


def compare(title: str, product: str, paths: list[Path]) -> bool:
    refusals = ask_puppet(paths)
    same = sum(agrees(product, path, refusal) for path, refusal in zip(paths, refusals, strict=True))
    templates = sum(path.suffix == ".epp" for path in paths)
    print(f"{title}: {same} of {len(paths)} agree ({templates} templates; Puppet refuses "
          f"{sum(refusal is not None for refusal in refusals)})")
    return same == len(paths)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("product")
    parser.add_argument("--damaged", type=int, default=3000, help="how many damaged copies to try")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if subprocess.run([TESTS / "throwaway", "test", "-x", "/usr/bin/puppet"]).returncode:
        print("skipped: this needs Debian's puppet-agent, root, and overlay mounts")
        return SKIPPED
    results, originals = [], []
    for name in ("debian", "debian13"):
        modules = Path(subprocess.check_output([TESTS / "conformance/conform", "modules", name], text=True).strip())
        paths = sorted(path for path in modules.rglob("*") if path.suffix in (".pp", ".epp") and path.is_file())
        results.append(compare(name, args.product, paths))
        originals += paths
    with tempfile.TemporaryDirectory() as directory:
        copies = damaged_copies(originals, Path(directory), args.damaged, args.seed)
        results.append(compare("damaged", args.product, copies))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
