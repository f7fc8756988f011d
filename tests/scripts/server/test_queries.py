"""How the answers to queries reach their clients: who may ask, the plain listener, streaming and limits."""
# needs: throwaway

import http.client
import json
import os
import re
import signal
import socket
import urllib.parse
from pathlib import Path

from rig import SANITIZED, TIMEOUT, run, wait_for
from rig.needs import needs
from rig.servers import listens, new_database, postgresql, private_port
from scripts.server.fixtures import Client, ServerTest, listening_addresses

READER = "board.tools.example.com"
PUPPETDB_PATHS = ["/pdb/query/v4/nodes", "/pdb/meta/v1/version", "/status/v1/services/puppetdb-status",
                  "/metrics/v2/list"]
BUSY = 'bunraku_busy_workers{lane="queries"}'
# Several times what the kernel's buffers hold.
BLOBS = {f"n{number:03}": f"{number:03}a" * 25_000 for number in range(400)}
BROKEN = (http.client.IncompleteRead, OSError)


def target(query):
    return "/pdb/query/v4?" + urllib.parse.urlencode({"query": query})


SMALL = target("nodes[count()] {}")
LARGE = target('facts[certname, value] { name = "blob" }')
# Each pattern is tried on every byte of every blob, and none matches.
SLOW = target("facts[count()] { " + " or ".join(f'value ~ "[0-9]a[0-9]+[b-z]{{{n}}}"' for n in range(1, 200)) + " }")


def peak_memory(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


class Access(ServerTest):
    def test_the_allow_list(self):
        site = self.new_site(query_allowlist="one.example.com, *.tools.example.com").start()
        allowed = [site.enrol(name) for name in ("one.example.com", READER)]
        others = [site.enrol(name) for name in ("tools.example.com", READER + ".example.org", "onexexample.com")]
        for path in PUPPETDB_PATHS:
            for client in allowed:
                self.expect(client.ask("GET", path), 200)
            for client in (*others, site.stranger(), site.administrator()):
                self.expect(client.ask("GET", path), 403)
        self.expect(site.stranger().ask("GET", "/status/v1/services/server"), 200)
        self.assertNotIn("Answering queries", site.log)

    def test_a_star_admits_no_stranger(self):
        site = self.new_site(query_allowlist="*").start()
        self.expect(site.administrator().ask("GET", SMALL), 200)
        self.expect(site.stranger().ask("GET", SMALL), 403)

    def test_the_plain_listener(self):
        site = self.new_site(query_http_port=0, bindaddress="0.0.0.0").start()
        self.expect(site.enrol("web1").report(), 200)
        plain = site.plain()
        self.assertEqual(listening_addresses(plain.port), ["0100007F"])
        for path in PUPPETDB_PATHS:
            self.expect(plain.ask("GET", path), 200)
        for own in ({}, {"Host": "localhost:9"}, {"Host": "[::1]"}, {"Sec-Fetch-Site": "none"}):
            self.assertEqual(plain.ask("POST", "/pdb/query/v4", {"query": "nodes[certname] {}"}, own).data,
                             [{"certname": "web1"}])
        for foreign in ({"Host": "other.example"}, {"Host": "127.0.0.1.other.example"}, {"Origin": "null"},
                        {"Origin": "http://localhost:9"}, {"Sec-Fetch-Site": "cross-site"}):
            self.expect(plain.ask("GET", SMALL, headers=foreign), 403)
        command = "?command=deactivate_node&version=3&certname=web1"
        for method, path in (("POST", "/pdb/cmd/v1" + command), ("POST", "/pdb/%63md/v1" + command),
                             ("GET", "/metrics"), ("GET", "/status/v1/simple"),
                             ("GET", "/puppet/v3/node/web1?environment=production"),
                             ("GET", "/puppet-ca/v1/certificate/ca"), ("GET", "/console/")):
            self.expect(plain.ask(method, path, {"certname": "web1"}), 403)
        self.expect(plain.ask("GET", "/pdb/admin/v1/archive"), 404)
        self.expect(plain.ask("DELETE", SMALL), 405)
        self.assertEqual(plain.ask("GET", SMALL).data, [{"count": 1}])

    def test_a_reload_moves_the_plain_listener_unless_its_port_is_taken(self):
        first, second = private_port(), private_port()
        site = self.new_site(query_http_port=first).start()
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: site.log.count("Listening on") == 2, "the server has restarted")
        site.configure(query_http_port=second)
        with socket.create_server(("127.0.0.1", second)):
            site.process.send_signal(signal.SIGHUP)
            wait_for(lambda: "Not restarting" in site.log, "the server declines")
        self.expect(site.plain().ask("GET", SMALL), 200)
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: site.log.count("Listening on") == 3, "the server has restarted")
        self.expect(site.plain().ask("GET", SMALL), 200)
        self.assertEqual((site.plain().port, listens(first)), (second, False))

    def test_beside_another_server_with_its_certificates(self):
        """The other stands for puppetserver, whose puppetdb.conf names the port of the one under test."""
        other, port = self.new_site().start(), private_port()
        reader, revoked = other.enrol(READER), other.enrol("revoked.tools.example.com")
        site = self.new_site(ca="false", ssldir=other.path("ssl"), cadir=other.path("ca"), serverport=port,
                             ca_server="localhost", ca_port=other.port, query_allowlist="*.tools.example.com")
        site.write("conf/auth.conf", "authorization: { version: 1, rules: [] }")
        for host in ("localhost", "puppet.example.com"):
            loop = site.write("conf/puppetdb.conf", f"[main]\nserver_urls = https://{host}:{port}\n")
            self.assertIn("names this server itself", run(site.command("server"), 1).stderr)
        loop.unlink()
        site.start()
        reader, revoked = (Client(site, one.name, one.certificate, one.key) for one in (reader, revoked))
        self.expect(revoked.ask("GET", SMALL), 200)
        self.expect(reader.catalog(), 403)
        other.run("ca", "revoke", revoked.name)
        site.write(str(other.path("ssl/crl.pem")), other.path("ca/ca_crl.pem").read_text())
        with self.assertRaises(OSError):
            revoked.ask("GET", SMALL)
        self.expect(reader.ask("GET", SMALL), 200)


