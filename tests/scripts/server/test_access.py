"""Who may ask what: the built-in rules, auth.conf, and the CA's routes."""
# needs: throwaway

import hashlib
import json
import signal
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import wait_for
from rig.needs import needs
from scripts.server.fixtures import ROLE_OID, Client, ServerTest, report_of

A, B = "a.example.com", "b.example.com"
DEBIANS_RULES = Path("/etc/puppet/puppetserver/conf.d/auth.conf")
EMPTY_SUM = hashlib.sha256(b"").hexdigest()
V3, CA = "/puppet/v3", "/puppet-ca/v1"

# Each built-in rule: the request, who is allowed, and the status that they get.
BUILT_IN = [
    ("GET", f"{V3}/catalog/{A}", None, "own", 200),
    ("POST", f"{V3}/catalog/{A}", "", "own", 200),
    ("GET", f"{V3}/node/{A}", None, "own", 200),
    ("PUT", f"{V3}/facts/{A}", {"name": A, "values": {}}, "own", 200),
    ("PUT", f"{V3}/report/{A}", report_of(A), "own", 200),
    ("GET", f"{V3}/file_metadata/modules/m/f", None, "certified", 200),
    ("GET", f"{V3}/file_metadatas/plugins", None, "certified", 200),
    ("GET", f"{V3}/file_content/modules/m/f", None, "certified", 200),
    ("GET", f"{V3}/static_file_content/modules/m/files/f", None, "certified", 400),
    ("PUT", f"{V3}/file_bucket_file/sha256/{EMPTY_SUM}", "", "certified", 200),
    ("GET", f"{V3}/environments", None, "certified", 200),
    ("GET", f"{CA}/certificate/ca", None, "everyone", 200),
    ("GET", f"{CA}/certificate/{A}", None, "everyone", 200),
    ("GET", f"{CA}/certificate_revocation_list/ca", None, "everyone", 200),
    ("GET", f"{CA}/certificate_request/absent", None, "everyone", 404),
    ("DELETE", f"{CA}/certificate_request/absent", None, "nobody", None),
    ("GET", f"{CA}/expirations", None, "certified", 200),
    ("POST", f"{CA}/certificate_renewal", "", "certified", 200),
    ("GET", f"{CA}/certificate_status/{A}", None, "administrator", 200),
    ("PUT", f"{CA}/certificate_status/absent", {"desired_state": "signed"}, "administrator", 404),
    ("DELETE", f"{CA}/certificate_status/absent", None, "administrator", 404),
    ("GET", f"{CA}/certificate_statuses/any_key", None, "administrator", 200),
    ("PUT", f"{CA}/clean", {"certnames": []}, "administrator", 200),
    ("PUT", f"{CA}/certificate_revocation_list", "junk", "administrator", 400),
    ("POST", f"{CA}/sign", {"certnames": []}, "administrator", 200),
    ("POST", f"{CA}/sign/all", "", "administrator", 200),
    ("GET", "/status/v1/simple", None, "everyone", 200),
    ("GET", "/status/v1/simple/server", None, "everyone", 200),
    ("GET", "/status/v1/services", None, "everyone", 200),
    ("GET", "/metrics", None, "certified", 200),
    ("DELETE", "/puppet-admin-api/v1/environment-cache", None, "nobody", None),
    ("DELETE", "/puppet-admin-api/v1/jruby-pool", None, "nobody", None),
    ("GET", f"{V3}/environment_classes", None, "nobody", None),
    ("POST", "/puppet/v4/catalog", {}, "nobody", None),
    ("GET", "/pdb/query/v4", None, "nobody", None),
]
AUDIENCES = {"everyone": {"stranger", A, B, "administrator"}, "certified": {A, B, "administrator"}, "own": {A},
             "administrator": {"administrator"}, "nobody": set()}


def rules_text(*rules, **more):
    return json.dumps({"authorization": {"version": 1, "rules": list(rules), **more}}, indent=1)


def rule(name, path, order=500, match=None, **entries):
    return {"name": name, "sort-order": order, "match-request": {"path": path, "type": "path", **(match or {})},
            **entries}


OPEN_CA = rule("ca", "/puppet-ca/", **{"allow-unauthenticated": True})


