"""A small fleet in a store, with hostile text wherever a node can put it, and the console on it."""

import html
import json
import os
import re
import time
import unittest
import urllib.error
import urllib.request
from datetime import datetime, timezone
from urllib.parse import urlencode

from rig import PROGRAM, TIMEOUT, run, scratch_directory, write
from rig.servers import start_console, stop_server

MARKUP = '</textarea></title></svg>"\'><img src=x onerror="document.title=1"><script>document.title=2</script>&amp;{}'
STEERING = "left\u202eright\x1b[2J\x07"
HOSTILE = f"=cmd|../{MARKUP}\u202e#?&%41"
WEB, DB = "web1.example.com", "db1.example.com"
FILLERS = [f"app{number:03}.example.com" for number in range(120)]
HOUR = 3600

SECRETS = {
    "user": "hunter2-hash",
    "file": "tOp-s3cret-line",
    "named": "by-its-name",
    "nested": "deep-down-9",
    "export": "from-eyaml-77",
    "title": "titled-secret",
    "unwrapped": "was-sensitive",
    "event": "old-db-hash",
    "diff": "rotated-away",
}

MANIFEST = """
class base (String $motd = 'welcome') {
  file { '/etc/motd': content => "${motd}\\n", mode => '0644' }
}
class vault (String $pin = '%(file)s', String $admin_password = '%(named)s',
             Hash $options = { 'api_token' => '%(nested)s', 'port' => 8200 }) {
  user { 'ann': password => '%(user)s', shell => '/bin/sh' }
  file { '/etc/vault.key': content => "key=${pin}\\n", show_diff => false }
  file { '/etc/vault.conf': content => "word=${Sensitive('%(unwrapped)s').unwrap}\\n" }
  exec { 'login %(user)s': command => "/bin/login --with ${admin_password}" }
}
include base
if $facts['role'] == 'db' { include vault }
notify { $facts['note']: message => $facts['note'] }
""" % SECRETS


def event(reference, status="success", message="changed", name="ensure", **more):
    kind, title = reference[:-1].split("[", 1)
    return {
        "resource_type": kind,
        "title": title,
        "file": "/code/environments/production/manifests/site.pp",
        "line": 7,
        "containment_path": ["Stage[main]", "Base", reference],
        "events": [
            {
                "status": status,
                "property": name,
                "message": message,
                "previous_value": "a",
                "desired_value": "b",
                **more,
            }
        ],
    }


def report(node, when, status="unchanged", events=(), logs=(), **more):
    times = [
        ["total", "Total", 4.5],
        ["config_retrieval", "", 1.25],
        ["catalog_application", "", 3.0],
        ["exec", "Exec", 2.5],
        ["file", "File", 0.04],
        [MARKUP, "", 0.01],
    ]
    return {
        "host": node,
        "time": datetime.fromtimestamp(when, timezone.utc).isoformat(),
        "status": status,
        "environment": "production",
        "report_format": 12,
        "configuration_version": str(int(when)),
        "resource_statuses": {str(number): status for number, status in enumerate(events)},
        "logs": [{"level": level, "source": source, "message": message} for level, source, message in logs],
        "metrics": {"time": {"name": "time", "values": times}},
        **more,
    }


def facts(node, role, family, cores, note="plain"):
    values = {
        "role": role,
        "note": note,
        "processors": {"count": cores},
        "owners": ["ann", role],
        "os": {"name": family, "family": family, "release": {"major": "12", "full": "12.5"}},
    }
    return {"name": node, "environment": "production", "values": values}


def text_of(source):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", source.replace("<wbr>", ""))).split())


