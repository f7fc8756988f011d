"""How the console's pages reach a browser: `bunraku console`, the server, and their tokens."""
# needs: throwaway

import json
import os
import pwd
import re
import signal
import socket
import subprocess
from pathlib import Path

from rig import PROGRAM, TIMEOUT, children, run, scratch_directory, wait_for, write
from rig.servers import private_port, start_console, stop_server
from scripts.server.fixtures import PlainClient, ServerTest, listening_addresses

DATA = "/console/data/nodes"
NODE = "known.example.com"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def descendants(pid):
    return [one for child in children(pid) for one in (child, *descendants(child))]


class Checks(ServerTest):
    def check_gate(self, client, token, host, scheme):
        self.expect(client.ask("GET", DATA, headers=bearer(token)), 200, NODE)
        shell = self.expect(client.ask("GET", "/console/"), 200)
        self.assertIn("default-src", shell.headers["Content-Security-Policy"])
        head = self.expect(client.ask("HEAD", DATA, headers=bearer(token)), 200)
        self.assertEqual(head.body, b"")
        for path in ("/", "/console"):
            self.assertEqual(self.expect(client.ask("GET", path), 302).headers["Location"], "/console/")
        for wrong in ({}, bearer(""), bearer(token[:-1]), bearer(token + "0"), {"Authorization": token},
                      {"Authorization": f"Basic {token}"}, {"Cookie": f"token={token}"}):
            self.assertNotIn(NODE, self.expect(client.ask("GET", f"{DATA}?token={token}", headers=wrong), 401).text)
        for method in ("POST", "PUT", "DELETE"):
            self.expect(client.ask(method, DATA, "{}", bearer(token)), 405)

        tunnel = f"{host}:9"
        for own in ({"Host": tunnel}, {"Host": host.upper()}, {"Host": tunnel, "Origin": f"{scheme}://{tunnel}"}):
            self.expect(client.ask("GET", DATA, headers=bearer(token) | own), 200)
        for foreign in ({"Host": "other.example"}, {"Host": f"{host}.other.example"}, {"Host": f"other.example@{host}"},
                        {"Host": ".example.com"}, {"Host": ":9"}, {"Origin": "null"},
                        {"Origin": f"{scheme}://other.example"}, {"Host": tunnel, "Origin": f"{scheme}://{host}:10"}):
            for path in (DATA, "/console/", "/"):
                self.expect(client.ask("GET", path, headers=bearer(token) | foreign), 403)


