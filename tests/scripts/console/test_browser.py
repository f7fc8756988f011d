"""The console in Chromium: every page, and what its script does."""

# needs: chromium

import json
from urllib.parse import urlencode

from rig import scratch_directory, wait_for
from rig.browser import Browser
from scripts.console.fixtures import DB, FILLERS, HOSTILE, MARKUP, WEB, ConsoleTest, Site

SETTLED = "view.getAttribute('aria-busy') == 'false'"


class Console(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        site = Site()
        site.fill()
        site.write_journal(
            "<b>.yaml-0.journal",
            {MARKUP: [HOSTILE, WEB]},
            [{"is": "node", "stage": 1, "node": HOSTILE, "status": "failed"}],
        )
        cls.start(site, "--inventory", site.write_inventory())
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.resize(1200, 700)

    def tearDown(self):
        self.assertEqual(
            [problem for problem in self.browser.problems() if "responded with a status of 4" not in problem], []
        )

    def open(self, path, /, **fields):
        self.browser.open("about:blank")
        self.browser.open(f"{self.site.root}{path}{'?' if fields else ''}{urlencode(fields)}#token={self.site.token}")
        self.browser.wait(SETTLED)

    def visit(self, path, /, **fields):
        """Goes there as a link does, which is quicker than `open`."""
        address = json.dumps(f"/console/{path}?{urlencode(fields)}")
        self.browser.evaluate(
            f"{{ const a = document.body.appendChild(document.createElement('a')); a.href = {address};"
            "a.click(); a.remove() }"
        )
        self.browser.wait(SETTLED)

    def click(self, selector):
        self.browser.click(selector)
        self.browser.wait(SETTLED)

    def press(self, *keys, modifiers=0):
        for key in keys:
            code = {"Enter": 13, "Escape": 27}.get(key, 0)
            text = {"Enter": "\r", "Escape": ""}.get(key, key)
            self.browser.call(
                "Input.dispatchKeyEvent",
                type="keyDown",
                key=key,
                text=text,
                windowsVirtualKeyCode=code,
                modifiers=modifiers,
            )
            self.browser.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.browser.wait(SETTLED)

    def address(self):
        return self.browser.evaluate("location.href").removeprefix(self.site.root)

    def test_every_page_keeps_hostile_text_as_text(self):
        cause = next(path for path in self.links(self.source("failures", q="=cmd")) if path.startswith("cause"))
        hostile = [
            ("", {}),
            ("failures", {}),
            ("cause", {"id": cause.rsplit("=", 1)[1]}),
            ("nodes", {"columns": "note"}),
            ("nodes", {"q": MARKUP}),
            *((page, {"name": HOSTILE}) for page in ("node", "node/facts", "node/classes", "node/resources")),
            ("node/why", {"name": HOSTILE, "resource": "Class[Base]"}),
            ("report", {"hash": self.latest_report(HOSTILE)}),
            ("facts", {}),
            ("fact", {"path": "note"}),
            ("rollout", {"journal": "<b>.yaml-0.journal"}),
            ("query", {"query": "inventory { facts.role ~ 'img' }"}),
            ("query", {"query": MARKUP}),
            ("node", {"name": MARKUP}),
        ]
        plain = [
            ("node/why", {"name": DB, "resource": "Class[Vault]"}),
            ("classes", {}),
            ("classes/tree", {}),
            ("rollouts", {}),
            ("query", {}),
            ("nowhere", {}),
        ]
        self.open("")
        for page, fields in hostile + plain:
            with self.subTest(page=page, fields=fields):
                self.browser.resize(1200, 700)
                self.visit(page, **fields)
                text = self.browser.evaluate("view.textContent + view.querySelector('#search')?.value")
                self.assertEqual("<img src=x onerror=" in text, (page, fields) in hostile)
                self.assertNotRegex(text, "[\u202e\x1b]")
                self.assertEqual(
                    self.browser.evaluate("view.querySelectorAll('img, script, [style], [onerror]').length"), 0
                )
                self.assertEqual(len(self.browser.visible("h1")), 1)
                self.assertTrue(self.browser.evaluate("document.title").endswith(" · bunraku"))
                self.browser.resize(360, 700)
                self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 360)
        self.assertEqual([url for url in self.browser.requests() if not url.startswith(self.site.root)], [])

    def test_the_token(self):
        self.open("nodes", q="web")
        self.assertEqual(self.address(), "nodes?q=web")
        self.browser.open(self.site.root + "facts")
        self.browser.wait("document.title == 'Facts · bunraku'")
        self.assertEqual(self.browser.evaluate("document.cookie"), "")
        self.assertEqual([url for url in self.browser.requests() if self.site.token in url], [])

        self.click("#forget")
        self.assertEqual(
            (self.browser.visible("h1"), self.browser.evaluate("localStorage.length")),
            (["This console needs a token"], 0),
        )
        self.browser.type("#token", "wrøng")
        self.press("Enter")
        self.assertEqual(len(self.browser.visible("#refusal")), 1)
        self.browser.open(f"{self.site.root}facts#token={self.site.token}")
        self.browser.wait("document.title == 'Facts · bunraku'")
        self.assertEqual(self.address(), "facts")
        self.click("#forget")
        self.browser.type("#token", self.site.url)
        self.press("Enter")
        self.assertEqual(self.browser.visible("h1"), ["Facts"])

    def test_links_forms_and_the_back_button(self):
        self.open("nodes")
        self.browser.evaluate("scrollTo(0, 900)")
        self.click(f"[data-key='{FILLERS[30]}'] a")
        self.assertEqual((self.browser.visible("h1"), self.browser.evaluate("scrollY")), ([FILLERS[30]], 0))
        self.browser.evaluate("history.back()")
        self.browser.wait("document.title == 'Nodes · bunraku' && scrollY == 900")

        self.browser.type("#search", "pp11")
        self.browser.wait("document.querySelectorAll('tbody tr').length == 10")
        self.assertEqual(
            (self.address(), self.browser.evaluate("document.activeElement.value")), ("nodes?q=pp11", "pp11")
        )
        self.click(".selectors summary")
        self.browser.type("[name=columns]", "os.name")
        self.press("Enter")
        self.assertEqual(self.address(), "nodes?q=pp11&columns=os.name")
        self.click("th a")
        self.click("th a")
        self.assertEqual(self.browser.visible("tbody a")[0], FILLERS[119])

        self.browser.call(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads := scratch_directory())
        )
        self.browser.click("[data-download]")
        wait_for((downloads / "nodes.csv").exists, "the download")
        self.assertRegex(
            (downloads / "nodes.csv").read_text(), f'^"certname".*"facts.os.name"\n"{FILLERS[119]}".*"Debian"\n'
        )

    def test_a_refresh_keeps_the_reader_s_place(self):
        self.browser.resize(1200, 300)
        self.open("node", name=WEB)
        self.browser.click(".timeline summary")
        self.browser.evaluate(
            "fold = document.querySelector('.timeline summary'), fold.focus(), fold.scrollIntoView(),"
            "getSelection().selectAllChildren(view.querySelector('h1'))"
        )
        place = (
            "[Math.round(fold.getBoundingClientRect().top), fold.parentNode.open, document.activeElement == fold,"
            "getSelection().toString()]"
        )
        self.browser.evaluate("new Promise(requestAnimationFrame)")
        before = self.browser.evaluate(place)
        self.site.load_runs(300, {WEB: {"noop": True, "noop_pending": True}})
        self.assertEqual(before[1:], [True, True, WEB])
        self.press("r")
        self.browser.wait("document.querySelector('.timeline .pending') !== null")
        after = self.browser.evaluate(place)
        self.assertAlmostEqual(after[0], before[0], delta=1)
        self.assertEqual(after[1:], before[1:])

    def test_it_refreshes_by_itself_while_it_is_watched(self):
        self.open("")
        # The test decides when a timer is due.
        self.browser.evaluate("window.setTimeout = (work, delay) => { window.due = work; window.delay = delay }")
        self.visit("nodes", status="unreported")
        self.assertEqual(self.browser.evaluate("delay"), 15000)
        self.click(".selectors summary")
        self.browser.type("[name=class]", "half-typed")
        hide = "Object.defineProperty(document, 'hidden', {value: %s, configurable: true})"
        for pause, resume in (
            ("pause.click()", "pause.click()"),
            (hide % "true", hide % "false" + ", document.dispatchEvent(new Event('visibilitychange'))"),
        ):
            name = f"later{len(pause)}.example.com"
            self.site.load([{"name": name, "values": {}}])
            asked = len(self.browser.requests())
            self.browser.evaluate(f"{pause}, due()")
            self.assertEqual(len(self.browser.requests()), asked)
            self.browser.evaluate(resume)
            self.browser.wait(f"view.textContent.includes('{name}')")
        self.assertEqual(self.browser.evaluate("document.activeElement.value"), "half-typed")

        self.browser.evaluate("real = fetch, fetch = () => Promise.reject(new TypeError()), due()")
        self.browser.wait("trouble.textContent.includes('out of date') && view.textContent.includes('later')")
        self.browser.evaluate("fetch = real, due()")
        self.browser.wait("trouble.hidden")

    def test_escape_leaves_the_search_as_it_is(self):
        self.open("nodes?q=web")
        self.press("/", "Escape")
        self.assertEqual(self.browser.evaluate("[document.activeElement.tagName, search.value]"), ["MAIN", "web"])

    def test_the_keyboard(self):
        self.open("")
        self.press("g", "n", "]")
        self.press("]")
        self.assertEqual(self.address(), "nodes?page=2")
        self.press("[")
        self.press("j", "j", "j", "k")
        second = self.browser.visible("tbody td:first-child")[1]
        self.press("Enter")
        self.assertEqual(self.browser.visible("h1"), [second])
        self.press("?")
        self.assertEqual(self.browser.visible("dialog h2"), ["Keyboard shortcuts"])
        self.press("Escape", "g", "q")
        self.press("/")
        self.browser.call("Input.insertText", text="nodes[count()] {\n certname ~ 'app' }")
        self.press("Enter", modifiers=2)
        self.assertEqual(self.browser.visible("td"), ["120"])
        self.assertEqual(self.browser.evaluate("document.activeElement.value"), "nodes[count()] {\n certname ~ 'app' }")
