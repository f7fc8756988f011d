"""Reads the source: no two files define the same method of Bunraku::Native, since one would silently win."""

import re
import unittest
from collections import Counter

from rig import PROJECT

NAME = r'"([a-z_]+\??)"'


def callback_names(code):
    tables = "".join(re.findall(r"NamedCallback k\w+\[\] = \{(.*?)\n\};", code, re.DOTALL))
    return {*re.findall(rf"\n    \{{{NAME},", tables), *re.findall(rf"define_(?:raw_)?callback\(\s*{NAME}", code)}


class Callbacks(unittest.TestCase):
    def test_no_name_is_used_in_two_files(self):
        counts = Counter(name for path in (PROJECT / "src").rglob("*.cpp") for name in callback_names(path.read_text()))
        self.assertLessEqual({"call_function", "read_cache"}, set(counts))
        self.assertEqual([name for name, count in counts.items() if count > 1], [])
