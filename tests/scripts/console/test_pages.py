"""What the console's pages say, over HTTP. test_browser.py has what its script does."""

import csv
import io
import json
import random
import re
from collections import Counter
from urllib.parse import urlencode

from rig import SEED
from scripts.console.fixtures import DB, FILLERS, HOSTILE, MARKUP, SECRETS, STEERING, WEB, ConsoleTest, Site, text_of

PAGES = [
    "",
    "failures",
    "cause",
    "nodes",
    "nodes.csv",
    "node",
    "node/facts",
    "node/classes",
    "node/resources",
    "node/why",
    "report",
    "facts",
    "fact",
    "classes",
    "classes/tree",
    "rollouts",
    "rollout",
    "query",
    "query.csv",
]


class Fleet(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        site = Site()
        site.fill()
        cls.start(site)

    def test_without_a_token_there_is_only_the_shell(self):
        shells = set()
        for page in PAGES:
            status, _, body = self.site.fetch(f"{page}?name={WEB}", token=False)
            shells.add((status, body))
            self.assertEqual(self.site.fetch(f"data/{page}?name={WEB}", token=False)[0], 401)
        [(status, body)] = shells
        self.assertEqual(status, 200)
        self.assertNotIn("example.com", body)

    def test_headers(self):
        for path in ("", "assets/console.js", "data/nodes", "data/nodes.csv", "data/nowhere"):
            headers = self.site.fetch(path)[1]
            self.assertRegex(headers["Content-Security-Policy"], "^default-src 'none';.*frame-ancestors 'none'$")
            self.assertNotIn("unsafe", headers["Content-Security-Policy"])
            self.assertEqual(
                [headers[name] for name in ("X-Content-Type-Options", "Referrer-Policy", "Cache-Control")],
                ["nosniff", "no-referrer", "no-store"],
            )

    def test_the_overview_counts_as_the_command_does(self):
        counts = Counter(node["status"] for node in json.loads(self.site.bunraku("nodes", "--status", "--json")))
        self.assertEqual(
            counts,
            {"failed": 10, "cached": 1, "silent": 1, "corrected": 1, "changed": 1, "pending": 1, "unchanged": 108},
        )
        text = self.text("")
        self.assertIn("12 of 123 nodes need attention", text)
        for state, count in counts.items():
            self.assertIn(f" {state} {count} ", text)
        self.assertRegex(text, r"Leading causes of failure .*? Service\[nginx\] 8 nodes now")
        hours = [row[1:] for row in self.rows("") if len(row) == 7]
        self.assertEqual([sum(map(int, column)) for column in zip(*hours)], [10, 1, 1, 2, 1, 118])

    def test_failures_by_cause(self):
        source = self.source("failures")
        self.assertRegex(
            text_of(source),
            r"Service\[nginx\] 8 nodes now nginx did not start on \S+ "
            r"Where manifests/site.pp:7 in Base Began \d+ \w+ ago",
        )
        self.assertRegex(text_of(source), r"catalog does not compile 1 node now Unknown variable: 'port' .*cache.pp:4")
        self.assertEqual(text_of(self.follow(source, "3 more")).count("has it"), 8)
        self.assertIn("Service[nginx] 1 node now", self.text("failures", fact="role=web"))
        self.assertIn("No run failed", self.text("failures", until="1h"))
        self.assertIn("No node matches", self.text("failures", q="nobody"))
        self.assertIn("File[/etc/hosts] 1 node", self.text("failures", kind="corrective"))
        self.assertIn("neither a duration nor a time", self.text("failures", 400, since="soon"))

    def test_nodes_are_chosen_as_the_command_chooses(self):
        for fields, flags in (
            ({"class": "vault"}, ["--class", "vault"]),
            ({"q": "pp01 !5"}, ["*pp01*", "--not", "*5*"]),
            ({"fact": ["os.family=Debian", "role!=app"]}, ["--fact", "role=web"]),
            ({"q": "app11?.*", "environment": "production"}, ["app11?.*"]),
        ):
            self.assertEqual(self.names(sort="name", **fields), self.site.bunraku("nodes", *flags).split())
        self.assertEqual(self.names(status="silent,cached"), [FILLERS[8], FILLERS[0]])
        self.assertEqual(self.names(status="changed", since="1h"), [WEB, FILLERS[10]])
        self.assertRegex(self.text("nodes", 400, status="faild"), "Selectors.*failed")

    def test_columns_sorting_and_paging(self):
        rows = self.rows("nodes", columns="processors.count, owners", sort="-facts.processors.count")
        self.assertEqual(
            [row[:1] + row[4:] for row in rows[:2]], [[WEB, "16", '["ann","web"]'], [DB, "4", '["ann","db"]']]
        )
        first, second = self.names(), self.names(page=2)
        self.assertEqual((len(first), len(set(first + second))), (100, 123))
        self.assertEqual(self.names(page=99), second)
        self.assertEqual([row[1] for row in self.rows("nodes")[9:12]], ["failed", "cached", "silent"])

    def test_csv_has_every_node_and_no_formula(self):
        rows = list(
            csv.reader(io.StringIO(self.source("nodes.csv", columns="os.name,processors.count,note", sort="name")))
        )
        self.assertEqual(
            rows[0],
            [
                "certname",
                "status",
                "report_timestamp",
                "environment",
                "facts.os.name",
                "facts.processors.count",
                "facts.note",
            ],
        )
        self.assertEqual(len(rows), 124)
        self.assertEqual(rows[1][0], "'" + HOSTILE.replace("\u202e", "\\u202E"))
        self.assertEqual(rows[1][4:], ["'=1+1", "1", MARKUP + "left\\u202Eright^[[2J^G"])

    def test_a_node(self):
        self.assertRegex(
            self.text("node", name=WEB),
            r"What went wrong .* Timeline failed .*? 1 failure Service\[nginx\] .*? "
            r"changed .*? 1 change File\[/etc/motd\] .*? 5 runs that changed nothing",
        )
        self.assertEqual(
            self.rows("node/facts", name=WEB, q="OS 12"), [["os.release.full", "12.5"], ["os.release.major", "12"]]
        )
        self.assertIn(["motd", "from-hiera", "Why?"], self.rows("node/classes", name=WEB))
        self.assertEqual(
            self.rows("node/resources", name=WEB, type="File"),
            [["content", "(hidden)", "Why?"], ["mode", "0644", "Why?"]],
        )

    def test_why(self):
        self.assertRegex(
            self.text("node/why", name=WEB, resource="Class[Base]", parameter="motd"),
            r"Class\[Base\] included manifests/site.pp:\d+ .* motd from-hiera "
            r'won Hiera, environment level "Common" data/common.yaml:1 lost the parameter.s default .* welcome',
        )
        self.assertIn("content from-hiera won", self.text("node/why", name=WEB, resource="File[/etc/motd]"))
        self.assertRegex(self.text("node/why", name=HOSTILE, resource="Class[Base]"), "environment")

    def test_a_report(self):
        report = self.latest_report(DB)
        self.assertRegex(
            self.text("report", hash=report),
            r"failed .* Took 4.5s .* 2 events .* Applied catalog .* Applying 3.0s .* Exec 2.5s File 40 ms",
        )
        self.assertNotIn("Applied catalog", self.text("report", hash=report, level="warning"))
        self.assertIn("unchanged", text_of(self.follow(self.source("report", hash=report), "The run before")))

    def test_each_bar_of_a_fact_leads_to_its_nodes(self):
        source = self.source("fact", path="os.family")
        self.assertIn("Debian 121 98% =1+1 1 1% RedHat 1 1%", text_of(source))
        self.assertIn("1 node Download CSV", text_of(self.follow(source, "RedHat")))
        self.assertIn("ann 123 100% app 120", self.text("fact", path="owners"))
        self.assertEqual([row[0] for row in self.rows("fact", path="os")], ["os.family", "os.name", "os.release"])
        self.assertEqual([row[0] for row in self.rows("facts", q="release")], ["os.release.full", "os.release.major"])
        odd = self.follow(
            self.follow(self.source("facts"), "onerror=\"document.title=1\"><script>document.title=2</script>&amp;{}'"),
            "a.b",
        )
        self.assertIn("1 value on 1 node; 122 without it", text_of(odd).replace(" ;", ";"))

    def test_classes(self):
        source = self.source("classes")
        self.assertIn("base 3 2% odd<b> 1 1% vault 1 1%", text_of(source))
        self.assertIn(DB, self.follow(source, "vault"))
        self.assertIn("has no inventory", self.text("classes/tree"))

    def test_queries(self):
        self.assertEqual(
            self.rows("query", query='inventory[certname, facts.role] { facts.processors.count > 2 }'),
            [[DB, "db"], [WEB, "web"]],
        )
        everyone = "nodes[certname] { limit 110 offset 3 }"
        self.assertEqual([len(self.rows("query", query=everyone, page=page)) for page in (1, 2, 3)], [100, 10, 0])
        self.assertEqual(
            self.source("query.csv", query=everyone).split(), ['"certname"', *(f'"{n}"' for n in FILLERS[2:112])]
        )
        self.assertIn(
            "\n    nodes { certname == 1 }\n" + " " * 22 + "^",
            self.source("query", 400, query="nodes { certname == 1 }"),
        )
        self.assertEqual(
            self.rows("query", query='resources[title, count()] { type = "File" group by title }')[0],
            ["/etc/motd", "3"],
        )
        for path in self.links(self.source("query")):
            self.assertEqual(self.site.fetch("data/" + path)[0], 200)

    def test_what_is_unknown_says_where_to_look(self):
        for page, fields, words in (
            ("failurs", {}, "did you mean 'failures'"),
            ("node", {"name": "web1.example.con"}, f"did you mean '{WEB}'"),
            ("report", {"hash": "0" * 40}, "report_ttl"),
            ("fact", {"path": "os.famly"}, "'os.family'"),
            ("fact", {"path": '"'}, "See all"),
            ("cause", {"id": "x"}, "14 days"),
            ("rollout", {"journal": "../../store.sqlite3"}, "See the rollouts"),
            ("node/why", {"name": WEB, "resource": "File[/x]"}, "See its resources"),
        ):
            self.assertIn(words, self.text(page, 404, **fields))

    def crawl(self, *starts):
        """Every page that these lead to, but for the many that are about fillers or lists of nodes."""
        pages, waiting = {}, list(starts)
        while waiting:
            if (path := waiting.pop()) in pages or re.search(r"app\d|^nodes.*\?|parameter=|since=|^fact\?", path):
                continue
            status, _, pages[path] = self.site.fetch("data/" + path)
            self.assertIn(status, (200, 404) if path.startswith("node/why") else (200,), path)
            waiting += self.links(pages[path])
        return pages

    def test_no_page_has_a_secret_or_a_node_s_markup(self):
        pages = self.crawl("", "failures", "nodes", "facts", "classes", f"node?name={DB}")
        self.assertLessEqual(
            {"cause", "report", "node/why", "node/resources", "nodes.csv"}, {path.split("?")[0] for path in pages}
        )
        for path, body in pages.items():
            self.assertEqual([name for name, secret in SECRETS.items() if secret in body + path], [], path)
            self.assertNotRegex(body, "[\u202e\x1b\x07]" + ("" if path == "nodes.csv" else "|<img|<script"), path)
        text = self.text("node/resources", name=DB)
        for words in ("Exec[login [redacted]]", "/bin/login --with [redacted]", "comment (hidden) Why? ip 10.0.0.9"):
            self.assertIn(words, text)
        self.assertIn('{"port":8200,"api_token":"(hidden)"}', self.text("node/classes", name=DB))
        self.assertEqual(self.text("report", hash=self.latest_report(DB)).count("(diff hidden)"), 2)
        self.assertIn("word=[redacted]", self.text("node/why", name=DB, resource="File[/etc/vault.conf]"))
        self.source("node/why", 404, name=DB, resource=f"Exec[login {SECRETS['user']}]")

    def test_no_query_shows_a_secret(self):
        node = f'certname = "{DB}"'
        queries = [
            f"{entity} {{ {node} }}"
            for entity in (
                "resources",
                "resources[parameters]",
                "resources[title, tags, resource]",
                "events",
                "events[message]",
                "events[old_value]",
                "reports",
                "reports[logs]",
                "reports[resource_events]",
                "edges",
                "catalogs[edges]",
                "resources[parameters.content, parameters.content]",
                'resources[parameters."content", parameters.password]',
                "resources[parameters.options.api_token, parameters.pin, parameters.command, parameters.comment]",
            )
        ]
        queries += [
            f"resources[title, count()] {{ {node} group by title }}",
            f"events[message] {{ {node} group by message }}",
            json.dumps(["from", "resources", ["extract", ["parameters.content", "title"], ["=", "certname", DB]]]),
        ]
        for query in queries:
            for page in ("query", "query.csv"):
                body = self.source(page, query=query)
                self.assertEqual([name for name, secret in SECRETS.items() if secret in body], [], query)
            self.assertGreater(body.count("\n"), 1, query)
        self.assertEqual(
            self.rows("query", query='resources[parameters.shell] { parameters.password is not null }'), [["/bin/sh"]]
        )

    def test_no_query_tests_a_secret(self):
        for query in (
            'resources { parameters.content ~ "^k" }',
            'resources { !(parameters."password" < "i") }',
            'nodes { resources { parameters.pin = "x" } }',
            'resources[title] { order by parameters.content }',
            'resources[parameters.content] { group by parameters.content }',
            'resources[max(parameters.pin)] {}',
            'nodes { certname in resources[parameters.password] {} }',
            'resources { parameters ~ "hunter" }',
            'resources { resource = "0" }',
            'resources { parameters.match("pass.*") = "x" }',
            "catalogs {}",
            "resources[min(title)] {}",
            json.dumps(["from", "resources", ["=", ["parameter", "password"], "x"]]),
        ):
            self.assertIn("the console does not", self.text("query", 400, query=query), query)
        for query in (
            'resources[certname] { title ~ "^titled" }',
            'resources[certname] { parameters.ip = "10.0.0.9" }',
            'nodes[certname] { events { old_value ~ "^old-db" } }',
        ):
            self.assertEqual(self.rows("query", query=query), [], query)
            self.assertIn(DB, self.site.bunraku("query", query, "--json"))

    def test_random_fields_never_break_a_page(self):
        chance = random.Random(SEED)
        names = [
            "q",
            "class",
            "fact",
            "environment",
            "status",
            "since",
            "until",
            "columns",
            "sort",
            "page",
            "kind",
            "id",
            "path",
            "hash",
            "type",
            "range",
            "query",
            "journal",
            "stage",
            "events",
            "logs",
            "resource",
        ]
        values = [
            MARKUP,
            STEERING,
            b"\xff\x00",
            "!",
            "-",
            "0",
            "-1",
            "9" * 30,
            "2",
            "os",
            "os.",
            "facts.os",
            "facts.",
            "[",
            "{",
            "1h",
            "failed",
            "owners.1",
            "trusted",
            "nodes {}",
            f"nodes {{ offset {2**63 - 1} }}",
            "'",
            "=",
            "9999y",
        ]
        for _ in range(400):
            fields = [("name", chance.choice([WEB, HOSTILE, FILLERS[0]]))]
            fields += [(name, chance.choice(values)) for name in chance.sample(names, chance.randint(1, 6))]
            path = f"data/{chance.choice(PAGES)}?{urlencode(fields)}"
            status, headers, body = self.site.fetch(path)
            self.assertIn(status, (200, 400, 404), f"{path}: {text_of(body)}")
            if "html" in headers["Content-Type"]:
                self.assertNotRegex(body, "<img|<script|\u202e|\x00", path)


class WithInventory(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        site = Site()
        cls.start(site, "--inventory", site.write_inventory())

    def test_the_tree_of_classes(self):
        text = self.text("classes/tree")
        self.assertRegex(
            text, r"<i> loop loop as above broken \S.* role.web nginx common base os.\$\{facts:os:family\} depends"
        )
        self.assertNotIn("inventory-secret", text)
        self.assertIn("new.example.com unreported", text_of(self.follow(self.source("classes/tree"), "common")))
        self.assertIn("no report of this node", self.text("node", name="new.example.com"))


class Empty(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        cls.start(Site())

    def test_each_page_says_how_to_fill_the_store(self):
        for page in ("", "failures", "nodes", "facts", "classes"):
            self.assertRegex(self.text(page), "There is no store at .* bunraku apply --storeconfigs")
        self.assertIn("bunraku rollout PLAN", self.text("rollouts"))
        self.assertFalse((self.site.home / "var").exists())