class Local(Checks):
    def setUp(self):
        self.home, self.temporary = scratch_directory(), scratch_directory()
        self.settings = [f"--{name}dir={self.home / name}" for name in ("conf", "var", "code")]
        self.errors = scratch_directory() / "errors"

    def fill(self):
        run([PROGRAM, "store", "import", "/dev/stdin", *self.settings], input=json.dumps({"name": NODE, "values": {}}))

    def files(self):
        return {path: path.read_bytes() for path in sorted(self.home.rglob("*")) if path.is_file()}

    def start(self, *flags, **options):
        with self.errors.open("wb") as errors:
            self.process, url = start_console([PROGRAM, "console", *self.settings, *flags], stderr=errors,
                                              env=os.environ | {"TMPDIR": str(self.temporary)}, **options)
        self.addCleanup(stop_server, self.process)
        port, token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/console/#token=([0-9a-f]{64})", url).groups()
        return PlainClient(int(port)), token

    def test_who_gets_data(self):
        self.fill()
        before = self.files()
        client, token = self.start()
        self.assertEqual(listening_addresses(client.port), ["0100007F"])
        self.check_gate(client, token, "localhost", "http")
        for path in ("/pdb/query/v4/nodes", "/metrics", "/status/v1/simple", "/puppet/v3/environments"):
            self.expect(client.ask("GET", path, headers=bearer(token)), 404)
        self.expect(client.ask("GET", "/console/../metrics"), 400)
        self.assertEqual(stop_server(self.process), 0)
        self.assertEqual((self.errors.read_text(), list(self.files())), ("", list(before)))
        self.assertTrue(self.files() == before, "the store has changed")
        self.expect(self.start()[0].ask("GET", DATA, headers=bearer(token)), 401)

    def test_it_needs_no_root_and_leaves_nothing(self):
        nobody = pwd.getpwnam("nobody")
        for directory in (self.home, self.temporary):
            os.chown(directory, nobody.pw_uid, nobody.pw_gid)
        write(self.home / "conf/auth.conf", "a server's file, which is not read", 0o600)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            client, token = self.start(user=nobody.pw_uid, group=nobody.pw_gid, start_new_session=True)
            self.expect(client.ask("GET", DATA, headers=bearer(token)), 200)
            processes = descendants(self.process.pid)
            self.assertEqual(len(processes), 2)
            os.killpg(self.process.pid, number)
            self.assertEqual(self.process.wait(TIMEOUT), 0)
            self.assertEqual([pid for pid in processes if Path(f"/proc/{pid}").exists()], [])
            self.assertEqual([path.name for path in (*self.home.iterdir(), *self.temporary.iterdir())], ["conf"])

    def test_a_stuck_page_stalls_no_other_and_ends(self):
        client, token = self.start("--compile_timeout", "2")
        self.expect(client.ask("GET", DATA, headers=bearer(token)), 200)
        _, worker = descendants(self.process.pid)
        os.kill(worker, signal.SIGSTOP)
        stuck = client.connect()
        stuck.request("GET", DATA, headers=bearer(token))
        self.expect(client.ask("GET", DATA, headers=bearer(token)), 200)
        wait_for(lambda: not Path(f"/proc/{worker}").exists(), "the stuck worker is killed")
        # It had not taken the request, so another worker does.
        self.assertEqual(stuck.getresponse().status, 200)
        stuck.close()

    def test_connections_are_let_go(self):
        client, _ = self.start("--server_request_timeout", "1")
        descriptors = Path(f"/proc/{self.process.pid}/fd")
        before = len(list(descriptors.iterdir()))
        for start in (b"", b"GET /con", b"nonsense\r\n\r\n", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"):
            for _ in range(10):
                with socket.create_connection(("127.0.0.1", client.port)) as leaver:
                    leaver.sendall(start)
        with socket.create_connection(("127.0.0.1", client.port), TIMEOUT) as silent:
            self.assertEqual(silent.recv(1), b"")
        wait_for(lambda: len(list(descriptors.iterdir())) == before, "every connection is closed")

    def test_the_port(self):
        port = private_port()
        self.assertEqual(self.start("--port", port, "--bindaddress", "0.0.0.0")[0].port, port)
        self.assertEqual(listening_addresses(port), ["0100007F"])
        for given, words in ((port, "cannot listen on"), (65536, "not a port's number")):
            done = run([PROGRAM, "console", "--port", given, *self.settings], 1)
            self.assertEqual(done.stdout, "")
            self.assertIn(words, done.stderr)


class OnTheServer(Checks):
    def token(self, *words):
        return self.site.run("console", "token", *words).stdout.strip()

    def status(self, token):
        return self.site.stranger().ask("GET", DATA, headers=bearer(token)).status

    def test_it_is_off_by_default(self):
        self.site = self.new_site().start()
        done = self.site.run("console", "token", "issue", "ann")
        self.assertIn("server_console", done.stderr)
        for path in (DATA, "/console/", "/"):
            self.expect(self.site.administrator().ask("GET", path, headers=bearer(done.stdout.strip())), 403)

    def test_who_gets_data(self):
        site = self.site = self.new_site(server_console="true", query_http_port=0).start()
        self.expect(site.enrol(NODE).report(), 200)
        token = self.token("issue", "ann")
        self.check_gate(site.stranger(), token, "puppet.example.com", "https")
        self.expect(site.administrator().ask("GET", DATA), 401)
        self.expect(site.plain().ask("GET", DATA, headers=bearer(token)), 403)
        for path in ("/pdb/query/v4/nodes", "/metrics", "/puppet/v3/environments"):
            self.expect(site.stranger().ask("GET", path, headers=bearer(token)), 403)
        self.assertTrue(site.workers("console"))
        self.assertIn(DATA, site.path("log/access.log").read_text())
        self.assertEqual(subprocess.run(["grep", "-rl", token[:-1], site.root]).returncode, 1, "a file holds the token")

    def test_why_runs_ruby_in_a_confined_worker(self):
        site = self.site = self.new_site(server_console="true")
        template = "uid<%= Thread.new { sleep 0.01; `id -u`.to_i }.value %>x"
        site.code({"manifests/site.pp": f"notify {{ who: message => inline_template('{template}') }}"})
        # This boots Ruby in the fork server, before the console's worker comes from it.
        catalog = site.start().enrol(NODE).catalog()
        [message] = re.findall(r"uid[1-9]\d*x", catalog.text)
        headers = bearer(self.token("issue", "ann"))
        for _ in range(2):
            page = site.stranger().ask("GET", f"/console/data/node/why?name={NODE}&resource=Notify[who]", None, headers)
            self.expect(page, 200, message, "site.pp", "won")

    def test_issuing_and_revoking(self):
        site = self.site = self.new_site(server_console="true").start()
        ann, bob = self.token("issue", "ann", "--ttl", "unlimited"), self.token("issue", "bob")
        brief = self.token("issue", "brief", "--ttl", "1")
        wait_for(lambda: self.status(brief) == 401, "the token expires", 0.2)
        self.assertEqual([(row["name"], bool(row["expires"]), row["expired"])
                          for row in json.loads(self.token("list", "--json"))],
                         [("ann", False, False), ("bob", True, False), ("brief", True, True)])
        self.assertRegex(self.token("list"), r"(?s)NAME.*\nann .* never\nbob .*Z\nbrief .*\(expired\)")

        connection = site.stranger().connect()
        self.addCleanup(connection.close)
        self.expect(site.stranger().ask("GET", DATA, headers=bearer(ann), over=connection), 200)
        self.token("revoke", "ann")
        self.expect(site.stranger().ask("GET", DATA, headers=bearer(ann), over=connection), 401)
        self.assertEqual((self.status(bob), self.status(self.token("issue", "ann")), self.status(ann)), (200, 200, 401))
        for words, complaint in ((["issue", "bob"], "already"), (["issue", "a b"], "a token's name"),
                                 (["issue"], "name one token"), (["issue", "c", "--ttl", "0"], "a second or more"),
                                 (["issue", "c", "--ttl", "soon"], "soon"), (["revoke", "bobb"], "'bob'")):
            self.assertIn(complaint, run(site.command("console", "token", *words), 1).stderr)

        file = site.path("ssl/private/console_tokens.json")
        good = file.read_text()
        for damaged in ("", "[]", good[:-9], good.replace('"version": 1', '"version": 2'),
                        good.replace("expires", "end")):
            file.write_text(damaged)
            self.assertEqual(self.status(bob), 401)
            self.assertIn(file.name, run(site.command("console", "token", "issue", "new"), 1).stderr)
        self.assertIn("No token opens the console", site.log)
        file.write_text(good)
        self.assertEqual(self.status(bob), 200)
        file.unlink()
        self.assertEqual(self.status(bob), 401)

    def test_module_code_can_neither_read_nor_add_a_token(self):
        for settings in ({}, {"user": "nobody"}):
            site = self.site = self.new_site(server_console="true", **settings)
            directory = site.path("ssl/private")
            directory.mkdir(exist_ok=True)
            directory.rmdir()
            run(["chown", "-R", "nobody" if settings else "root", site.path("ssl"), site.path("ca")])
            probe = site.script("probe", f"""cat {directory}/console_tokens.json >/dev/null 2>&1 && echo read
                touch {directory}/console_tokens.json {directory}/new 2>/dev/null && echo wrote
                mv {directory} {directory}.old 2>/dev/null && echo moved
                echo done""")
            site.code({"manifests/site.pp": f"notify {{ generate('{probe}'): }}"})
            node = site.start().enrol(NODE)
            self.assertEqual(node.catalog().notices, ["done\n"])
            # This worker is older than the file.
            self.assertEqual(self.status(self.token("issue", "ann")), 200)
            self.assertEqual(node.catalog().notices, ["done\n"])