class Rules(ServerTest):
    def check_default_access(self, site):
        site.code({"modules/m/files/f": "x"})
        site.start()
        clients = {"stranger": site.stranger(), A: site.enrol(A), B: site.enrol(B),
                   "administrator": site.administrator()}
        for who, client in clients.items():
            connection = client.connect()
            for method, path, body, audience, status in BUILT_IN:
                with self.subTest(method=method, path=path, who=who):
                    answer = client.ask(method, path + "?environment=production", body, over=connection)
                    if who in AUDIENCES[audience]:
                        self.expect(answer, status)
                    else:
                        self.expect(answer, 403, f"Forbidden request: {path} (method :{method.lower()})")
            connection.close()

    def test_built_in_rules(self):
        self.check_default_access(self.new_site())

    @needs("puppetserver")
    def test_puppetservers_own_file_gives_the_same(self):
        site = self.new_site()
        site.write("conf/puppetserver/conf.d/auth.conf", DEBIANS_RULES.read_bytes())
        self.check_default_access(site)
        self.assertIn("conf.d/auth.conf", site.log)

    def test_a_node_is_only_itself(self):
        site = self.new_site(allow_subject_alt_names="true").start()
        node = site.enrol(A, f"subjectAltName=DNS:{B}")
        for name in (B, A.upper(), "*", f"{A}/", f"{A}%2F", f"{B}/{A}"):
            self.assertEqual(node.get(f"catalog/{name}").status, 403, name)
        for name in (f"{A}/../{B}", f"{A}%0A{B}", f"{A}%00", "%ff", f"/{A}", f"%2F{A}"):
            self.assertEqual(node.get(f"catalog/{name}").status, 400, name)
        self.expect(node.get(f"node//{A}"), 400, "slash")
        for route, document in (("facts", {"name": f"/{A}", "values": {}}), ("report", report_of(f"/{A}"))):
            self.expect(node.ask("PUT", f"{V3}/{route}//{A}?environment=production", document), 400, "slash")
        self.expect(node.ask("PUT", f"{V3}/report/{A}?environment=production", report_of(B)), 400, "host")
        self.expect(node.ask("PUT", f"{V3}/facts/{A}?environment=production", {"name": B, "values": {}}), 400, "name")
        misnamed = node.get(f"catalog/{A}", facts_format="application/json",
                            facts=json.dumps({"name": B, "values": {}}))
        self.expect(misnamed, 500, f"with the facts of '{B}'")
        self.assertNotIn(B, site.run("nodes").stdout)
        forged = {"X-Client-DN": f"CN={A}", "X-Client-Verify": "SUCCESS"}
        self.expect(site.stranger().ask("GET", f"{V3}/catalog/{A}?environment=production", headers=forged), 403)

    def test_each_form_of_rule(self):
        site = self.new_site(allow_subject_alt_names="true")
        files = f"{V3}/file_content/modules/m/"
        forms = {
            "name": ({"allow": "A.example.com"}, {A}),
            "list": ({"allow": [A, {"certname": "c.other.org"}]}, {A, "c.other.org"}),
            "domain": ({"allow": "*.example.com"}, {A, B}),
            "pattern": ({"allow": r"/^[bc]\./"}, {B, "c.other.org"}),
            "denial": ({"allow": "*", "deny": B}, {A, "c.other.org"}),
            "extension": ({"allow": {"extensions": {"pp_role": ["web", "mail"]}}}, {A}),
            "oid": ({"allow": "*", "deny": {"extensions": {ROLE_OID: "web"}}}, {B, "c.other.org"}),
            "all_extensions": ({"allow": {"extensions": {"pp_role": "web", "pp_zone": "z"}}}, set()),
            "alt_name": ({"allow": "alias.other.org"}, {"c.other.org"}),
            "by_alt_name": ({"allow": {"extensions": {"subject-alt-name": {"dns-name": "alias.other.org"}}}},
                            {"c.other.org"}),
            "open": ({"allow-unauthenticated": True}, {A, B, "c.other.org", None}),
            "wrong_method": ({"allow": "*", "match": {"method": ["put", "DELETE"]}}, set()),
            "field": ({"allow": "*", "match": {"query-params": {"environment": ["production"]}}},
                      {A, B, "c.other.org"}),
            "wrong_field": ({"allow": "*", "match": {"query-params": {"environment": "test"}}}, set()),
        }
        site.code({f"modules/m/files/{name}": "x" for name in [*forms, "host_a", "first", "z/secret"]})
        site.write("conf/auth.conf", rules_text(
            OPEN_CA, *(rule(name, files + name, **form) for name, (form, _) in forms.items()),
            rule("captured", f"^{files}host_(\\w)$", match={"type": "regex"}, allow="$1.example.com"),
            rule("late", files + "first", 20, deny="*"), rule("z early", files + "first", 10, deny="*"),
            rule("a early", files + "first", 10, allow=B),
            rule("secret", files + "z/secret", 1, deny="*"), rule("the rest of z", files + "z", allow="*")))
        site.start()
        clients = [site.enrol(A, f"{ROLE_OID}=ASN1:UTF8String:web"), site.enrol(B), site.stranger(),
                   site.enrol("c.other.org", "subjectAltName=DNS:alias.other.org")]
        wanted = {name: allowed for name, (_, allowed) in forms.items()}
        for name, allowed in {**wanted, "host_a": {A}, "first": {B}, "z/secret": set(), "z//secret": set()}.items():
            got = {client.name: client.get(f"file_content/modules/m/{name}").status for client in clients}
            self.assertEqual(got, {who: 200 if who in allowed else 403 for who in got}, name)
        self.expect(clients[0].catalog(), 403)
        self.expect(clients[0].ask("GET", "/metrics"), 403)

    def test_a_rule_about_an_environment_sees_the_one_that_is_served(self):
        site = self.new_site()
        site.code({"manifests/site.pp": ""}, "secret")
        site.write("conf/auth.conf", rules_text(
            OPEN_CA, rule("no", V3, 1, {"query-params": {"environment": "secret"}}, deny="*"),
            rule("yes", V3, allow="*")))
        node = site.start().enrol(A)
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        self.expect(node.ask("POST", f"{V3}/catalog/{A}", "environment=secret", form), 403)
        self.expect(node.get(f"catalog/{A}", environment=["production", "secret"]), 400)
        both = node.ask("POST", f"{V3}/catalog/{A}?environment=production", "environment=secret", form)
        self.assertEqual(both.data["environment"], "production")

    def test_what_cannot_be_honoured_stops_the_start(self):
        site = self.new_site()
        for text, words in [
                (rules_text(rule("r", "/", allow={"rbac": {"permission": "a:b:c"}})), "cannot have the key 'rbac'"),
                (rules_text(rule("r", "/", allow="*", denny=A)), "did you mean 'deny'"),
                (rules_text(rule("r", "/", allow="*", match={"headers": {}})), "cannot have the key 'headers'"),
                (rules_text(rule("r", "/", allow="10.0.0.0/8")), "is not a name"),
                (rules_text(rule("r", "/", allow="$1")), "no group for '$1'"),
                (rules_text(rule("r", "(", match={"type": "regex"}, allow="*")), "the rule 'r'"),
                (rules_text(rule("r", r"\Qa\E", match={"type": "regex"}, deny="*")), r"'\Q' is not supported"),
                (rules_text(rule("r", "/", match={"method": "patch"}, allow="*")), "not 'patch'"),
                (rules_text(rule("r", "/", deny={"extensions": {"pp_rol": "x"}})), "pp_rol"),
                (rules_text(rule("r", "/", deny=A, **{"allow-unauthenticated": True})), "allow-unauthenticated"),
                (rules_text(rule("r", "/", 1000, allow="*")), "sort-order"),
                (rules_text(rule("r", "/", allow="*"), rule("r", "/a", allow="*")), "the same name"),
                (rules_text(**{"allow-header-cert-info": True}), "allow-header-cert-info"),
                ("authorization: { version: 2, rules: [] }", "'version' must be 1"),
                ("path /puppet/v3\nauth yes\nallow *\n", "Puppet 5"),
                ("authorization: {", "line: 1"),
                ("", "no section 'authorization'")]:
            with self.subTest(words):
                site.write("conf/auth.conf", text)
                done = site.run("server", check=False)
                self.assertEqual(done.returncode, 1)
                self.assertIn(words, done.stderr)
                self.assertIn("auth.conf", done.stderr)

    def test_hangup_takes_new_rules_unless_they_are_faulty(self):
        site = self.new_site().start()
        node = site.enrol(A)
        site.write("conf/auth.conf", "nonsense {")
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "Not restarting" in site.log, "the refusal")
        self.expect(node.catalog(), 200)
        windows = "\ufeff" + rules_text(rule("caché", "/puppet-admin-api/", allow=A)).replace("\n", "\r\n")
        site.write("conf/auth.conf", windows)
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "Restarting" in site.log, "the restart")
        self.expect(node.ask("DELETE", "/puppet-admin-api/v1/environment-cache"), 204)
        self.expect(node.catalog(), 403)


