"""The routes that consoles and diff tools call: environment_classes, environment_modules and /puppet/v4/catalog."""
# needs: throwaway

import json
import os
import random
import shutil
from typing import Any

from rig import SEED
from scripts.server import tool_requests
from scripts.server.fixtures import RICH, ROLE_OID, Answer, Client, ServerTest, Site
from scripts.server.tool_requests import TRUSTED, catalog_request

TOOL = "tool.example.com"
WEB = "web.example.com"
CLASSES = "/puppet/v3/environment_classes?environment=production"
MODULES = "/puppet/v3/environment_modules"
CATALOG = "/puppet/v4/catalog"
LISTED = {"classes_allowlist": TOOL, "catalog_allowlist": TOOL}

# puppetserver cuts these defaults short.
WHOLE_SOURCES = {
    "parenthesized": "(1)",
    "grouped": "(1 + 2) * (3 + 4)",
    "selector": "$variable ? {\n    'a'     => 1,\n    default => 2,\n  }",
    "conditional": "if $variable { 1 } else { 2 }",
    "heredoc": "@(END),\n    Plain, text.\n    | END",
    "heredoc_with_variable": '@("END"/L),\n    With ${variable}.\n    |- END',
}
OWN_TYPES = {"parameterized_alias": r"Optional[TypeReference['Defaults::Port[1, \'a\']']]"}


def seen_by_manifest(answer: dict[str, Any]) -> Any:
    return next(item for item in answer["catalog"]["resources"] if item["title"] == "seen")["parameters"]["message"]


def with_departures(answers: dict[str, Any]) -> dict[str, Any]:
    """Those that docs/compatibility.md lists."""
    for file in answers["environment_classes?environment=listed"]["files"]:
        for definition in file.get("classes", []):
            for parameter in definition["params"]:
                if definition["name"] == "defaults::expressions" and parameter["name"] in WHOLE_SOURCES:
                    parameter["default_source"] = WHOLE_SOURCES[parameter["name"]]
                if definition["name"] == "defaults::types" and parameter["name"] in OWN_TYPES:
                    parameter["type"] = OWN_TYPES[parameter["name"]]
    assert answers["environment_classes?environment=unusual"] == 500
    answers["environment_classes?environment=unusual"] = {"name": "unusual", "files": [
        {"path": f"/unusual/manifests/{name}.pp", "error": True} for name in ("invalid", "variable")]}
    seen_by_manifest(answers["no trusted"])["trusted"] = {
        "authenticated": "local", "certname": "unknown.example.com", "extensions": {}, "hostname": "unknown",
        "domain": "example.com", "external": {}}
    return answers


