"""A site in a scratch directory, its server on loopback, and clients that speak to it as agents do."""

import gzip
import http.client
import json
import re
import shutil
import ssl
import subprocess
import time
import unittest
import urllib.parse
import uuid
from dataclasses import dataclass
from pathlib import Path

from rig import PROGRAM, TIMEOUT, children, require_throwaway, run, scratch_directory, write
from rig.servers import start_server, stop_server

require_throwaway()

RICH = "application/vnd.puppet.rich+json"
ROLE_OID = "1.3.6.1.4.1.34380.1.1.13"


def process_name(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return ""


def report_of(node, **fields):
    return {"host": node, "time": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime()), "report_format": 12,
            "configuration_version": 1, "transaction_uuid": str(uuid.uuid4()), "puppet_version": "7.23.0",
            "status": "unchanged", "environment": "production", "noop": False, "noop_pending": False,
            "corrective_change": False, "logs": [], "metrics": {}, "resource_statuses": {}, **fields}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def data(self):
        return json.loads(self.body)

    @property
    def notices(self):
        """The titles of a catalog's notify resources."""
        assert self.status == 200, f"{self.status} {self.body[:2000]}"
        return [item["title"] for item in self.data["resources"] if item["type"] == "Notify"]


class Client:
    """Each request has a connection of its own, unless it is given one."""

    def __init__(self, site, name=None, certificate=None, key=None):
        self.site, self.name, self.certificate, self.key = site, name, certificate, key
        self.context = ssl.create_default_context(cafile=site.path("ssl/certs/ca.pem"))
        if certificate:
            self.context.load_cert_chain(certificate, key)

    def at(self, site):
        return Client(site, self.name, self.certificate, self.key)

    def connect(self):
        connection = http.client.HTTPSConnection("localhost", self.site.port, context=self.context, timeout=TIMEOUT)
        connection.connect()
        return connection

    def ask(self, method, target, body=None, headers=None, over=None):
        if isinstance(body, dict):
            body = json.dumps(body)
        headers = {"Accept": "application/json", "Content-Type": "application/json", **(headers or {})}
        connection = over or self.connect()
        try:
            connection.request(method, target, body, {name: value for name, value in headers.items() if value})
            reply = connection.getresponse()
            body = reply.read()
            packed = reply.getheader("Content-Encoding") == "gzip"
            return Answer(reply.status, reply.headers, gzip.decompress(body) if packed else body)
        finally:
            if not over:
                connection.close()

    def get(self, route, environment="production", **fields):
        query = urllib.parse.urlencode({"environment": environment, **fields}, doseq=True)
        return self.ask("GET", f"/puppet/v3/{route}?{query}")

    def catalog(self, environment="production", facts=None, node=None, accept=RICH, over=None, **fields):
        node = node or self.name
        document = json.dumps({"name": node, "values": facts or {}})
        form = {"environment": environment, "facts_format": "application/json", "facts": urllib.parse.quote(document)}
        headers = {"Accept": accept, "Accept-Encoding": "gzip", "Content-Type": "application/x-www-form-urlencoded"}
        return self.ask("POST", f"/puppet/v3/catalog/{node}?environment={environment}",
                        urllib.parse.urlencode({**form, **fields}), headers, over)

    def report(self, **fields):
        return self.ask("PUT", f"/puppet/v3/report/{self.name}?environment=production", report_of(self.name, **fields))

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.ask("GET", "/metrics").text, re.M)
        return float(found[1]) if found else 0


class PlainClient(Client):
    """For the console's own listener, and the server's plain one."""

    def __init__(self, port):
        self.port = port

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.connect()
        return connection


def listening_addresses(port):
    """In the kernel's notation, where 0100007F is 127.0.0.1."""
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    return [row[1].split(":")[0] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]


