"""Reads the source: an error name that code branches on is a constant of src/support/error_names.h."""

import re
import unittest

from rig import PROJECT

HEADER = PROJECT / "src/support/error_names.h"
CONSTANTS = dict(re.findall(r'\b(k\w+) = "([^"]+)";', HEADER.read_text()))
NAMES = {constant: name for constant, name in CONSTANTS.items() if not constant.endswith("Prefix")}
LITERAL = r'"[a-z0-9-]+"'


def sources(directory, *suffixes):
    """Each file's path and code, without its comment lines."""
    paths = sorted(path for path in (PROJECT / directory).rglob("*") if path.suffix in suffixes and path != HEADER)
    return {path.relative_to(PROJECT): re.sub(r"(?m)^ *(//|# ).*", "", path.read_text()) for path in paths}


CPP = sources("src", ".h", ".cpp")
RUBY = sources("ruby", ".rb")


def occurrences(pattern, files):
    return [f"{path}: {match[0]}" for path, code in files.items() for match in re.finditer(pattern, code)]


def raised(name):
    """A pattern for `name` where an Error is made: before the message, alone in braces, or as a branch of `?:`."""
    return rf'{name},\s+"[^"]* [^"]*"|{name},\s+"{{}}"|{{{name}}}|[?:]\s+{name}\s*[:,;]'


class ErrorNames(unittest.TestCase):
    maxDiff = None

    def test_each_constant_is_raised(self):
        self.assertIn("kRunLocked", NAMES)
        self.assertEqual([name for name in NAMES if not occurrences(raised(f"errors::{name}"), CPP)], [])

    def test_each_prefix_starts_a_name_that_is_raised(self):
        prefixes = [CONSTANTS[constant] for constant in CONSTANTS if constant not in NAMES]
        self.assertEqual([start for start in prefixes if not occurrences(raised(f'"{start}[a-z-]+"'), CPP)], [])

    def test_no_two_constants_have_one_name(self):
        self.assertEqual(len(set(CONSTANTS.values())), len(CONSTANTS))

    def test_a_name_with_a_constant_is_never_spelt_out(self):
        # A single word, such as "usage", has other meanings too.
        compound = "|".join(name for name in NAMES.values() if "-" in name)
        single = "|".join(name for name in NAMES.values() if "-" not in name)
        self.assertEqual(occurrences(rf"""["']({compound})["']|Error( \w+)?\("({single})",""", CPP | RUBY), [])

    def test_no_name_is_compared_with_a_literal(self):
        found = []
        for path, code in CPP.items():
            variables = "|".join({"error", *re.findall(r"\b(?:Error|Exception)>?[&*]? (\w+)\b(?!\()", code)})
            name = rf"\b(?:{variables})(?:\.|->)name\(\)"
            found += occurrences(rf"{name}(?:\s+[!=]=\s+|\.\w+\(){LITERAL}|{LITERAL}\s+[!=]=\s+{name}", {path: code})
        self.assertEqual(found, [])
