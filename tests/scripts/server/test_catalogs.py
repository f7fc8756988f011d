"""Catalogs and nodes: what a compile is given, how environments are kept apart, and how new code is noticed."""
# needs: throwaway

import hashlib
import json
import threading

from rig import wait_for
from scripts.server.fixtures import RICH, ROLE_OID, ServerTest, deploy, make_repository

A = "a.example.com"
ADMIN_RULES = json.dumps({"authorization": {"version": 1, "rules": [
    {"name": "all", "sort-order": 1, "match-request": {"path": "/", "type": "path"}, "allow-unauthenticated": True}]}})


def versioned_module(version):
    """A function, a library, a type and a template that each say which copy they are."""
    return {
        "modules/m/lib/puppet_x/m.rb": f"module SharedName; VERSION = '{version}'; end",
        "modules/m/lib/puppet/functions/m/version.rb":
            "require 'puppet_x/m'\nPuppet::Functions.create_function(:'m::version') do\n"
            f"  def version = \"{version}/#{{SharedName::VERSION}}\"\nend",
        "modules/m/lib/puppet/type/gadget.rb":
            f"Puppet::Type.newtype(:gadget) {{ newparam(:name); newparam(:only_{version}) }}",
        "modules/m/templates/t.erb": version,
        "manifests/site.pp":
            f"gadget {{ 'g': only_{version} => 1 }} notify {{ \"${{m::version()}}/${{template('m/t.erb')}}\": }}",
    }


