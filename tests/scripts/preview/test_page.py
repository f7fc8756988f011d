"""The page of `diff --html`, in Chromium. With SCREENSHOT set, it also saves a picture of the page there."""
# needs: chromium

import os
from pathlib import Path

from rig.browser import Browser
from scripts.preview.fixtures import RepositoryTest

MARKUP = '</pre></script><img src=x onerror="document.title=1"><script>document.title=2</script>&amp;'


class Page(RepositoryTest):
    def open(self, status):
        page = self.scratch / "page.html"
        page.write_text(self.bunraku(status, "diff", "--html"), encoding="utf-8")
        self.browser = Browser()
        self.addCleanup(self.browser.close)
        self.browser.open(page.as_uri())
        return page

    def visible(self, selector):
        return self.browser.visible(selector)

    def click(self, selector):
        self.browser.click(selector)

    def search(self, words, field="search"):
        self.browser.type(f"#{field}", words)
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
        self.browser.resize(360, 700, mobile=True)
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
            self.browser.screenshot(Path(os.environ["SCREENSHOT"]))

        self.assertTrue(self.browser.evaluate("document.title").startswith("From HEAD"))
        self.assertEqual(self.browser.evaluate("[document.images.length, document.scripts.length]"), [0, 1])
        self.assertEqual(self.browser.evaluate("document.body.innerText").count(MARKUP), 2)
        self.assertEqual(self.browser.requests(), [page.as_uri()])

        self.assertEqual(len(self.search(" ")), 5)
        [found] = self.search("WORKER_connections 1024")
        self.assertEqual(self.visible("mark"), ["768", "1024"])
        self.assertIn("File[/etc/nginx/nginx.conf]", found)
        self.assertEqual(self.browser.evaluate("document.querySelector('output').innerText"), "1 of 5 shown")
        self.assertEqual(len(self.search("web0015")), 3, "a node that is only in the folded list")
        self.assertEqual(len(self.search("<img")), 1)
        self.assertEqual(self.search("nothing-has-this"), [])
