"""Module code is never root, and cannot read the keys, however the server was started."""
# needs: throwaway

import ctypes
import os
import pwd
import re
import shutil
import signal
import ssl
import struct
import subprocess
from pathlib import Path

from rig import PROGRAM, TIMEOUT, wait_for
from rig.servers import Handler, stand_in, tls_context
from scripts.server.fixtures import ServerTest, children, make_repository

A = "a.example.com"
HOST_KEY = "ssl/private_keys/puppet.example.com.pem"
KEYS = ["ca/ca_key.pem", "ca/root_key.pem", "ca/ca_key.pem.bak", HOST_KEY]
RUNS_FACTS = {
    "manifests/site.pp":
        "notify { inline_template('<%= begin; eval(@ruby); rescue SystemCallError; $!.class; end %>'): }",
    "modules/m/files/f": "served"}


def give(owner, *paths):
    subprocess.run(["chown", "-R", f"{owner}:", *paths], check=True)


def without_landlock():
    """Makes landlock_create_ruleset fail with ENOSYS, as an older kernel does."""
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in (
        (0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 | 38), (0x06, 0, 0, 0x7FFF0000))))
    header = ctypes.create_string_buffer(struct.pack("HP", 4, ctypes.addressof(program)))
    assert ctypes.CDLL(None).prctl(22, ctypes.c_ulong(2), header, 0, 0) == 0


def memory_of(process):
    with open(f"/proc/{process}/mem", "rb") as memory:
        for line in Path(f"/proc/{process}/maps").read_text().splitlines():
            start, end = (int(word, 16) for word in line.split()[0].split("-"))
            # What is larger has only been reserved.
            if line.split()[1].startswith("rw") and end - start <= 1 << 28:
                memory.seek(start)
                yield memory.read(end - start)


