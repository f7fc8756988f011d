"""Which requests go through a proxy. With PEER=puppet, the same table is put to Puppet."""
# needs: throwaway

import base64
import os
import unittest
from pathlib import Path

from rig import PROGRAM, bare_environment, output_of
from rig.servers import Handler, stand_in
from scripts.agent.fixtures import HOST, Machine


class Answering(Handler):
    """As a web server and as a proxy, it answers with its own name and any password that it was given."""

    def do_GET(self):
        given = (self.headers["Proxy-Authorization"] or "").removeprefix("Basic ")
        body = f"{self.server.name} {base64.b64decode(given).decode()}".strip().encode()
        if self.path == "/moved":
            self.reply(302, body, {"Location": f"http://{HOST}:{self.server.server_port}/f"})
        else:
            self.reply(200, body)

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        self.send_error(403)


class Proxies(unittest.TestCase):
    def listen(self, name, address="127.0.0.1"):
        return stand_in(self, Answering, address=address, name=name, tunnels=[])

    def setUp(self):
        self.web = self.listen("direct", "127.0.1.1").server_port
        self.proxy = self.listen("variable")
        self.variable = f"http://127.0.0.1:{self.proxy.server_port}"
        self.configured = {"http_proxy_host": "127.0.0.1", "http_proxy_port": self.listen("setting").server_port}

    def fetch(self, url, variables, settings, status=2):
        machine = Machine(HOST, **settings)
        code = f"file {{ '{machine.root}/f': source => '{url}' }}"
        command = machine.command("apply", "--detailed-exitcodes", "-e", code, program=os.environ.get("PEER", PROGRAM))
        output_of(command, status, env=bare_environment(HOME="/root", **variables))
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
