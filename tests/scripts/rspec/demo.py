"""The module in tests/data/rspec, whose examples pass and fail on purpose."""

import json
import re
import shutil

from rig import TESTS, run, scratch_directory

DATA = TESTS / "data/rspec"


def copy_of_demo():
    directory = scratch_directory() / "demo"
    shutil.copytree(DATA / "demo", directory)
    return directory


def verdicts_of(command):
    """A line for each example, as in verdicts.txt, and then the coverage report."""
    directory = copy_of_demo()
    (directory / "spec/fixtures/modules").mkdir()
    (directory / "spec/fixtures/modules/demo").symlink_to(directory)
    with open(directory / "spec/spec_helper.rb", "a") as helper:
        helper.write("RSpec.configure { |config| config.after(:suite) { RSpec::Puppet::Coverage.report! } }\n")
    files = sorted(str(path.relative_to(directory)) for path in directory.glob("spec/*/*_spec.rb"))
    done = run([*command, "--format", "json", "--out", "result.json", *files], status=1, cwd=directory)
    lines, heading = [], None
    for example in json.loads((directory / "result.json").read_text())["examples"]:
        if example["file_path"][2:] not in files:
            continue
        group = example["full_description"].removesuffix(example["description"]).strip()
        if heading != (heading := f"{example['file_path'][2:]}: {group}"):
            lines.append(heading)
        source = (directory / example["file_path"]).read_text().splitlines()[example["line_number"] - 1]
        lines.append(f"  {example['status']}  {source.strip()}")
    return lines + re.search(r"Total resources.*?Untouched resources:(\n  [^\n]+)+", done.stdout, re.S)[0].splitlines()
