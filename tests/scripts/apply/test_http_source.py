"""A web server that gives no checksum and no real date: the file changes only when the bytes do."""

import hashlib
import itertools
import os
import time
import unittest

from rig import PROGRAM, bare_environment, output_of, scratch_directory
from rig.servers import Handler, stand_in


class Undated(Handler):
    def do_HEAD(self):
        now = self.date_time_string()
        self.send_response_only(200)
        self.send_header("Date", now)
        if self.path == "/dated-now":
            self.send_header("Last-Modified", now)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"%d" % next(self.server.counter) if self.path == "/counter" else self.server.body)


class UndatedSource(unittest.TestCase):
    def setUp(self):
        self.directory = scratch_directory()
        self.server = stand_in(self, Undated, body=b"one", counter=itertools.count())

    def apply(self, code, status):
        settings = [f"--{name}dir={self.directory / name}" for name in ("conf", "code", "var", "public")]
        variables = bare_environment(FACTER_t=self.directory, FACTER_url=f"http://127.0.0.1:{self.server.server_port}")
        return output_of([PROGRAM, "apply", *settings, "--detailed-exitcodes", "-e", code], status, env=variables)

    def test_only_other_bytes_change_the_file(self):
        code = """file {
            "${t}/undated": source => "${url}/undated";
            "${t}/by-mtime": source => "${url}/undated", checksum => mtime;
            "${t}/dated-now": source => "${url}/dated-now";
        }"""
        files = [self.directory / name for name in ("undated", "by-mtime", "dated-now")]
        self.apply(code, 2)
        for file in files:
            os.utime(file, (1e9, 1e9))
        self.apply(code, 0)
        self.server.body = b"two"
        for file in files:
            os.utime(file, (time.time() + 86400,) * 2)
        self.apply(code, 2)
        self.assertEqual([file.read_text() for file in files], ["two"] * 3)

    def test_a_page_that_differs_at_each_request_is_stored_under_the_checksum_of_what_was_written(self):
        file = self.directory / "page"
        file.write_text("old")
        output = self.apply('file { "${t}/page": source => "${url}/counter" }', 2)
        self.assertIn(f"to '{{sha256}}{hashlib.sha256(file.read_bytes()).hexdigest()}'", output)
