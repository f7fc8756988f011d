"""Debian's puppetserver still gives the answers that scripts/server/tools expects of us.

To record them anew:

    tests/throwaway env PYTHONPATH=tests python3 -m full.test_puppetserver_routes >/tmp/answers.json
    mv /tmp/answers.json tests/data/puppetserver/
"""
# needs: throwaway puppetserver

import http.client
import json
import shutil
import ssl
import unittest
from pathlib import Path
from typing import Any

from full import test_puppetserver as real
from rig import output_of, put, wait_for
from scripts.agent.fixtures import HOST
from scripts.server import tool_requests

SSL = Path("/var/lib/puppet/ssl")
OPEN_TO_ALL = """authorization: { version: 1, rules: [
  { name: all, sort-order: 1, match-request: { path: "/", type: path }, allow-unauthenticated: true }
] }
"""


def prepare() -> None:
    real.prepare()
    shutil.rmtree(real.PRODUCTION.parent)
    shutil.copytree(tool_requests.ENVIRONMENTS, real.PRODUCTION.parent)
    classifier = put(Path("/usr/local/bin/classifier"), tool_requests.CLASSIFIER, 0o755)
    with open("/etc/puppet/puppet.conf", "a") as settings:
        settings.write(f"node_terminus = exec\nexternal_nodes = {classifier}\nbasemodulepath = /absent\n"
                       "vendormoduledir = /absent\n")
    put(real.CONFIG / "conf.d/auth.conf", OPEN_TO_ALL)
    put(real.CONFIG / "conf.d/cache.conf", "jruby-puppet: { environment-class-cache-enabled: true }\n")
    output_of(["sed", "-i", "/versioned-code/d", real.CONFIG / "conf.d/test.conf"])
    output_of(["puppetserver", "ca", "setup"])


def ask(method: str, target: str, body: str | None) -> tuple[int, bytes]:
    context = ssl.create_default_context(cafile=SSL / "certs/ca.pem")
    connection = http.client.HTTPSConnection(HOST, real.PORT, context=context)
    connection.request(method, target, body, {"Accept": "application/json", "Content-Type": "application/json"})
    reply = connection.getresponse()
    return reply.status, reply.read()


def live_answers() -> dict[str, Any]:
    prepare()
    server = real.start_puppetserver()
    try:
        wait_for(lambda: real.is_running() or server.poll() is not None, "the server is ready", interval=1)
        return tool_requests.answers(ask, real.PRODUCTION.parent)
    finally:
        server.terminate()
        server.wait()


class Recorded(unittest.TestCase):
    maxDiff = None

    def test_the_answers_are_those_of_puppetserver(self) -> None:
        self.assertEqual(live_answers(), json.loads(tool_requests.RECORDED.read_text()))


if __name__ == "__main__":
    print(json.dumps(live_answers(), indent=1, sort_keys=True, ensure_ascii=False))
