"""The page of `diff --html`, in Chromium. With SCREENSHOT set, it also saves a picture of the page there."""
# needs: chromium

import base64
import fcntl
import json
import os
import shutil
import subprocess
from pathlib import Path

from scripts.preview.fixtures import RepositoryTest

MARKUP = '</pre></script><img src=x onerror="document.title=1"><script>document.title=2</script>&amp;'
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
    "--window-size=1100,1300",
]


class Browser:
    """Speaks the DevTools protocol, which Chromium reads from descriptor 3 and answers on 4."""

    def __init__(self, profile):
        (commands, self.commands), (answers, reply) = os.pipe(), os.pipe()

        def arrange():
            for target, source in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, reply)], 3):
                os.dup2(source, target)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [shutil.which("chromium"), *FLAGS, *sandbox, f"--user-data-dir={profile}"],
            preexec_fn=arrange,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(reply)
        self.answers, self.unread, self.events, self.session = answers, b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            piece = os.read(self.answers, 1 << 16)
            assert piece, "Chromium has ended"
            self.unread += piece
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        os.write(
            self.commands,
            json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode() + b"\0",
        )
        while "id" not in (message := self.receive()):
            self.events.append(message)
        return message["result"]

    def open(self, path):
        self.call("Page.enable")
        self.call("Network.enable")
        self.call("Page.navigate", url=path.as_uri())
        while self.evaluate("location.protocol + document.readyState") != "file:complete":
            self.events.append(self.receive())

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()


class Page(RepositoryTest):
    def open(self, status):
        page = self.scratch / "page.html"
        page.write_text(self.bunraku(status, "diff", "--html"), encoding="utf-8")
        self.browser = Browser(self.scratch / "profile")
        self.addCleanup(self.browser.close)
        self.browser.open(page)
        return page

    def visible(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].filter(e => e.checkVisibility()).map(e => e.innerText)"
        )

    def click(self, selector):
        self.browser.evaluate(f"document.querySelector('{selector}').click()")

    def search(self, words, field="search"):
        self.browser.evaluate(f"document.getElementById('{field}').focus(), document.activeElement.select()")
        self.browser.call("Input.insertText", text=words)
        return self.visible("h3")

    def resources(self):
        return [heading.split()[1] for heading in self.visible("h3")]

    def test_contents_filters_and_folds(self):
        self.nodes("web1", "web10", "web2", "db1")
        self.commit({"manifests/site.pp": "package { 'old': }"})
        self.write({"manifests/site.pp": """
            class base { contain base::id }
            class base::id { notify { 'id': message => "serial${number}" } }
            class db {
              file { '/long': content => "${Integer[1, 40].map |$n| { "line ${n}" }.join("\\n")}\\n" }
              notify { 'wide': message => "${sprintf('%0900d', 0)} END" }
            }
            include base
            if $hostname == db1 { include db }
            """})
        self.open(2)
        self.assertEqual([text.split("\n") for text in self.visible("#contents a")],
                         [["Resources that leave the catalog", "1"], ["Resources", "3"],
                          ["Classes and defined resources", "3"]])
        text = "document.body.innerText"
        self.assertNotRegex(self.browser.evaluate(text), "line 40|END|serial[012]")
        self.click(".lines > details > summary")
        self.click(".long > summary")
        self.assertRegex(self.browser.evaluate(text), "(?s)line 40.*END")

        self.search("web1.example.com", "node")
        self.assertEqual(self.resources(), ["Package[old]", "Notify[id]", "Class[Base]", "Class[Base::Id]"])
        self.assertEqual(self.visible(".variant .lines"), ['message: "serial0"\n'], "that node's own variant")
        self.search("w*1", "node")
        self.assertEqual(len(self.visible(".variant")), 2)
        self.click("form button")
        self.search("base", "class")
        self.assertEqual(self.resources(), ["Notify[id]", "Class[Base]", "Class[Base::Id]"])
        self.click("#classes [value=db]")
        self.assertEqual(self.resources(), ["File[/long]", "Notify[wide]", "Class[Db]"])
        self.click("header a")
        self.browser.evaluate("kind.value = 'removed', kind.dispatchEvent(new Event('input', {bubbles: true}))")
        self.assertEqual((self.resources(), len(self.visible("#contents a"))), (["Package[old]"], 1))

        self.click("form button")
        self.browser.call("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=True)
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 360)

    def test_search_and_escaping(self):
        self.use_example(20)
        self.edit("data/role/web.yaml", "768", "1024")
        self.edit("site-modules/profile/manifests/cache.pp", "Integer $megabytes", "String $megabytes")
        self.edit(
            "site-modules/profile/manifests/db.pp",
            "  $buffers =",
            f"  file {{ '/{MARKUP}': content => '{MARKUP}' }}\n  $buffers =",
        )
        page = self.open(1)
        if "SCREENSHOT" in os.environ:
            Path(os.environ["SCREENSHOT"]).write_bytes(
                base64.b64decode(self.browser.call("Page.captureScreenshot")["data"])
            )

        self.assertTrue(self.browser.evaluate("document.title").startswith("From HEAD"))
        self.assertEqual(self.browser.evaluate("[document.images.length, document.scripts.length]"), [0, 1])
        self.assertEqual(self.browser.evaluate("document.body.innerText").count(MARKUP), 2)
        requests = [
            e["params"]["request"]["url"] for e in self.browser.events if e["method"] == "Network.requestWillBeSent"
        ]
        self.assertEqual(requests, [page.as_uri()])

        self.assertEqual(len(self.search(" ")), 5)
        [found] = self.search("WORKER_connections 1024")
        self.assertEqual(self.visible("mark"), ["768", "1024"])
        self.assertIn("File[/etc/nginx/nginx.conf]", found)
        self.assertEqual(self.browser.evaluate("document.querySelector('output').innerText"), "1 of 5 shown")
        self.assertEqual(len(self.search("web0015")), 3, "a node that is only in the folded list")
        self.assertEqual(len(self.search("<img")), 1)
        self.assertEqual(self.search("nothing-has-this"), [])