def differences(ours: Any, theirs: Any, path: str = "") -> list[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        return [line for key in ours for line in differences(ours[key], theirs[key], f"{path}/{key}")]
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return [line for at, pair in enumerate(zip(ours, theirs)) for line in differences(*pair, f"{path}/{at}")]
    return [] if ours == theirs and type(ours) is type(theirs) else [f"{path}: {ours!r}, not {theirs!r}"]


class ToolTest(ServerTest):
    def sample_site(self, **settings: Any) -> tuple[Site, Client]:
        site = self.new_site(**{**LISTED, **settings})
        shutil.copytree(tool_requests.ENVIRONMENTS, site.path("code/environments"))
        site.configure(node_terminus="exec", external_nodes=site.write("classifier", tool_requests.CLASSIFIER, 0o755))
        return site, site.start().enrol(TOOL)

    def order(self, tool: Client, **fields: Any) -> Answer:
        return self.expect(tool.ask("POST", CATALOG, catalog_request(**fields)), 200)


class LikePuppetserver(ToolTest):
    def test_the_recorded_answers(self) -> None:
        site, tool = self.sample_site()

        def ask(method: str, target: str, body: str | None) -> tuple[int, bytes]:
            answer = tool.ask(method, target, body)
            return answer.status, answer.body

        recorded = with_departures(json.loads(tool_requests.RECORDED.read_text()))
        self.assertEqual(differences(tool_requests.answers(ask, site.path("code/environments")), recorded), [])


class Access(ToolTest):
    def statuses(self, client: Client, **headers: str) -> list[int]:
        requests = [("GET", CLASSES, None), ("GET", MODULES, None), ("POST", CATALOG, catalog_request())]
        return [client.ask(*request, headers).status for request in requests]

    def test_closed_by_default(self) -> None:
        site = self.new_site(query_allowlist=WEB).start()
        for client in (site.stranger(), site.enrol(WEB), site.administrator()):
            self.assertEqual(self.statuses(client), [403] * 3)

    def test_each_list_opens_its_own_routes_to_certnames_alone(self) -> None:
        site = self.new_site(classes_allowlist="a.example.com, tool.*", catalog_allowlist=WEB,
                             allow_subject_alt_names="true").start()
        tool, web = site.enrol(TOOL), site.enrol(WEB)
        self.assertEqual(self.statuses(tool), [200, 200, 403])
        self.assertEqual(self.statuses(web), [403, 403, 200])
        site.submit("other.example.com", f"subjectAltName=DNS:{TOOL},DNS:{WEB}")
        site.run("ca", "sign", "--certname", "other.example.com", check=False)
        for client in (site.collect("other.example.com"), site.stranger()):
            self.assertEqual(self.statuses(client), [403] * 3)
        for client in (tool, web):
            self.assertEqual(self.statuses(client, **{"X-Bunraku-Module-Code": "true"}), [403] * 3)

    def test_rules_open_them_and_may_name_an_environment(self) -> None:
        site = self.new_site(classes_allowlist=WEB)
        site.code({"manifests/site.pp": ""}, "staging")
        rules = [("/puppet-ca", {}, {"allow-unauthenticated": True}),
                 ("/puppet/v3/environment_", {}, {"allow": TOOL}),
                 (CATALOG, {"query-params": {"environment": "staging"}}, {"allow": TOOL})]
        site.write("conf/auth.conf", json.dumps({"authorization": {"version": 1, "rules": [
            {"name": path, "sort-order": 1, "match-request": {"path": path, "type": "path", **more}, **who}
            for path, more, who in rules]}}))
        tool = site.start().enrol(TOOL)
        self.assertEqual(self.statuses(tool), [200, 200, 403])
        self.assertEqual(self.statuses(site.enrol(WEB)), [200, 200, 403])
        target = f"{CATALOG}?environment=staging"
        self.expect(tool.ask("POST", target, catalog_request(environment="staging")), 200)
        self.expect(tool.ask("POST", target, catalog_request()), 400, "several environments")

    def test_module_code_cannot_order_a_catalog_as_the_server(self) -> None:
        site = self.new_site(catalog_allowlist="puppet.example.com").start()
        site.code({"manifests/site.pp": f"""notify {{ inline_template('<%= Puppet.runtime[:http].post(
            URI("https://localhost:{site.port}{CATALOG}"), "{{}}",
            headers: {{ "Content-Type" => "a/b" }}).code %>'): }}"""})
        self.expect(site.enrol(WEB).catalog(), 500, "may not use the server's certificate")


class Classes(ToolTest):
    def test_the_tag_changes_exactly_when_the_answer_does(self) -> None:
        site = self.new_site(**LISTED, environment_timeout="unlimited")
        manifest = site.code({"modules/a/manifests/init.pp": "class a ($p = 1) {}"}) / "modules/a/manifests/init.pp"
        tool = site.start().enrol(TOOL)
        tag = tool.ask("GET", CLASSES).headers["ETag"]

        def status(given: str) -> int:
            answer = tool.ask("GET", CLASSES, headers={"If-None-Match": given})
            self.assertEqual(answer.headers["ETag"] == tag, answer.status == 304 or given == "other")
            self.assertEqual(answer.body == b"", answer.status == 304)
            return answer.status

        self.assertEqual([status(given) for given in (tag, f"{tag}--gzip", f'"x", W/"{tag}"', "other")],
                         [304, 304, 304, 200])
        before = manifest.stat()
        manifest.write_text("class a ($p = 2) {}")
        os.utime(manifest, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(status(tag), 200)
        manifest.write_text("class a ($p = 1) { notice('only the body is new') }")
        self.assertEqual(status(tag), 304)
        site.code({"modules/b/manifests/init.pp": ""})
        self.assertEqual(status(tag), 200)

    def test_a_bad_file_has_an_error_and_hides_no_other(self) -> None:
        site = self.new_site(**LISTED)
        top = site.code({"manifests/a.pp": "class a {\n  $x = ,\n}", "manifests/b.pp": b"class b {} # \xff",
                         "manifests/c.pp": "class c {}", "manifests/d.pp": "class d {}"})
        (top / "manifests/c.pp").chmod(0)
        files = self.expect(site.start().enrol(TOOL).ask("GET", CLASSES), 200).data["files"]
        for file, words in zip(files, ["a.pp, line: 2", "UTF-8", "c.pp"]):
            self.assertIn(words, file["error"])
        self.assertEqual(files[3]["classes"], [{"name": "d", "params": []}])


class Catalogs(ToolTest):
    def stored(self, site: Site) -> tuple[list[str], list[str], list[str]]:
        def values(query: str, field: str) -> list[str]:
            return [row[field] for row in json.loads(site.run("query", query).stdout)]

        files = sorted(path.name for path in site.path("var").glob("*/facts/*"))
        return (values("facts[value] { name = 'colour' }", "value"),
                values("resources[certname] { title = 'seen' }", "certname"), files)

    def test_only_what_is_asked_for_is_stored(self) -> None:
        site, tool = self.sample_site()
        commit = "c0ffee12" * 5
        site.code({".r10k-deploy.json": json.dumps({"signature": commit})})

        def has_commit() -> bool:
            return any(commit.encode() in path.read_bytes() for path in site.path("var").glob("store.sqlite3*"))

        self.order(tool)
        self.order(tool, node="moved")
        self.assertFalse(has_commit())
        self.assertEqual(self.stored(site), ([], [], []))
        self.assertEqual(json.loads(site.run("query", "nodes { node_state = 'any' }").stdout), [])
        self.order(tool, persistence={"facts": False, "catalog": True})
        self.assertEqual((self.stored(site), has_commit()), (([], [WEB], []), True))
        self.order(tool, node="moved", persistence={"facts": True, "catalog": False})
        self.assertEqual(self.stored(site), (["red"], [WEB], ["moved.example.com.json"]))

    def test_a_node_is_previewed_with_what_it_last_sent(self) -> None:
        site, tool = self.sample_site()
        web = site.enrol(WEB, f"{ROLE_OID}=ASN1:UTF8String:db")
        certified = seen_by_manifest(self.order(tool, facts=None, trusted_facts=None).data)["trusted"]
        self.assertEqual((certified["authenticated"], certified["extensions"]), ("remote", {"pp_role": "db"}))
        own = seen_by_manifest({"catalog": web.catalog(facts={"colour": "blue"}).data})
        self.assertEqual(seen_by_manifest(self.order(tool).data)["trusted"], TRUSTED)
        self.assertEqual(seen_by_manifest(self.order(tool, facts=None, trusted_facts=None).data), own)
        self.assertEqual(seen_by_manifest(self.order(tool, trusted_facts=None).data), {**own, "colour": "red"})
        self.assertEqual(self.stored(site)[0], ["blue"])

    def test_a_name_that_is_a_path_or_an_option_is_refused(self) -> None:
        _, tool = self.sample_site()
        for name in ("", "../a", "a/b", "..", "--push-facts", "a\nb", "a" * 5000):
            self.expect(tool.ask("POST", CATALOG, catalog_request(keep=True, certname=name)), 400)

    def test_any_value_under_any_key_is_taken_or_refused(self) -> None:
        _, tool = self.sample_site()
        chance = random.Random(SEED)
        values = [None, True, 1, 1.5, "", "production", [], [{}], {}, {"values": 1}, {"values": {"trusted": 1}}]
        for _ in range(150):
            body = catalog_request(transaction_uuid="a", job_id="b", facts={"values": {}}, options={
                "capture_logs": True, "log_level": "err", "prefer_requested_environment": False})
            part = chance.choice([body, body["persistence"], body["facts"], body["trusted_facts"], body["options"]])
            part[chance.choice(list(part))] = chance.choice(values)
            self.assertIn(tool.ask("POST", CATALOG, body).status, (200, 400), body)

    def test_rich_data_is_for_puppet_8_or_for_a_client_that_asks(self) -> None:
        site, tool = self.sample_site()
        site.code({"environment.conf": "compat = 8\n", "manifests/site.pp": "notify { a: message => /b/ }"}, "later")
        request = catalog_request(facts={"values": {"rich": True}})
        self.expect(tool.ask("POST", CATALOG, request, {"Accept": RICH}), 200, '"__ptype":"Deferred"')
        self.assertIn('"__ptype":"Regexp"', self.order(tool, environment="later").text)

    def test_a_captured_level_ends_with_its_request(self) -> None:
        site, tool = self.sample_site()
        logs = {"facts": {"values": {"logs": True}}}
        self.order(tool, **logs, options={"capture_logs": True, "log_level": "debug"})
        levels = {entry["level"] for entry in self.order(tool, **logs, options={"capture_logs": True}).data["logs"]}
        self.assertEqual(levels, {"notice", "warning", "err"})
        self.assertEqual(site.log.count("At debug"), 1)