class Site:
    def __init__(self, **settings):
        self.root = scratch_directory()
        self.process = None
        self.port = 0
        self.settings = {
            "codedir": self.path("code"), "vardir": self.path("var"), "ssldir": self.path("ssl"),
            "logdir": self.path("log"), "cadir": self.path("ca"), "basemodulepath": self.path("code/modules"),
            "vendormoduledir": f"{self.path('vendor')}:{self.path('later_vendor')}",
            "certname": "puppet.example.com", "dns_alt_names": "localhost",
            "keylength": 2048, "autosign": "true", "bindaddress": "127.0.0.1", "serverport": 0}
        self.configure(**settings)

    def path(self, name):
        return self.root / name

    def configure(self, **settings):
        self.settings.update(settings)
        self.write("conf/puppet.conf", "".join(f"{name} = {value}\n" for name, value in self.settings.items()))

    def write(self, name, text, mode=0o644):
        return write(self.path(name), text, mode)

    def code(self, files, environment="production"):
        for name, text in files.items():
            self.write(f"code/environments/{environment}/{name}", text)
        return self.path(f"code/environments/{environment}")

    def script(self, name, body):
        return self.write(name, f"#!/bin/sh\n{body}\n", 0o755)

    def command(self, *words):
        return [PROGRAM, *map(str, words), "--confdir", str(self.path("conf"))]

    def run(self, *words, check=True):
        return run(self.command(*words), 0 if check else None)

    @property
    def log(self):
        return self.path("server.log").read_text(errors="replace")

    def start(self):
        self.process, self.port = start_server(self.command("server"), self.path("server.log"))
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            assert stop_server(self.process) == 0, self.log

    def close(self):
        alive = self.process is None or self.process.poll() in (None, 0)
        log = self.log if self.process else ""
        self.stop()
        shutil.rmtree(self.root)
        assert alive, f"the server died:\n{log[-3000:]}"

    def workers(self, lane="compile"):
        return [worker for forker in children(self.process.pid) for worker in children(forker)
                if process_name(worker) == f"bunraku-{lane}"[:15]]

    def plain(self):
        return PlainClient(int(re.findall(r"Answering queries at http://127.0.0.1:(\d+)", self.log)[-1]))

    def stranger(self):
        return Client(self)

    def administrator(self):
        name = self.settings["certname"]
        return Client(self, name, self.path(f"ssl/certs/{name}.pem"), self.path(f"ssl/private_keys/{name}.pem"))

    def signing_request(self, name, *extensions):
        self.path("nodes").mkdir(exist_ok=True)
        return subprocess.run(
            ["openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
             "-keyout", self.path(f"nodes/{name}.key"), "-subj", f"/CN={name}", "-config", "/dev/null",
             *(word for extension in extensions for word in ("-addext", extension))],
            check=True, capture_output=True).stdout

    def submit(self, name, *extensions):
        return self.stranger().ask("PUT", f"/puppet-ca/v1/certificate_request/{name}",
                                   self.signing_request(name, *extensions), {"Content-Type": "text/plain"})

    def collect(self, name):
        answer = self.stranger().ask("GET", f"/puppet-ca/v1/certificate/{name}")
        assert answer.status == 200, answer.text
        return Client(self, name, self.write(f"nodes/{name}.pem", answer.body), self.path(f"nodes/{name}.key"))

    def enrol(self, name, *extensions):
        answer = self.submit(name, *extensions)
        assert answer.status == 200, answer.text
        return self.collect(name)


class ServerTest(unittest.TestCase):
    """Sites start from a copy of one CA, since making keys is slow."""

    maxDiff = None
    template = None

    @classmethod
    def unstarted_site(cls, **settings):
        if ServerTest.template is None:
            ServerTest.template = Site().start()
            ServerTest.template.stop()
        site = Site(**settings)
        for directory in ("ca", "ssl"):
            shutil.copytree(ServerTest.template.path(directory), site.path(directory), symlinks=True)
        return site

    def new_site(self, **settings):
        site = self.unstarted_site(**settings)
        self.addCleanup(site.close)
        return site

    def expect(self, answer, status, *words):
        self.assertEqual(answer.status, status, answer.body[:2000])
        for word in words:
            self.assertIn(word, answer.text)
        return answer


def make_repository(site, files):
    """A control repository with the branch `production`, from which `deploy` takes the site's environments."""
    site.write("conf/r10k.yaml", json.dumps({"cachedir": str(site.path("r10k")), "sources": {
        "main": {"remote": str(site.path("control")), "basedir": str(site.path("code/environments"))}}}))
    subprocess.run(["git", "init", "-q", "-b", "production", site.path("control")], check=True)
    deploy(site, files)


def deploy(site, files):
    for name, text in files.items():
        site.write(f"control/{name}", text)
    git = ["git", "-C", site.path("control"), "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "commit", "-q", "-m", "Change"], check=True)
    subprocess.run([PROGRAM, "r10k", "deploy", "environment", "--modules", "--config", site.path("conf/r10k.yaml")],
                   check=True, stdout=subprocess.DEVNULL)