class Site:
    """Directories of its own, and `bunraku console` on them."""

    def __init__(self):
        self.home = scratch_directory()
        self.settings = [
            "--confdir",
            self.home / "conf",
            "--vardir",
            self.home / "var",
            "--codedir",
            self.home / "code",
        ]
        self.code = self.home / "code/environments/production"
        self.now = time.time()

    def bunraku(self, *words, **options):
        return run([PROGRAM, *words, *self.settings], **options).stdout

    def load(self, documents, age=0):
        path = write(self.home / "documents", "".join(json.dumps(document) + "\n" for document in documents))
        os.utime(path, (self.now - age, self.now - age))
        self.bunraku("store", "import", path)

    def load_runs(self, age, runs):
        self.load([report(node, self.now - age, **fields) for node, fields in runs.items()], age)

    def start(self, *flags):
        self.process, self.url = start_console([PROGRAM, "console", *self.settings, *flags])
        self.root, self.token = self.url.split("#token=")

    def stop(self):
        stop_server(self.process)

    def fetch(self, path, token=True):
        """The status, the headers and the body."""
        request = urllib.request.Request(
            self.root + path, headers={"Authorization": f"Bearer {self.token}"} if token else {}
        )
        try:
            reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.headers, reply.read().decode()

    def fill(self):
        write(self.code / "manifests/site.pp", MANIFEST)
        write(self.code / "hiera.yaml", "version: 5\nhierarchy: [{name: Common, path: common.yaml}]\n")
        write(self.code / "data/common.yaml", "base::motd: from-hiera\n")
        hostile = facts(HOSTILE, MARKUP, "=1+1", 1, MARKUP + STEERING)
        hostile["values"][MARKUP.replace("'", "")] = {"a.b": STEERING, "glob": "x*"}
        self.load(
            [
                facts(WEB, "web", "Debian", 16),
                facts(DB, "db", "RedHat", 4),
                hostile,
                *(facts(node, "app", "Debian", 2) for node in FILLERS),
            ]
        )
        self.load([self.catalog_of(WEB, WEB), self.catalog_of(DB, DB), self.catalog_of(WEB, HOSTILE)])
        self.load_runs(30 * HOUR, {FILLERS[0]: {}})
        for age in range(6, 1, -1):
            self.load_runs(age * 600, {WEB: {}, DB: {}})
        self.load_runs(600, {WEB: {"status": "changed", "events": [event("File[/etc/motd]")]}})
        self.load_runs(60, self.latest_runs())

    def catalog_of(self, like, node):
        catalog = json.loads(self.bunraku("compile", like, "--log_level", "err")) | {"name": node}
        if node == DB:
            catalog["resources"].append(
                {
                    "type": "Host",
                    "title": SECRETS["title"],
                    "exported": True,
                    "tags": ["decrypted:comment", "decrypted:title"],
                    "parameters": {"comment": SECRETS["export"], "ip": "10.0.0.9"},
                }
            )
        if node == HOSTILE:
            catalog["environment"] = MARKUP
            catalog["resources"] += [
                {
                    "type": "Exec",
                    "title": MARKUP + STEERING,
                    "file": MARKUP,
                    "line": 1,
                    "parameters": {"command": MARKUP},
                },
                {"type": "Class", "title": "Odd<b>"},
            ]
        return catalog

    def latest_runs(self):
        def broken(node):
            return {
                "status": "failed",
                "events": [event("Service[nginx]", "failure", f"nginx did not start on {node}")],
            }

        login = f"/bin/login --with {SECRETS['named']} returned 1"
        rehash = f"changed {SECRETS['event']} to another"
        return {
            **{node: {} for node in FILLERS[1:]},
            **{node: broken(node) for node in [WEB, *FILLERS[1:8]]},
            FILLERS[8]: {
                "cached_catalog_status": "on_failure",
                "logs": [
                    (
                        "err",
                        "Puppet",
                        "Could not retrieve catalog from remote server: Error 500 on SERVER: "
                        "Server Error: Unknown variable: 'port' (file: /code/cache.pp, line: 4, column: 2)",
                    )
                ],
            },
            FILLERS[9]: {
                "status": "changed",
                "corrective_change": True,
                "events": [event("File[/etc/hosts]", corrective_change=True)],
            },
            FILLERS[10]: {"status": "changed", "events": [event("File[/etc/hosts]")]},
            FILLERS[11]: {"noop": True, "noop_pending": True, "events": [event("File[/etc/hosts]", "noop")]},
            DB: {
                "status": "failed",
                "events": [
                    event(f"Exec[login {SECRETS['user']}]", "failure", login, "returns"),
                    event("Mysql_user[shop]", "failure", rehash, "password_hash", previous_value=SECRETS["event"]),
                ],
                "logs": [
                    ("err", f"/Stage[main]/Vault/Exec[login {SECRETS['user']}]/returns", login),
                    ("err", "/Stage[main]/Vault/Mysql_user[shop]/password_hash", rehash),
                    ("notice", "/Stage[main]/Vault/File[/etc/vault.conf]/content", f"\n1c1\n< word={SECRETS['diff']}"),
                    ("notice", "Augeas[db](provider=augeas)", f"\n--- a\n+++ b\n@@ -1 +1 @@\n-{SECRETS['diff']}"),
                    ("notice", "Puppet", "Applied catalog"),
                ],
            },
            HOSTILE: {
                "status": "failed",
                "environment": MARKUP,
                "configuration_version": MARKUP,
                "events": [event(f"Exec[{MARKUP}{STEERING}]", "failure", MARKUP + STEERING, MARKUP)],
                "logs": [("err", MARKUP, MARKUP + STEERING), (MARKUP, "Puppet", "long\n" * 100)],
            },
        }

    def write_inventory(self):
        for name, text in {
            "classes/role/web.yml": "classes: [common, 'os.${facts:os:family}']\napplications: [nginx]\n",
            "classes/common.yml": "applications: [base]\nparameters: {word: inventory-secret}\n",
            "classes/<i>.yml": "classes: [loop]\n",
            "classes/loop.yml": "classes: [loop]\n",
            "classes/broken.yml": "classes: {",
            "nodes/new.example.com.yml": "classes: [common]\n",
        }.items():
            write(self.home / "inventory" / name, text)
        return self.home / "inventory"

    def write_journal(self, name, stages, records):
        header = {"is": "rollout", "version": 1, "stages": list(stages.values()), "stage_names": list(stages)}
        lines = [
            json.dumps(line | {"time": datetime.now(timezone.utc).isoformat()}) + "\n" for line in [header, *records]
        ]
        return write(self.home / "var/state/rollouts" / name, "".join(lines))


class ConsoleTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def start(cls, site, *flags):
        cls.site = site
        site.start(*flags)
        cls.addClassCleanup(site.stop)

    def source(self, path, status=200, /, **fields):
        got, _, body = self.site.fetch(f"data/{path}?{urlencode(fields, doseq=True)}")
        self.assertEqual(got, status, text_of(body))
        return body

    def text(self, path, status=200, /, **fields):
        return text_of(self.source(path, status, **fields))

    def rows(self, path, /, **fields):
        """The text of each cell in the bodies of the page's tables."""
        rows = re.findall(r"<tr data-key.*?</tr>", self.source(path, **fields), re.DOTALL)
        return [[text_of(cell) for cell in re.findall(r"<td.*?</td>", row, re.DOTALL)] for row in rows]

    def names(self, **fields):
        return [row[0] for row in self.rows("nodes", **fields)]

    def links(self, source):
        """Paths from the console's root."""
        return [html.unescape(path) for path in re.findall(r'(?:href|data-download)="/console/([^"]*)"', source)]

    def follow(self, source, words):
        """The page that the first link with this text leads to."""
        link = next(one for one in re.findall(r"<a .*?</a>", source, re.DOTALL) if words in text_of(one))
        status, _, body = self.site.fetch("data/" + self.links(link)[0])
        self.assertEqual(status, 200, text_of(body))
        return body

    def latest_report(self, node):
        query = f"nodes[latest_report_hash] {{ certname = {json.dumps(node)} }}"
        return json.loads(self.site.bunraku("query", query, "--json"))[0]["latest_report_hash"]