class Compiling(ServerTest):
    def test_facts_and_trusted_data(self):
        site = self.new_site(trusted_external_command="$confdir/external")
        site.script("conf/external", """printf '{"asked": "%s"}' "$1\"""")
        site.code({"manifests/site.pp": "notify { 'n': message => [$facts['odd'], $trusted, $server_facts] }"})
        node = site.start().enrol(A, f"{ROLE_OID}=ASN1:UTF8String:web")
        answer = node.catalog(facts={"odd": "1+1 %41 é&=", "trusted": {"certname": "forged"}})
        self.assertEqual((answer.headers["Content-Type"], answer.headers["X-Puppet-Version"]), (RICH, "7.23.0"))
        odd, trusted, server = answer.data["resources"][-1]["parameters"]["message"]
        self.assertEqual(odd, "1+1 %41 é&=")
        self.assertEqual(trusted, {"authenticated": "remote", "certname": A, "extensions": {"pp_role": "web"},
                                   "hostname": "a", "domain": "example.com", "external": {"asked": A}})
        self.assertLessEqual({"serverversion": "7.23.0", "servername": "foo.example.com",
                              "environment": "production"}.items(),
                             server.items())
        # Without facts, those that were sent last stand in.
        self.assertEqual(node.get(f"catalog/{A}").data["resources"][-1]["parameters"]["message"][0], odd)
        self.assertEqual(node.get(f"node/{A}").data["parameters"]["odd"], odd)

    def test_formats(self):
        site = self.new_site()
        raw = b"\xff\xfe\x00caf\xc3\xa9\xf4\x80\x82\x80"
        site.code({"modules/m/files/raw": raw, "manifests/site.pp": """
            if $facts['raw'] { file { '/é': content => file('m/raw') } }
            else { notify { 'n': message => Deferred('upcase', ['x' ]), tag => Array(400).map |$n| { "t${n}" } } }"""})
        node = site.start().enrol(A)
        rich = node.catalog()
        self.assertEqual(rich.data["resources"][-1]["parameters"]["message"]["__ptype"], "Deferred")
        self.assertEqual(rich.headers["Content-Encoding"], "gzip")
        self.assertIsInstance(node.catalog(accept="application/json").data["resources"][-1]["parameters"]["message"],
                              str)
        self.expect(node.catalog(accept="text/html"), 406)
        self.expect(node.catalog(accept=None), 400)
        pson = node.catalog(facts={"raw": True}, accept=f"{RICH}, text/pson")
        self.assertEqual(pson.headers["Content-Type"], "text/pson")
        resource = json.loads(pson.body.decode("latin-1"))["resources"][-1]
        self.assertEqual([text.encode("latin-1") for text in (resource["title"], resource["parameters"]["content"])],
                         ["/é".encode(), raw])
        self.expect(node.catalog(facts={"raw": True}), 500, "binary_file")

    def test_faults(self):
        site = self.new_site()
        site.code({"manifests/site.pp": "if $facts['bad'] { include nope } # a secret comment\nnotify { 'fine': }"})
        node = site.start().enrol(A)
        failed = self.expect(node.catalog(facts={"bad": True}), 500, "Server Error: ", "nope", "site.pp, line: 1")
        self.assertNotIn("secret", failed.text)
        self.assertEqual(node.catalog().notices, ["fine"])
        self.expect(node.get(f"catalog/{A}", facts_format="application/json", facts="{"), 500)
        self.expect(node.catalog("a-b"), 400)
        self.expect(node.ask("GET", f"/puppet/v3/catalog/{A}"), 400, "environment")
        self.expect(node.get(f"node/{A}", "gone"), 404, "Could not find environment 'gone'", "RESOURCE_NOT_FOUND")
        self.assertEqual(node.catalog("gone").data["environment"], "production")

    def test_the_classifier_chooses_the_environment(self):
        site = self.new_site(node_terminus="exec", external_nodes="$confdir/enc")
        site.script("conf/enc", "echo \"{environment: $(cat ${0%/*}/choice), classes: {c: {p: given}}}\"")
        site.write("conf/choice", "test")
        site.code({"manifests/site.pp": "class c($p) { notify { \"${p} in ${environment}\": } }"}, "test")
        node = site.start().enrol(A)
        self.assertEqual(node.get(f"node/{A}").data["environment"], "test")
        redirected = node.catalog(check_environment="true").data
        self.assertEqual((redirected["environment"], redirected["resources"]), ("test", []))
        self.assertEqual(node.catalog("test", check_environment="true").notices, ["given in test"])
        self.assertEqual(node.catalog().notices, ["given in test"])
        site.write("conf/choice", "absent")
        self.expect(node.catalog(), 500, "'absent'")

    def test_an_inventory_classifies_by_the_facts_that_are_sent(self):
        site = self.new_site(node_terminus="inventory", inventory="$confdir/inventory")
        site.path("conf/inventory/classes").mkdir(parents=True)
        site.write(f"conf/inventory/nodes/{A}.yml", "applications: [c]\nparameters: {'c::p': '${facts:colour}'}")
        site.code({"manifests/site.pp": "class c($p) { notify { $p: } }"})
        node = site.start().enrol(A)
        self.assertEqual(node.get(f"node/{A}").data["environment"], "production")
        self.assertEqual(node.catalog(facts={"colour": "red"}).notices, ["red"])
        site.write(f"conf/inventory/nodes/{A}.yml", "applications: [c]\nparameters: {'c::p': edited}")
        self.assertEqual(node.catalog().notices, ["edited"])
        site.write("conf/inventory/reclass-config.yml", "nodes_uri: [")
        self.expect(node.catalog(facts={"colour": "blue"}), 500, "reclass-config.yml")
        self.assertIn(A, site.run("query", "inventory[certname] { facts.colour = 'blue' }").stdout)

    def test_static_catalogs(self):
        site = self.new_site(code_id_command="$confdir/id", code_content_command="$confdir/content")
        site.script("conf/id", 'echo "id-$1"')
        site.script("conf/content", 'printf "%s" "$*"')
        site.write("code/modules/outside/files/f", "")
        site.code({"modules/m/files/f": "one", "modules/m/files/d/g": "two", "modules/m/files/d/skip.bak": "",
                   "manifests/site.pp": """
            file { '/f': source => ['puppet:///modules/m/absent', 'puppet:///modules/m/f'] }
            file { '/d': source => 'puppet:///modules/m/d/', recurse => true, ignore => '*.bak', checksum => md5 }
            file { '/outside': source => 'puppet:///modules/outside/f' }
            if $facts['lost'] { file { '/lost': source => 'puppet:///modules/m/absent' } }"""})
        node = site.start().enrol(A)
        asked = {"static_catalog": "true", "checksum_type": "whirlpool.sha384.md5"}
        catalog = node.catalog(**asked).data
        self.assertEqual((catalog["code_id"], list(catalog["metadata"])), ("id-production", ["/f"]))
        single = catalog["metadata"]["/f"]
        self.assertEqual((single["source"], single["content_uri"], single["checksum"]["value"]),
                         ("puppet:///modules/m/f", "puppet:///modules/m/files/f",
                          "{sha384}" + hashlib.sha384(b"one").hexdigest()))
        listed = catalog["recursive_metadata"]["/d"]["puppet:///modules/m/d"]
        self.assertEqual([(item["relative_path"], item["content_uri"], item["checksum"]["type"]) for item in listed],
                         [(".", "puppet:///modules/m/files/d", "ctime"), ("g", "puppet:///modules/m/files/d/g", "md5")])
        self.assertNotIn("metadata", node.catalog().data)
        self.expect(node.catalog(facts={"lost": True}, **asked), 500, "File[/lost]")
        self.assertEqual(node.get("static_file_content/modules/m/files/f", code_id="old").text,
                         "production old modules/m/files/f")
        self.expect(node.get("static_file_content/modules/m/manifests/init.pp", code_id="old"), 403)
        self.expect(node.get("static_file_content/modules/m/files/f", code_id="--all"), 400)