class Confined(ServerTest):
    @classmethod
    def setUpClass(cls):
        if subprocess.run(["id", "puppet"], capture_output=True).returncode != 0:
            subprocess.run(["useradd", "--system", "--user-group", "puppet"], check=True)

    def adopted_site(self, prefix=(), owner="puppet", **settings):
        """As puppetserver leaves it: the keys, the code and an eyaml key are all its account's alone."""
        site = self.new_site(**settings)
        site.code(RUNS_FACTS)
        shutil.copy(site.path("ca/ca_key.pem"), site.path("ca/ca_key.pem.bak"))
        site.write("eyaml/private_key.pem", "eyaml key", 0o400)
        give(owner, site.root)
        site.path("code").chmod(0o700)
        plain = site.command
        site.command = lambda *words: [*prefix, *plain(*words)]
        return site

    def start(self, site):
        self.site, self.node = site, site.start().enrol(A)

    def ruby(self, code):
        return self.node.catalog(facts={"ruby": code}).notices[0]

    def read(self, path):
        return self.ruby(f"File.read('{self.site.path(path)}')")

    def assert_confined(self, account):
        uid = pwd.getpwnam(account).pw_uid
        status = self.ruby("File.read('/proc/self/status')")
        self.assertRegex(status, rf"Uid:(\t{uid}){{4}}\n")
        self.assertRegex(status, r"CapPrm:\t0+\n(.*\n)*NoNewPrivs:\t1")
        self.assertEqual(self.ruby("[Process.gid, *Process.groups].include?(0)"), "false")
        self.assertEqual(self.read("eyaml/private_key.pem"), "eyaml key")
        self.assertEqual(self.read("ca/ca_crl.pem"), self.site.path("ca/ca_crl.pem").read_text())
        self.assertIn("CERTIFICATE", self.read(f"ca/signed/{A}.pem"))
        root = self.site.root
        for key in KEYS:
            self.assertEqual(self.read(key), "Errno::EACCES", key)
            self.assertEqual(self.ruby(f"[`cat {root}/{key} 2>/dev/null`]"), '[""]', key)
            self.assertRegex(self.ruby(f"File.link('{root}/{key}', '{root}/eyaml/link')"), "^Errno::")
        for change in (f"File.rename('{root}/ssl', '{root}/moved')", f"File.rename('{root}/ca', '{root}/moved')",
                       f"File.write('{root}/conf/puppet.conf', '')", f"File.write('{root}/conf/autosign.conf', '')",
                       f"File.write('{root}/ca/ca_crt.pem', '')"):
            self.assertRegex(self.ruby(change), "^Errno::", change)
        self.assert_no_way_through_processes(uid)
        self.assertEqual(self.node.get("file_content/modules/m/f").text, "served")
        self.expect(self.node.report(), 200)
        self.assertNotIn("Error", self.site.log)

    def assert_no_way_through_processes(self, uid):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=uid, group=pwd.getpwuid(uid).pw_gid) as neighbour:
            front = self.site.process.pid
            others = [neighbour.pid, front, *children(front), *self.site.workers("enrolment")]
            self.assertEqual(len(others), 4)
            for process in others:
                for path in (f"root{self.site.root}/ca/ca_key.pem", "mem"):
                    self.assertEqual(self.ruby(f"File.open('/proc/{process}/{path}')"), "Errno::EACCES", path)

    def test_started_by_root(self):
        site = self.adopted_site()
        plain = site.command
        careless = 'cd "$0" && exec "$@" 7<ca_key.pem <ca_key.pem'
        site.command = lambda *words: ["sh", "-c", careless, site.path("ca"), *plain(*words)]
        self.start(site)
        self.assert_confined("puppet")
        self.assertEqual(self.ruby("File.read('ca_key.pem')"), "Errno::EACCES")
        self.assertEqual(self.ruby(f"File.write('{site.root}/var/lib/plugin.rb', '')"), "Errno::EROFS")
        worker, = site.workers()
        self.assertFalse([path for path in Path(f"/proc/{worker}/fd").iterdir() if "key" in os.readlink(path)])
        memory = list(memory_of(worker))
        self.assertTrue(any(b"BUNRAKU=" in part for part in memory))
        for key in KEYS:
            line = site.path(key).read_bytes().splitlines()[10]
            self.assertFalse(any(line in part for part in memory), key)

    def test_with_the_setting_user_also_after_a_reload(self):
        self.start(self.adopted_site(user="puppet"))
        self.assert_confined("puppet")
        self.site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.site.log.count("Listening on") == 2, "the reload")
        self.site.enrol("b.example.com")
        self.assert_confined("puppet")

    def test_user_needs_no_set_up_and_root_is_not_one(self):
        for user, account in (("nobody", "nobody"), ("root", "puppet")):
            site = self.new_site(user=user)
            for directory in ("ca", "ssl"):
                shutil.rmtree(site.path(directory))
            site.code(RUNS_FACTS)
            self.start(site)
            self.assertEqual(self.ruby("`id -un`.strip"), account)

    def test_without_the_account_puppet(self):
        passwd = Path("/etc/passwd")
        self.addCleanup(passwd.write_text, passwd.read_text())
        passwd.write_text(re.sub(r"(?m)^(puppet|bunraku):.*\n", "", passwd.read_text()))
        self.start(self.adopted_site(owner="nobody"))
        self.assert_confined("nobody")

    def test_in_a_container_that_allows_no_mounts(self):
        self.start(self.adopted_site(["setpriv", "--bounding-set=-sys_admin"]))
        self.assert_confined("puppet")

    def test_started_by_an_ordinary_user(self):
        site = self.adopted_site(["setpriv", "--reuid=puppet", "--regid=puppet", "--clear-groups"])
        # The store's directory is then one of those above the keys.
        site.configure(vardir=site.root)
        self.start(site)
        self.assert_confined("puppet")
        site.write("conf/added", "added")
        self.assertEqual(self.read("conf/added"), "added")

    def test_it_refuses_to_start_where_it_cannot_hide_the_keys(self):
        site = self.adopted_site(["setpriv", "--bounding-set=-sys_admin"])
        refused = subprocess.run(site.command("server"), capture_output=True, text=True, timeout=TIMEOUT,
                                 preexec_fn=without_landlock)
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stderr, r"could read \S+/ca_key.pem(.*\n)+.*hide_keys = false")
        site.configure(hide_keys="false")
        self.start(site)
        self.assertIn("PRIVATE KEY", self.read(HOST_KEY))
        self.assertEqual(self.ruby("`id -un`.strip"), "puppet")

    def test_a_new_revocation_list_and_keys_behind_links(self):
        site = self.adopted_site()
        site.path("vault").mkdir()
        site.path("ca/ca_key.pem").rename(site.path("vault/key"))
        site.path("ca/ca_key.pem").symlink_to(site.path("vault/key"))
        self.start(site)
        self.assertEqual([self.read("ca/ca_key.pem"), self.read("vault/key")], ["Errno::EACCES"] * 2)
        before = self.read("ca/ca_crl.pem")
        site.enrol("b.example.com")
        site.run("ca", "revoke", "b.example.com")
        self.assertNotEqual(self.read("ca/ca_crl.pem"), before)

    def test_a_worker_cannot_borrow_the_front_process(self):
        """Module code can write any reply to its worker's socket."""
        self.start(self.adopted_site())
        key = self.site.path("ca/ca_key.pem")
        status = key.stat()
        stamp = struct.pack("QQqqq", status.st_dev, status.st_ino, status.st_size, *divmod(status.st_ctime_ns, 10**9))

        def text(value):
            return struct.pack("I", len(value)) + value.encode()

        # An Answer that names a key, and a Forward to the CA; the fields are those of `reply_members`.
        for file, kind, route in ((str(key), 0, ""), ("", 3, "certificate_statuses")):
            reply = (struct.pack("i", 200 if file else 0) + text("") * 2 + text(file) + stamp + bytes([kind])
                     + text(route) + text("production") + text("") * 2)
            frame = (struct.pack("=BI", 0, len(reply)) + reply).hex()
            answer = self.node.catalog(facts={"ruby": f"""
                number = (3..20).find {{ |n| File.socket?("/proc/self/fd/#{{n}}") }}
                IO.for_fd(number).syswrite(['{frame}'].pack('H*')); exit!(0)"""})
            self.expect(answer, 500, "more than it may have")

    def test_what_the_account_cannot_read_is_named(self):
        site = self.new_site()
        site.code({"manifests/site.pp": "", "modules/m/files/closed/f": "", "modules/m/files/private": ""})
        files = site.path("code/environments/production/modules/m/files")
        (files / "closed").chmod(0o700)
        (files / "private").chmod(0o600)
        site.write("conf/hiera.yaml", "version: 5", 0o600)
        self.start(site)
        self.assertRegex(site.log, r"cannot read \S+/hiera.yaml.*the user puppet")
        for route, path in (("content", "private"), ("metadata", "private"), ("content", "closed/f"),
                            ("metadatas", "closed")):
            answer = self.node.get(f"file_{route}/modules/m/{path}", recurse="true")
            self.expect(answer, 500, str(files / path.split("/")[0]), "the user puppet")

    def test_state_that_root_made_is_taken_over_and_planted_links_are_not(self):
        site = self.new_site()
        old = site.write(f"var/reports/{A}/209901010000.yaml", "---\n", 0o640)
        target = site.write("elsewhere/file", "", 0o600)
        site.path("elsewhere").chmod(0o700)
        site.path("var/bucket").symlink_to(target.parent)
        os.chown(site.path("var/bucket"), pwd.getpwnam("puppet").pw_uid, -1, follow_symlinks=False)
        site.path("var/reports/hard").hardlink_to(target)
        site.path("var/reports/soft").symlink_to(target.parent)
        self.start(site)
        self.expect(self.node.report(), 200)
        self.assertEqual(len(list(old.parent.iterdir())), 2)
        self.assertEqual([target.owner(), target.parent.owner()], ["root", "root"])
        site.stop()
        give("root", site.path("var/store.sqlite3"))
        self.expect(self.node.at(site.start()).report(), 200)

    def test_what_root_left_in_puppetservers_directories_is_taken_over(self):
        site = self.new_site()
        for directory in ("var/reports", "var/bucket/0"):
            site.path(directory).mkdir(parents=True)
        give("puppet", site.path("var"))
        old = site.write(f"var/reports/{A}/209901010000.yaml", "---\n", 0o640)
        backup = site.write("var/bucket/0/1/contents", "backup", 0o440)
        self.start(site)
        self.expect(self.node.report(), 200)
        self.assertEqual(len(list(old.parent.iterdir())), 2)
        self.assertEqual([backup.owner(), backup.parent.owner()], ["puppet", "puppet"])

    def apply_as_root(self):
        return subprocess.run(self.site.command("apply", "--node_name_value", A, "--reports", "store", "-e", ""),
                              capture_output=True, text=True, timeout=TIMEOUT, check=True)

    def test_roots_apply_leaves_the_server_its_report_directory(self):
        self.start(self.adopted_site())
        self.apply_as_root()
        self.expect(self.node.report(), 200)
        self.assertEqual(sorted(path.owner() for path in self.site.path(f"var/reports/{A}").iterdir()),
                         ["puppet", "root"])

    def test_root_obeys_no_record_that_module_code_has_left(self):
        self.start(self.adopted_site())
        target = self.site.write("roots/file", "old")
        record = f"bunraku-undo 1 {target.stat().st_ino} 0 {len(str(target))} 3 3 3\n{target}newoldold"
        self.ruby(f"""require 'fileutils'
            {{ 'overwrites/x.undo' => '{record}', 'pending_refreshes/x.jsonl' => '' }}.each do |name, text|
              FileUtils.mkdir_p(File.dirname(path = "{self.site.root}/var/state/#{{name}}"))
              File.write(path, text)
            end""")
        errors = self.apply_as_root().stderr
        self.assertEqual(target.read_text(), "old")
        for name in ("x.undo", "x.jsonl"):
            self.assertIn(f"{name} belongs to another user", errors)

    def test_root_writes_no_log_through_a_planted_link(self):
        site = self.adopted_site()
        target = site.write("roots file", "")
        site.path("log").mkdir()
        give("puppet", site.path("log"))
        self.start(site)
        self.ruby(f"File.symlink('{target}', '{site.root}/log/new'); File.rename('{site.root}/log/new', "
                  f"'{site.root}/log/access.log')")
        wait_for(lambda: "another user's link" in site.log, "the link to be noticed")
        self.expect(self.node.report(), 200)
        self.assertEqual(target.read_text(), "")
        os.chown(site.path("log/access.log"), 0, 0, follow_symlinks=False)
        wait_for(lambda: self.node.report() and target.read_text(), "root's own link to be followed")

    def test_a_program_in_a_closed_home_directory(self):
        prefix = Path(PROGRAM).parents[1]
        site = self.adopted_site()
        site.write("home/secret", "secret")
        site.path("home").chmod(0o700)
        for name in ("bin/bunraku", "lib/bunraku/bunraku-ruby.so"):
            site.path(f"home/build/{name}").parent.mkdir(parents=True)
            shutil.copy(prefix / name, site.path(f"home/build/{name}"))
        site.path("home/build/share").symlink_to(prefix / "share")
        plain = site.command
        site.command = lambda *words: [site.path("home/build/bin/bunraku"), *plain(*words)[1:]]
        self.start(site)
        self.assertEqual(self.read("home/secret"), "Errno::EACCES")

    def test_a_site_in_a_directory_that_only_root_can_enter(self):
        site = self.new_site()
        site.code(RUNS_FACTS)
        site.write("unrelated", "secret")
        site.root.chmod(0o700)
        self.start(site)
        self.assertEqual([self.read("unrelated"), self.read("ca/ca_key.pem")], ["Errno::EACCES"] * 2)
        self.expect(self.node.report(), 200)
        site.path("code").rename(site.path("old code"))
        site.code({"manifests/site.pp": "notify { 'new': }"})
        self.assertEqual(self.node.catalog().notices, ["new"])
        self.assertNotIn("Error", site.log)

    def test_roots_umask_closes_no_new_directory_to_the_account(self):
        site = self.new_site()
        site.configure(vardir=site.path("new/var"))
        plain = site.command
        site.command = lambda *words: ["sh", "-c", 'umask 077 && exec "$@"', "sh", *plain(*words)]
        self.start(site)
        self.expect(self.node.report(), 200)
        self.assertEqual(site.path("new").stat().st_mode & 0o777, 0o755)
        self.assertNotIn("Error", site.log)

    def test_git_works_in_an_environment_that_root_has_deployed(self):
        site = self.new_site()
        git = f"#!/bin/sh\ncd {site.root}/code/environments/$1 && exec git "
        site.configure(code_id_command=site.write("id", git + "rev-parse HEAD", 0o755),
                       code_content_command=site.write("content", git + "show $2:$3", 0o755))
        make_repository(site, {"environment.conf": f"config_version = {site.path('id')} $environment",
                               "site/m/files/f": "served"})
        commit = subprocess.check_output([site.path("id"), "production"], text=True).strip()
        self.start(site)
        catalog = self.node.catalog().data
        self.assertEqual([catalog.get("version"), catalog.get("code_id")], [commit, commit], catalog)
        self.assertEqual(self.node.get("static_file_content/site/m/files/f", code_id=commit).text, "served")

    def test_puppetdb_and_reporturl_still_see_the_servers_certificate(self):
        site = self.adopted_site(storeconfigs="true", reports="http")
        posts = []

        class Receiver(Handler):
            def do_POST(self):
                self.read_body()
                posts.append((self.path.split("?")[0], self.connection.getpeercert()["subject"][0][0][1]))
                self.reply(200, b'[{"certname": "from puppetdb"}]')

        tls = tls_context(site.path("ssl/certs/puppet.example.com.pem"), site.path(HOST_KEY),
                          site.path("ssl/certs/ca.pem"), ssl.CERT_REQUIRED)
        receiver = stand_in(self, Receiver, tls)
        url = f"https://localhost:{receiver.server_port}"
        site.write("conf/puppetdb.conf", f"[main]\nserver_urls = {url}\n")
        site.configure(reporturl=f"{url}/upload")
        site.code({"manifests/site.pp": "notify { puppetdb_query('nodes {}')[0]['certname']: }"}, "queries")
        self.start(site)
        self.assertEqual(self.node.catalog("queries").notices, ["from puppetdb"])
        self.assertEqual(self.read(HOST_KEY), "Errno::EACCES")
        self.expect(self.node.report(), 200)
        self.assertEqual(set(posts),
                         {(path, "puppet.example.com") for path in ("/pdb/query/v4", "/pdb/cmd/v1", "/upload")})