class Streaming(ServerTest):
    @classmethod
    def store_settings(cls):
        return {}

    @classmethod
    def setUpClass(cls):
        site = cls.site = cls.unstarted_site(query_allowlist=READER, query_http_port=0, **cls.store_settings())
        cls.addClassCleanup(site.close)
        site.code({"manifests/site.pp": "notify { served: }"})
        lines = "".join(json.dumps({"name": name, "values": {"blob": blob}}) + "\n" for name, blob in BLOBS.items())
        run(site.command("store", "import", "/dev/stdin"), input=lines)
        cls.reader = site.start().enrol(READER)

    def restart(self, query_timeout="1h", server_request_timeout="1h"):
        self.site.stop()
        self.site.configure(query_timeout=query_timeout, server_request_timeout=server_request_timeout)
        self.site.start()
        return self.reader, self.site.plain()

    def ask(self, client, path):
        connection = client.connect()
        self.addCleanup(connection.close)
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        return connection

    def begin(self, client):
        connection = self.ask(client, LARGE)
        reply = connection.getresponse()
        self.addCleanup(reply.close)
        self.assertEqual((reply.status, reply.getheader("Transfer-Encoding")), (200, "chunked"))
        return connection, reply

    def check_whole(self, body):
        self.assertTrue({row["certname"]: row["value"] for row in json.loads(body)} == BLOBS)

    def wait_until_idle(self):
        wait_for(lambda: self.reader.metric(BUSY) == 0, "no query is under way")

    def test_a_slow_client_gets_all_and_costs_no_memory(self):
        for client in self.restart():
            self.expect(client.ask("GET", SMALL), 200)
            processes = [self.site.process.pid, *self.site.workers("queries")]
            before = list(map(peak_memory, processes))
            connection, reply = self.begin(client)
            self.assertEqual(self.reader.catalog().notices, ["served"])
            self.assertEqual(self.reader.metric(BUSY), 1, "the worker waits for the client")
            body = reply.read(sum(map(len, BLOBS.values())) * 2 // 3)
            for pid, peak in zip(processes, before) if not SANITIZED else ():
                self.assertLess(peak_memory(pid) - peak, len(body) * 3 // 4)
            body += reply.read()
            self.check_whole(body)
            self.expect(client.ask("GET", SMALL, over=connection), 200)
            self.assertIn(f" 200 {len(body)} ", self.site.path("log/access.log").read_text())

    def test_queries_yield_to_compiles(self):
        self.restart()
        self.expect(self.reader.ask("GET", SMALL), 200)
        self.expect(self.reader.catalog(), 200)
        query, compile = (os.getpriority(os.PRIO_PROCESS, self.site.workers(lane)[0])
                          for lane in ("queries", "compile"))
        self.assertEqual(query, min(compile + 10, 19))
        for _ in range(4):
            self.begin(self.reader)
        self.assertEqual(self.reader.catalog().notices, ["served"])

    def test_a_client_that_leaves_stops_its_query(self):
        for client in self.restart():
            connection, reply = self.begin(client)
            reply.close()
            connection.close()
            self.wait_until_idle()
            connection = self.ask(client, SLOW)
            wait_for(lambda: self.reader.metric(BUSY) == 1, "the query begins")
            connection.close()
            wait_for(lambda: not self.site.workers("queries"), "its worker is ended")
        self.assertNotIn("Error", self.site.log)

    def test_a_stalled_client_is_cut_off(self):
        for limit in ("server_request_timeout", "query_timeout"):
            replies = [self.begin(client)[1] for client in self.restart(**{limit: 2})]
            self.wait_until_idle()
            for reply in replies:
                self.assertRaises(BROKEN, reply.read)

    def test_a_slow_query_has_a_limit(self):
        reader, _ = self.restart(query_timeout=1)
        answer = reader.ask("GET", SLOW)
        self.assertGreaterEqual(answer.status, 400)
        self.assertRegex(answer.text, "(?i)time|longer")
        self.expect(reader.ask("GET", SMALL), 200)

    def test_a_cut_answer_cannot_pass_for_a_whole_one(self):
        for client in self.restart():
            _, reply = self.begin(client)
            os.kill(self.site.workers("queries")[0], signal.SIGKILL)
            self.assertRaises(BROKEN, reply.read)
            wait_for(lambda: not self.site.workers("queries"), "the worker is reaped")

    def test_without_chunks(self):
        _, plain = self.restart()
        for cut in (False, True):
            with socket.create_connection(("127.0.0.1", plain.port), TIMEOUT) as old, old.makefile("rb") as stream:
                old.sendall(f"GET {LARGE} HTTP/1.0\r\nHost: localhost\r\nConnection: keep-alive\r\n\r\n".encode())
                self.assertIn(b" 200 ", stream.readline())
                self.assertIsNone(http.client.parse_headers(stream)["Content-Length"])
                if cut:
                    os.kill(self.site.workers("queries")[0], signal.SIGKILL)
                    self.assertRaises(ConnectionResetError, stream.read)
                else:
                    self.check_whole(stream.read())

    def test_a_reload_does_not_wait_for_a_stalled_query(self):
        _, reply = self.begin(self.restart()[0])
        self.site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.site.log.count("Listening on") == 2, "the server has restarted")
        self.assertNotIn("Giving up", self.site.log)
        self.assertRaises(BROKEN, reply.read)


@needs("postgresql")
class StreamingFromPostgresql(Streaming):
    @classmethod
    def store_settings(cls):
        postgresql("start")
        cls.addClassCleanup(postgresql, "stop")
        return {"store": new_database()}

    # What the front process does is the same with either database.
    test_a_reload_does_not_wait_for_a_stalled_query = test_a_stalled_client_is_cut_off = None
    test_without_chunks = test_queries_yield_to_compiles = None
