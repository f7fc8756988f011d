"""Which requests go through a proxy. With PEER=puppet, the same table is put to Puppet."""

import base64
import os
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from agent_site import HOST, PROGRAM, Machine, run


class Answering(BaseHTTPRequestHandler):
    """As a web server and as a proxy, it answers with its own name and any password that it was given."""

    def do_GET(self):
        given = (self.headers["Proxy-Authorization"] or "").removeprefix("Basic ")
        body = f"{self.server.name} {base64.b64decode(given).decode()}".strip().encode()
        moved = self.path == "/moved"
        self.send_response(302 if moved else 200)
        if moved:
            self.send_header("Location", f"http://{HOST}:{self.server.server_port}/f")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        self.send_error(403)

    def log_message(self, *_):
        pass


class Proxies(unittest.TestCase):
    def listen(self, name, address="127.0.0.1"):
        server = ThreadingHTTPServer((address, 0), Answering)
        server.name, server.tunnels = name, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def setUp(self):
        self.web = self.listen("direct", "127.0.1.1").server_port
        self.proxy = self.listen("variable")
        self.variable = f"http://127.0.0.1:{self.proxy.server_port}"
        self.configured = {"http_proxy_host": "127.0.0.1", "http_proxy_port": self.listen("setting").server_port}

    def fetch(self, url, variables, settings, status=2):
        machine = Machine(HOST, **settings)
        code = f"file {{ '{machine.root}/f': source => '{url}' }}"
        command = machine.command("apply", "--detailed-exitcodes", "-e", code, program=os.environ.get("PEER", PROGRAM))
        run(command, status, env={"PATH": os.environ["PATH"], "HOME": "/root", **variables})
        return Path(machine.root, "f").read_text() if status == 2 else None

    def test_variables_and_settings(self):
        by_variable = {"http_proxy": self.variable}
        for variables, settings, expected in [
            ({"HTTP_PROXY": self.variable}, {}, "variable"),
            ({"https_proxy": self.variable, "all_proxy": self.variable}, {}, "direct"),
            (by_variable, self.configured, "variable"),
            ({"http_proxy": ""}, self.configured, "setting"),
            ({"http_proxy": self.variable.replace("//", "//ann:pw@")}, {}, "variable ann:pw"),
            (by_variable, {"http_proxy_user": "bob", "http_proxy_password": "other"}, "variable bob:other"),
            ({}, {**self.configured, "no_proxy": f"other, {HOST}:{self.web}"}, "direct"),
            ({}, {**self.configured, "no_proxy": f"{HOST}:{self.proxy.server_port}"}, "setting"),
            ({**by_variable, "NO_PROXY": "foo.*.com"}, {}, "direct"),
            ({**by_variable, "no_proxy": ".example.com"}, {}, "direct"),
            ({**by_variable, "no_proxy": "foo.example"}, {"no_proxy": HOST}, "variable"),
        ]:
            with self.subTest(variables=variables, settings=settings):
                self.assertEqual(self.fetch(f"http://{HOST}:{self.web}/f", variables, settings), expected)

    def test_each_step_of_a_redirect_is_judged_by_itself(self):
        variables = {"http_proxy": self.variable, "no_proxy": "127.0.1.1"}
        self.assertEqual(self.fetch(f"http://127.0.1.1:{self.web}/moved", variables, {}), "variable")

    def test_http_proxy_serves_for_https_too(self):
        self.fetch(f"https://{HOST}:{self.web}/f", {"http_proxy": self.variable}, {}, status=4)
        self.assertEqual(set(self.proxy.tunnels), {f"{HOST}:{self.web}"})


if __name__ == "__main__":
    unittest.main()