class Authority(ServerTest):
    def test_signing_revoking_and_cleaning(self):
        site = self.new_site(autosign="false").start()
        stranger, administrator = site.stranger(), site.administrator()
        status = f"{CA}/certificate_status/{A}"
        self.expect(site.submit(A), 200)
        self.expect(stranger.ask("PUT", f"{CA}/certificate_request/{B}", "junk"), 400)
        self.expect(stranger.ask("GET", f"{CA}/certificate/{A}"), 404)
        waiting = administrator.ask("GET", f"{CA}/certificate_statuses/any_key?state=requested").data
        self.assertEqual([item["name"] for item in waiting], [A])
        self.expect(administrator.ask("PUT", status, {"desired_state": "revoked"}), 409)
        self.expect(administrator.ask("PUT", status, {"desired_state": "lost"}), 400)
        self.expect(administrator.ask("PUT", status, {"desired_state": "signed", "cert_ttl": 86400}), 204)
        self.expect(site.collect(A).catalog(), 200)
        self.expect(administrator.ask("PUT", status, {"desired_state": "revoked"}), 204)
        self.assertEqual(administrator.ask("GET", status).data["state"], "revoked")
        self.expect(administrator.ask("DELETE", status), 204)
        self.expect(administrator.ask("GET", status), 404)

        self.expect(site.submit(A), 200)
        self.expect(site.submit(B), 200)
        outcome = administrator.ask("POST", f"{CA}/sign", {"certnames": [A, "absent"]}).data
        self.assertEqual(outcome, {"signed": [A], "no-csr": ["absent"], "signing-errors": []})
        self.assertEqual(administrator.ask("POST", f"{CA}/sign/all", "").data["signed"], [B])
        self.expect(administrator.ask("PUT", f"{CA}/clean", {"certnames": [B, "absent"]}), 200, "absent")
        self.expect(stranger.ask("GET", f"{CA}/certificate/{B}"), 404)

    @needs("puppetserver")
    def test_puppetservers_own_command(self):
        site = self.new_site(autosign="false").start()
        site.configure(server="localhost", ca_server="localhost", serverport=site.port, ca_port=site.port)

        def command(*words):
            return subprocess.check_output(["puppetserver", "ca", *words, "--config", site.path("conf/puppet.conf")],
                                           text=True)

        self.expect(site.submit(A), 200)
        self.assertIn(A, command("list"))
        command("sign", "--certname", A)
        self.expect(site.collect(A).catalog(), 200)
        command("clean", "--certname", A)
        self.expect(site.stranger().ask("GET", f"{CA}/certificate/{A}"), 404)

    def test_autosigning_gives_nobody_the_right_to_administer(self):
        site = self.new_site().start()
        self.expect(site.submit(A, "1.3.6.1.4.1.34380.1.3.39=ASN1:UTF8String:true"), 400)
        self.expect(site.stranger().ask("GET", f"{CA}/certificate/{A}"), 404)

    def test_revocation_reaches_open_connections_and_old_sessions(self):
        site = self.new_site().start()
        node, other = site.enrol(A), site.enrol(B)
        connection = node.connect()
        self.expect(node.catalog(over=connection), 200)
        session = connection.sock.session
        site.run("ca", "revoke", "--certname", A)
        self.expect(node.catalog(over=connection), 403, "revoked")
        with self.assertRaises((ssl.SSLError, ConnectionError)):
            node.catalog()
        self.expect(other.catalog(), 200)
        connection.sock = node.context.wrap_socket(socket.create_connection(("localhost", site.port)),
                                                   server_hostname="localhost", session=session)
        self.assertTrue(connection.sock.session_reused)
        self.expect(node.catalog(over=connection), 403, "revoked")

    def test_a_revoked_client_is_told_why(self):
        site = self.new_site().start()
        node = site.enrol(A)
        site.run("ca", "revoke", "--certname", A)
        connection = node.connect()
        self.addCleanup(connection.close)
        wait_for(lambda: site.administrator().metric("bunraku_connections") == 1, "the server to drop the connection")
        with self.assertRaisesRegex(ssl.SSLError, "revoked"):
            node.catalog(over=connection, facts={"padding": "x" * 20000})

    def test_a_certificate_from_elsewhere_is_refused(self):
        site = self.new_site().start()
        key, certificate = site.path("own.key"), site.path("own.pem")
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", key, "-out", certificate,
                        "-subj", f"/CN={A}"], check=True, capture_output=True)
        with self.assertRaises((ssl.SSLError, ConnectionError)):
            Client(site, A, certificate, key).catalog()

    def test_renewal_and_conditional_fetches(self):
        site = self.new_site().start()
        node = site.enrol(A)
        renewed = self.expect(node.ask("POST", f"{CA}/certificate_renewal", ""), 200).body
        self.assertNotEqual(renewed, node.certificate.read_bytes())
        self.expect(Client(site, A, site.write("renewed.pem", renewed), node.key).catalog(), 200)
        for path in (f"{CA}/certificate/ca", f"{CA}/certificate_revocation_list/ca"):
            modified = node.ask("GET", path).headers["Last-Modified"]
            self.expect(node.ask("GET", path, headers={"If-Modified-Since": modified}), 304)
            self.expect(node.ask("GET", path, headers={"If-Modified-Since": "Sat, 01 Jan 2000 00:00:00 GMT"}), 200,
                        "BEGIN")

    def test_concurrent_enrolment_reuses_no_serial_number(self):
        site = self.new_site().start()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(site.enrol, [f"n{number}.example.com" for number in range(16)]))
        statuses = site.administrator().ask("GET", f"{CA}/certificate_statuses/any_key").data
        self.assertEqual(len({item["serial_number"] for item in statuses}), 17)