class Environments(ServerTest):
    def test_each_has_its_own_ruby(self):
        site = self.new_site(server_workers=1)
        for version in ("one", "two"):
            site.code(versioned_module(version), version)
        site.code({"environment.conf": "environment_timeout = unlimited"}, "two")
        node = site.start().enrol(A)
        for version in ("one", "two", "one", "two"):
            self.assertEqual(node.catalog(version).notices, [f"{version}/{version}/{version}"])
            self.assertIn(version, node.get("file_content/plugins/puppet_x/m.rb", version).text)
        listed = node.get("environments").data["environments"]
        self.assertEqual({name: item["settings"]["environment_timeout"] for name, item in listed.items()},
                         {"one": 0, "two": "unlimited"})

    def test_edits_are_noticed_at_once(self):
        site = self.new_site()
        site.write("code/modules/base/manifests/init.pp", "class base { notify { 'base': } }")
        directory = site.code({**versioned_module("one"), "hiera.yaml": "version: 5", "data/common.yaml": "key: old",
                               "manifests/more.pp": "include base notify { lookup('key'): } "
                                                    "if defined(fresh) { include fresh }"})
        node = site.start().enrol(A)
        for files, wanted in [
                ({}, "one/one/one"),
                ({"modules/m/lib/puppet_x/m.rb": "module SharedName; VERSION = 'two'; end"}, "one/two/one"),
                ({"modules/m/templates/t.erb": "two"}, "one/two/two"),
                ({**versioned_module("six")}, "six/six/six"),
                ({"manifests/added.pp": "notify { 'added': }"}, "added"),
                ({"modules/fresh/manifests/init.pp": "class fresh { notify { 'fresh': } }"}, "fresh"),
                ({"modules/base/manifests/init.pp": "class base { notify { 'hiding': } }"}, "hiding"),
                ({"environment.conf": "manifest = other.pp", "other.pp": "notify { lookup('key'): }"}, "old")]:
            site.code(files)
            self.assertIn(wanted, node.catalog().notices)
            self.settle(site, node)
        # Neither the lack of an edit nor one to Hiera's data costs a worker.
        workers = self.settle(site, node)
        site.code({"data/common.yaml": "key: new"})
        self.assertEqual(node.catalog().notices, ["new"])
        self.assertEqual(site.workers(), workers)
        site.code({"other.pp": "notify {"})
        self.expect(node.catalog(), 500, "other.pp")
        (directory / "other.pp").unlink()
        self.assertEqual(node.catalog().notices, [])

    def settle(self, site, node):
        """Until a worker lasts: one that read a file just as it was written is replaced in any case."""
        def kept():
            before = site.workers()
            node.catalog()
            return site.workers() == before and before
        return wait_for(kept, "a worker to be kept")

    def test_a_timeout_holds_edits_back_until_the_cache_is_emptied(self):
        site = self.new_site(environment_timeout="unlimited")
        site.write("conf/auth.conf", ADMIN_RULES)
        site.code({"environment.conf": "environment_timeout = 1"}, "brief")

        def edit(title):
            for name in ("production", "other", "brief"):
                site.code({"manifests/site.pp": f"notify {{ '{title}': }}"}, name)

        def titles():
            return node.catalog().notices + node.catalog("other").notices

        edit("old")
        node = site.start().enrol(A)
        self.assertEqual(titles() + node.catalog("brief").notices, ["old"] * 3)
        edit("new")
        wait_for(lambda: node.catalog("brief").notices == ["new"], "the timeout to pass")
        self.assertEqual(titles(), ["old", "old"])
        self.expect(node.ask("DELETE", "/puppet-admin-api/v1/environment-cache?environment=other"), 204)
        self.assertEqual(titles(), ["old", "new"])
        self.expect(node.ask("DELETE", "/puppet-admin-api/v1/environment-cache"), 204)
        self.assertEqual(titles(), ["new", "new"])

    def test_a_deploy_takes_effect_at_once_and_fails_no_request(self):
        site = self.new_site(environment_timeout="unlimited")
        make_repository(site, versioned_module("v0"))
        node = site.start().enrol(A)
        answers, finished = [], threading.Event()

        def keep_asking():
            while not finished.is_set():
                answers.append((node.catalog(), node.get("file_content/plugins/puppet_x/m.rb")))

        asker = threading.Thread(target=keep_asking)
        asker.start()
        try:
            for version in ("v1", "v2", "v3"):
                deploy(site, versioned_module(version))
                self.assertEqual(node.catalog().notices, [f"{version}/{version}/{version}"])
                self.assertIn(version, node.get("file_content/plugins/puppet_x/m.rb").text)
        finally:
            finished.set()
            asker.join()
        self.assertTrue(answers)
        for catalog, plugin in answers:
            self.assertEqual(len(set(catalog.notices[0].split("/"))), 1)
            self.expect(plugin, 200)
