"""The file server, plugin sync and the filebucket."""
# needs: throwaway

import hashlib
import json
import os
import random

from rig import SEED
from scripts.server.fixtures import ServerTest

A, B = "a.example.com", "b.example.com"


def digest(contents, kind="sha256"):
    return hashlib.new(kind, contents).hexdigest()


class Files(ServerTest):
    @classmethod
    def setUpClass(cls):
        site = cls.site = cls.unstarted_site()
        cls.addClassCleanup(site.close)
        cls.directory = site.code({
            "modules/m/files/a+b é.txt": "hello", "modules/m/files/d/one": "1", "modules/m/files/d/sub/two": "2",
            "modules/m/files/d/skip.bak": "", "modules/m/manifests/init.pp": "secret", "modules/m/scripts/s": "script",
            "modules/m/tasks/t.sh": "task", "modules/m/lib/facter/both.rb": "from m", "modules/m/facts.d/e.txt": "e=1",
            "modules/n/lib/facter/both.rb": "from n", "modules/n/lib/facter/n.rb": "n",
            "modules/linked/manifests/init.pp": ""})
        site.write("code/modules/m/lib/facter/hidden.rb", "of the copy that loses")
        site.write("vendor/n/lib/facter/vendored_n.rb", "of a copy that loses too")
        site.write("vendor/v/lib/facter/v.rb", "v")
        site.write("later_vendor/v/lib/facter/later_v.rb", "of a copy that an installed Puppet's hides")
        site.write("later_vendor/w/lib/facter/w.rb", "w")
        site.write("outside/secret", "secret")
        site.write("share/f", "shared")
        site.write("share-private/secret", "secret")
        for node in (A, B):
            site.write(f"private/{node}/key", f"key of {node}")
        site.write("conf/fileserver.conf", f"\ufeff# Mounts\r\n[share]\r\n\tpath {site.path('share')}\r\n allow *\r\n"
                                           f"[own]\r\n path {site.path('private')}/%H\r\n deny {B}\r\n"
                                           "[faulty]\r\npath = /")
        files = cls.directory / "modules/m/files"
        for link, target in {files / "d/inside": "one", files / "d/loop": ".", files / "d/dangling": "absent",
                             files / "d/out": site.path("outside/secret"),
                             files / "out_directory": site.path("outside"), files / "up": "../manifests/init.pp",
                             cls.directory / "modules/linked/files": site.path("outside"),
                             cls.directory / "modules/m/lib/out.rb": site.path("outside/secret"),
                             site.path("share/beside"): "../share-private/secret",
                             site.path(f"private/{A}/other"): f"../{B}/key"}.items():
            link.symlink_to(target)
        os.mkfifo(files / "pipe")
        cls.node, cls.other = site.start().enrol(A), site.enrol(B)

    def listing(self, key, **fields):
        answer = self.expect(self.node.get(f"file_metadatas/{key}", recurse="true", **fields), 200)
        return {item["relative_path"]: item for item in answer.data}

    def test_metadata_and_contents(self):
        path = self.directory / "modules/m/files/a+b é.txt"
        path.chmod(0o604)
        key = "modules/m/a+b%20%C3%A9.txt"
        self.assertEqual(self.node.get(f"file_metadata/{key}").data, {
            "path": str(path), "relative_path": None, "links": "manage", "owner": 0, "group": 0, "mode": 0o644,
            "checksum": {"type": "sha256", "value": "{sha256}" + digest(b"hello")}, "type": "file",
            "destination": None})
        own = self.node.get(f"file_metadata/{key}", source_permissions="use", checksum_type="md5").data
        self.assertEqual((own["mode"], own["checksum"]["value"]), (0o604, "{md5}" + digest(b"hello", "md5")))
        path.write_text("HELLO")
        self.assertIn(digest(b"HELLO"), self.node.get(f"file_metadata/{key}").text)
        for key, contents in {key: "HELLO", "scripts/m/s": "script", "tasks/m/t.sh": "task", "share/f": "shared",
                              "modules/m/d/inside": "1", "own/key": f"key of {A}"}.items():
            self.assertEqual(self.node.get(f"file_content/{key}").text, contents)
        self.assertEqual(self.other.get("file_content/own/key").text, f"key of {B}")
        for key in ("modules/m/absent", "modules/absent/f", "modules/m/d", "modules/m/pipe", "share/absent"):
            self.expect(self.node.get(f"file_content/{key}"), 404, "RESOURCE_NOT_FOUND")
        self.expect(self.node.get("file_metadata/absent/f"), 500, "no mount named 'absent'")
        self.expect(self.node.get("file_metadata/share/f", checksum_type="crc"), 400)

    def test_lines_without_effect_are_named(self):
        self.assertRegex(self.site.log, f"ignoring 'deny {B}'.*fileserver.conf, line: 7")
        self.assertRegex(self.site.log, "ignoring 'path = /'.*fileserver.conf, line: 9")
        self.expect(self.node.get("file_content/faulty/etc/hostname"), 500)

    def test_recursion(self):
        managed = self.listing("modules/m/d", ignore=["*.bak", "loop"])
        self.assertEqual(list(managed), [".", "dangling", "inside", "one", "out", "sub", "sub/two"])
        self.assertEqual((managed["inside"]["type"], managed["inside"]["destination"]), ("link", "one"))
        self.assertIsNone(managed["out"]["checksum"]["value"])
        self.assertTrue(managed["sub"]["checksum"]["value"].startswith("{ctime}"))
        followed = self.listing("modules/m/d", links="follow", recurselimit=1, ignore=["dangling", "out"])
        self.assertEqual(list(followed), [".", "inside", "loop", "one", "skip.bak", "sub"])
        self.assertEqual(followed["inside"]["checksum"], followed["one"]["checksum"])
        self.assertNotIn("loop/one", self.listing("modules/m/d", links="follow", ignore=["dangling", "out"]))
        self.expect(self.node.get("file_metadatas/modules/m/d", recurse="true", max_files=3), 500, "max_files")

    def test_plugins_are_those_that_compiles_use(self):
        listed = self.listing("plugins", links="follow", ignore="out.rb")
        self.assertEqual(sorted(listed), [".", "facter", "facter/both.rb", "facter/n.rb", "facter/v.rb", "facter/w.rb"])
        self.assertIn(digest(b"from m"), listed["facter/both.rb"]["checksum"]["value"])
        self.assertEqual(self.node.get("file_content/plugins/facter/both.rb").text, "from m")
        for name in ("n", "v", "w"):
            self.assertEqual(self.node.get(f"file_content/plugins/facter/{name}.rb").text, name)
        for name in ("hidden", "vendored_n", "later_v"):
            self.expect(self.node.get(f"file_content/plugins/facter/{name}.rb"), 404)
        self.assertEqual(sorted(self.listing("plugins/facter")), [".", "both.rb", "n.rb", "v.rb", "w.rb"])
        self.assertEqual(list(self.listing("pluginfacts")), [".", "e.txt"])
        self.assertEqual([(name, item["type"]) for name, item in self.listing("locales").items()], [(".", "directory")])

    def test_no_path_or_link_leads_out(self):
        for key in ("modules/m/../manifests/init.pp", "modules/m/%2e%2e/manifests/init.pp", "share/..%2foutside/secret",
                    "modules/../m", "share/f%00", "plugins/../manifests/init.pp"):
            self.expect(self.node.get(f"file_content/{key}"), 400)
        for key in ("modules/m/d/out", "modules/m/out_directory/secret", "modules/m/up", "modules/linked/secret",
                    "plugins/out.rb", "share/beside", "own/other", "modules/m/d/dangling", "modules/m/d/dangling/f",
                    "modules/m/out_directory/absent"):
            for route in ("file_content", "file_metadata", "file_metadatas"):
                self.expect(self.node.get(f"{route}/{key}", links="follow"), 500, "a link leads nowhere, or")
            self.assertNotIn(digest(b"secret"), self.node.get(f"file_metadata/{key}").text)
        for key in (f"share/{self.site.path('outside/secret')}", "share/%252e%252e/outside/secret"):
            self.expect(self.node.get(f"file_content/{key}"), 404)
        self.expect(self.node.get("file_metadata/modules/m/out_directory/secret"), 500)
        for key in ("modules/m", "plugins"):
            self.expect(self.node.get(f"file_metadatas/{key}", links="follow", recurse="true"), 500)
        self.assertFalse([name for name in self.listing("modules/m") if "secret" in name])

    def test_a_link_may_lead_into_any_module_but_not_to_its_code_or_data(self):
        public = ("files/f", "scripts/s", "README", "assets/f")
        private = ("manifests/init.pp", "templates/t", "data/common.yaml", "hiera.yaml", "own/secrets/a.yaml",
                   ".git/HEAD", "assets/t.erb", "shared/a.yaml")
        self.site.code({**{f"modules/base/{name}": "text" for name in public + private}, "modules/web/files/f": "",
                        "modules/base/hiera.yaml": "{version: 5, defaults: {datadir: 'own/secrets/%{facts.site}'}}",
                        "hiera.yaml": "{version: 5, hierarchy: [{name: a, path: a, datadir: modules/base/shared}]}"},
                       "links")
        files = self.site.path("code/environments/links/modules/web/files")
        for number, name in enumerate(public + private + (".", "own", "assets", "../../hiera.yaml")):
            with self.subTest(name):
                (files / str(number)).symlink_to(f"../../base/{name}")
                answer = self.node.get(f"file_metadatas/modules/web/{number}", "links", links="follow", recurse="true")
                self.expect(answer, 200 if name in public else 500)
        self.assertEqual(self.node.get("file_content/modules/web/0", "links").text, "text")
        (files.parent / "scripts").symlink_to("manifests")
        self.site.code({"modules/web/manifests/init.pp": ""}, "links")
        self.expect(self.node.get("file_content/scripts/web/init.pp", "links"), 500)

    def test_what_cannot_be_read_or_named_is_an_error(self):
        code = self.site.code({"modules/m/files/closed/f": "", "modules/m/files/d/f": "", "modules/n/lib/f.rb": "",
                               os.fsdecode(b"modules/m/files/latin/\xe9"): ""}, "closed")
        for name in ("m/files/closed", "m/files/d/f", "n"):
            (code / "modules" / name).chmod(0o700)
        for key in ("modules/m/closed", "modules/m/closed/f", "modules/m/d", "modules/m/d/f", "plugins"):
            self.expect(self.node.get(f"file_metadatas/{key}", "closed", recurse="true"), 500, "ermission denied")
        self.expect(self.node.get("file_metadatas/modules/m/latin", "closed", recurse="true"), 500, "not UTF-8")

    def test_a_static_catalog_leaves_links_out_of_a_mount_to_the_agent(self):
        command = self.site.script("code_id", "echo one")
        site = self.new_site(code_id_command=command, code_content_command=command)
        code = site.code({"modules/m/files/plain": "", "modules/n/files/f": "", "manifests/site.pp": """
            ['plain', 'shared', 'out'].each |$name| {
              file { "/${name}": source => "puppet:///modules/m/${name}", links => follow }
            }"""})
        (code / "modules/m/files/shared").symlink_to("../../n/files/f")
        (code / "modules/m/files/out").symlink_to(command)
        answer = site.start().enrol(A).catalog(static_catalog="true", checksum_type="sha256")
        self.assertEqual(list(self.expect(answer, 200).data["metadata"]), ["/plain"])

    def test_a_static_catalog_can_be_pson(self):
        command = self.site.script("code_id", "echo one")
        site = self.new_site(code_id_command=command, code_content_command=command)
        site.code({"modules/m/files/raw": b"\xff", "manifests/site.pp": """
            file { '/inline': content => file('m/raw') }
            file { '/é': source => 'puppet:///modules/m/raw' }"""})
        answer = site.start().enrol(A).catalog(static_catalog="true", checksum_type="sha256",
                                               accept="application/json, text/pson")
        self.assertEqual(self.expect(answer, 200).headers["Content-Type"], "text/pson")
        metadata = json.loads(answer.body.decode("latin-1"))["metadata"]
        self.assertEqual([title.encode("latin-1") for title in metadata], ["/é".encode()])

    def test_a_checksum_may_take_longer_than_a_compile(self):
        site = self.new_site(compile_timeout=2)
        os.truncate(site.code({"modules/m/files/large": ""}) / "modules/m/files/large", 2 << 30)
        answer = site.start().enrol(A).get("file_metadata/modules/m/large", checksum_type="md5")
        self.expect(answer, 200, "{md5}a981130cf2b7e09f4686dc273cf7187e")

    def test_a_large_file_is_streamed(self):
        contents = random.Random(SEED).randbytes(1 << 20) * 40 + b"end"
        self.site.write("share/large", contents)
        before = self.node.metric("process_resident_memory_bytes")
        connection = self.node.connect()
        connection.request("GET", "/puppet/v3/file_content/share/large?environment=production")
        reply = connection.getresponse()
        start = reply.read(1 << 20)
        self.assertLess(self.node.metric("process_resident_memory_bytes") - before, 10 << 20)
        self.assertEqual(digest(start + reply.read()), digest(contents))
        # A client that leaves halfway harms nobody.
        connection.request("GET", "/puppet/v3/file_content/share/large?environment=production")
        connection.getresponse().close()
        connection.close()
        self.expect(self.node.get("file_content/share/f"), 200)

    def test_the_bucket(self):
        def ask(client, method, key, body=None, more=""):
            return client.ask(method, f"/puppet/v3/file_bucket_file/{key}?environment=production{more}", body)

        old, new = b"old\n", b"new\n"
        key = f"sha256/{digest(old)}"
        self.expect(ask(self.node, "HEAD", f"{key}//etc/x"), 404)
        self.expect(ask(self.node, "PUT", f"{key}//etc/x", new), 400, "do not have")
        self.expect(ask(self.node, "PUT", "sha256/abc//etc/x", old), 400)
        self.expect(ask(self.node, "PUT", f"{key}//etc/x", old), 200)
        self.expect(ask(self.node, "HEAD", f"{key}//etc/x"), 200)
        self.expect(ask(self.node, "HEAD", f"{key}//etc/y"), 404)
        self.assertEqual(ask(self.node, "GET", key).body, old)
        self.assertEqual(ask(self.site.administrator(), "GET", key).body, old)
        self.assertEqual(self.site.path(f"var/bucket/{'/'.join(digest(old)[:8])}/{digest(old)}/paths").read_text(),
                         "/etc/x\n")
        for method in ("GET", "HEAD"):
            self.expect(ask(self.other, method, key), 404)
        self.expect(ask(self.other, "PUT", f"sha256/{digest(new)}", new), 200)
        self.expect(ask(self.other, "GET", f"sha256/{digest(new)}", more=f"&diff_with={digest(old)}"), 404)
        self.expect(ask(self.other, "PUT", key, old), 200)
        self.expect(ask(self.other, "GET", f"sha256/{digest(new)}", more=f"&diff_with={digest(old)}"), 200, "-new",
                    "+old")
        self.expect(ask(self.node, "GET", key, more="&list_all=true"), 403)
