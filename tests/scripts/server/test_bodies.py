"""Any body within the limit succeeds, and all of them together stay within the budget."""
# needs: throwaway

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import SANITIZED, wait_for
from scripts.server.fixtures import ServerTest, report_of

A = "a.example.com"
MIB = 1 << 20
REPORT = f"/puppet/v3/report/{A}?environment=production"


def padded_report(size):
    return json.dumps(report_of(A)).encode().ljust(size)


def peak_memory(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) << 10


class Bodies(ServerTest):
    def start(self, **settings):
        self.site = self.new_site(**settings)
        self.node = self.site.start().enrol(A)

    def test_a_large_body_is_not_held_to_a_compiles_memory(self):
        self.start(compile_memory_limit=192 if SANITIZED else 48, server_request_limit=8)
        statuses = {f"File[{number}]": {"title": str(number), "resource_type": "File", "events": [], "tags": [[]] * 20}
                    for number in range(45000)}
        self.expect(self.node.report(resource_statuses=statuses), 200)
        self.expect(self.node.ask("PUT", REPORT, padded_report(8 * MIB)), 200)

    def test_many_at_once_all_succeed_within_the_budget(self):
        self.start(server_request_limit=4, reports="none")
        self.expect(self.node.report(), 200)
        before = peak_memory(self.site.process.pid)

        def send(number):
            body = padded_report(4 * MIB)
            pieces = (body[at:at + 50000] for at in range(0, len(body), 50000))
            return self.node.ask("PUT", REPORT, pieces if number % 2 else body).status
        with ThreadPoolExecutor(40) as pool:
            self.assertEqual(list(pool.map(send, range(40))), [200] * 40)
        # Held all at once they would take 160 MiB.
        if "libasan" not in Path(f"/proc/{self.site.process.pid}/maps").read_text():
            self.assertLess(peak_memory(self.site.process.pid) - before, 80 * MIB)

    def test_a_stalled_upload_gives_way(self):
        self.start(server_request_limit=2, server_request_timeout="1h", reports="none")
        stalled = []
        for _ in range(2):
            connection = self.node.connect()
            self.addCleanup(connection.close)
            connection.putrequest("PUT", REPORT)
            connection.putheader("Content-Length", 2 * MIB)
            connection.endheaders(b" " * (2 * MIB - 1))
            stalled.append(connection)
            wait_for(lambda: self.node.metric("bunraku_request_body_bytes") > len(stalled) * 1.6 * MIB, "the upload")
        self.expect(self.node.report(), 200)
        self.assertNotIn("Cutting off", self.site.log)
        self.expect(self.node.ask("PUT", REPORT, padded_report(2 * MIB)), 200)
        self.assertIn(f"Cutting off {A}: its upload is slow", self.site.log)
        for connection in stalled:
            connection.close()
        wait_for(lambda: self.node.metric("bunraku_request_body_bytes") == 0, "the budget to be free")

    def test_a_chunk_size_without_end(self):
        self.start()
        with self.site.stranger().connect().sock as stream, self.assertRaises(OSError):
            stream.sendall(b"PUT /x HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
            for _ in range(64):
                stream.sendall(b"0" * MIB)
        self.assertIn("a line without end", self.site.log)
