"""Our agent against a scripted server, for the answers that ours never gives."""
# needs: throwaway

import hashlib
import json
import socket
import struct
import threading
import unittest
from urllib.parse import parse_qs, unquote, urlsplit

from rig import put, scratch_directory
from rig.servers import Handler, stand_in, tls_context
from scripts.agent.fixtures import HOST, Machine, files_in


def metadata(path, content=None):
    checksum = "{ctime}2020-01-01" if content is None else "{sha256}" + hashlib.sha256(content).hexdigest()
    return {"relative_path": path, "type": "directory" if content is None else "file", "mode": 420, "owner": 0,
            "group": 0, "checksum": {"value": checksum}}


def catalog(*resources, environment="production"):
    return {"name": HOST, "environment": environment, "version": 1,
            "resources": [{"type": name, "title": str(title), "kind": "compilable_type", "parameters": parameters}
                          for name, title, parameters in resources]}


class Answering(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.read_body()
        route = urlsplit(self.path).path.removeprefix("/puppet/v3/").removesuffix("/" + HOST)
        self.server.seen.append((route, self.headers, self.body))
        answer = self.server.routes.get(route, (404, {}, b""))
        answer = answer(self) if callable(answer) else answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        self.reply(status, body if isinstance(body, bytes) else json.dumps(body).encode(), headers)

    do_GET = do_PUT = do_POST = do_HEAD = answer


class OddServers(unittest.TestCase):
    def setUp(self):
        self.node = Machine(HOST, server="localhost", dns_alt_names="localhost")
        self.node.run("ca", "setup")
        self.routes = {
            "node": {"environment": "production"}, "file_metadatas/plugins": [metadata(".")],
            "file_metadatas/pluginfacts": [metadata(".")], "catalog": catalog(), "report": ["store"],
            "/status/v1/simple/server": b"running"}
        tls = tls_context(self.node.certificate, self.node.key)
        self.server = stand_in(self, Answering, tls, seen=[], routes=self.routes)
        self.node.configure(serverport=self.server.server_port)
        self.target = scratch_directory()

    def bodies(self, wanted):
        return [body for route, _, body in self.server.seen if route == wanted]

    def test_a_run_without_changes_takes_four_requests(self):
        self.node.agent()
        self.server.seen.clear()
        self.node.agent("--http_extra_headers", "X-Site:a:b", "--job-id", "j1")
        self.assertEqual([route for route, _, _ in self.server.seen],
                         ["file_metadatas/plugins", "file_metadatas/pluginfacts", "catalog", "report"])
        self.assertEqual({headers["X-Site"] for _, headers, _ in self.server.seen}, {"a:b"})
        form = parse_qs(self.bodies("catalog")[0].decode())
        self.assertEqual(form["job_uuid"], ["j1"])
        self.assertEqual(json.loads(unquote(form["facts"][0]))["values"]["clientcert"], HOST)

    def test_it_waits_and_follows_but_never_leaves_tls(self):
        answers = [(503, {"Retry-After": "0"}, b""), (429, {"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}, b""),
                   (307, {"Location": "/moved"}, b"")]
        self.routes.update({"catalog": lambda _: answers.pop(0), "/moved": catalog(("Notify", "hello", {}))})
        self.node.agent(status=2)
        self.assertEqual(self.bodies("/moved"), self.bodies("catalog")[:1])
        self.routes["catalog"] = (302, {"Location": "http://localhost:1/"}, b"")
        self.assertIn("no https address", self.node.agent(status=1))
        self.routes["catalog"] = (302, {"Location": "/puppet/v3/catalog"}, b"")
        self.assertIn("without end", self.node.agent(status=1))

    def test_bytes_that_are_not_text(self):
        text = json.dumps(catalog(("File", self.target / "a", {"content": "BYTES"}),
                                  ("Exec", r"/usr/bin/printf '\377'", {"logoutput": True})))
        self.routes["catalog"] = (200, {"Content-Type": "text/pson"}, text.encode().replace(b"BYTES", b"\xff\xc3\xa9"))
        self.node.agent(status=2)
        self.assertEqual(json.loads(self.bodies("report")[0])["status"], "changed")
        (self.target / "a").unlink()
        self.node.agent("--use_cached_catalog", status=2)
        self.assertEqual(files_in(self.target), {"a": b"\xff\xc3\xa9"})

    def test_a_bad_catalog_never_replaces_the_cached_one(self):
        self.routes["catalog"] = catalog(("Notify", "good", {}))
        self.node.agent(status=2)
        for bad in (b"<html>", b"[]", b"{}", catalog(("File", "relative", {})), catalog(("Nonesuch", "x", {}))):
            self.routes["catalog"] = bad
            self.node.agent(status=1)
        self.assertIn("good", self.node.agent("--use_cached_catalog", status=2))

    def test_a_failed_sync_changes_no_plugin(self):
        put(self.node.var / "lib/a.rb", "old")
        self.routes.update({"file_metadatas/plugins": [metadata("."), metadata("a.rb", b"a"), metadata("b.rb", b"b")],
                            "file_content/plugins/a.rb": b"a", "file_content/plugins/b.rb": b"not b"})
        self.assertIn("checksum", self.node.agent(status=1))
        self.assertEqual(((self.node.var / "lib/a.rb").read_text(), self.bodies("catalog")), ("old", []))
        self.node.agent("--ignore_plugin_errors")
        self.routes["file_content/plugins/b.rb"] = b"b"
        self.node.agent()
        self.assertEqual(files_in(self.node.var / "lib"), {"a.rb": b"a", "b.rb": b"b"})

    def test_a_listing_cannot_lead_out_of_its_directory(self):
        listing = [metadata("."), metadata("../escaped", b"")]
        self.routes.update({"file_metadatas/modules/m": listing, "catalog": catalog(
            ("File", self.target / "tree", {"source": "puppet:///modules/m", "recurse": True}))})
        self.assertIn("no path below it", self.node.agent(status=4))
        self.routes["file_metadatas/plugins"] = listing
        self.assertIn("no path below it", self.node.agent(status=1))
        self.assertEqual(files_in(self.target), {})

    def test_an_environment_that_never_settles(self):
        self.routes["catalog"] = lambda _: catalog(environment=f"e{len(self.server.seen)}")
        self.assertIn("didn't stabilize", self.node.agent(status=1))
        self.assertEqual([json.loads(body)["status"] for body in self.bodies("report")], ["failed"])

    def test_a_web_source_may_have_its_certificate_from_our_ca(self):
        source = f"https://localhost:{self.server.server_port}/page"
        self.routes.update({"/page": b"page", "catalog": catalog(("File", self.target / "a", {"source": source}))})
        self.node.agent(status=2)
        self.assertEqual(files_in(self.target), {"a": b"page"})

    def test_srv_records(self):
        def record(priority, port):
            data = struct.pack("!HHH", priority, 0, port) + b"\x09localhost\x00"
            return struct.pack("!HHHIH", 0xC00C, 33, 1, 60, len(data)) + data

        def answer_queries():
            while True:
                query, asker = names.recvfrom(512)
                known = b"\x09_x-puppet\x04_tcp" in query
                records = [record(20, self.server.server_port), record(10, 1)] if known else []
                header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
                names.sendto(header + query[12:] + b"".join(records),
                             asker)

        # The throwaway machine has a network of its own, and asks this address.
        names = socket.socket(type=socket.SOCK_DGRAM)
        names.bind(("127.0.0.1", 53))
        threading.Thread(target=answer_queries, daemon=True).start()
        self.assertIn("localhost:1/", self.node.agent("--use_srv_records", "--serverport", "2"))
        self.assertEqual(len(self.bodies("report")), 1)
