"""Encrypted values: stand-ins by default, and real ones that are hidden where a stand-in will not do."""

import base64
import hashlib
import json
import re
import subprocess
import textwrap

from scripts.preview.fixtures import RepositoryTest

SITE = "manifests/site.pp"
DATA = "data/secrets.eyaml"
NODE = "a.example.com"
OLD, NEW = "Secret-qvxzjk31wp", "Secret-mfyhtr86ln"
STAND_IN = r"encrypted_[0-9a-f]{12}"
# What the manifest below makes of a value, by means that nothing could recognise from the result.
DERIVING = """
    file { '/plain': content => "user=app\\npassword=${pw}\\nport=PORT\\n" }
    file { '/derived':
      content => inline_template("top\\n<%= @pw.reverse %>\\n<%= @pw.tr('a-z', 'n-za-m') %>\\nPORT\\n") }
    notify { 'salted': message => sha256("salt${pw}") }
    notify { 'piece': message => { 'tail' => $pw[-3, 3], 'port' => 'PORT' } }
    exec { "/bin/login ${md5("salt${pw}")}": }
    notify { 'innocent': message => 'port PORT' }
    notice("logged ${pw}")
    """


def derived(secret):
    rotated = secret.translate(str.maketrans("abcdefghijklmnopqrstuvwxyz", "nopqrstuvwxyzabcdefghijklm"))
    salted = f"salt{secret}".encode()
    return [secret[7:13], secret[::-1][:8], rotated[7:], hashlib.sha256(salted).hexdigest()[:16],
            hashlib.md5(salted).hexdigest()[:16], f'"{secret[-3:]}"', f'\\"{secret[-3:]}\\"']


class EyamlTest(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.key, self.certificate = self.scratch / "key.pem", self.scratch / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:1024", "-nodes", "-subj", "/CN=site", "-keyout",
                        self.key, "-out", self.certificate], check=True, capture_output=True)
        options = {"pkcs7_private_key": str(self.key), "pkcs7_public_key": str(self.certificate)}
        self.write({"hiera.yaml": json.dumps({"version": 5, "hierarchy": [
            {"name": "secrets", "lookup_key": "eyaml_lookup_key", "path": "secrets.eyaml", "options": options},
            {"name": "common", "path": "common.yaml"}]})})
        self.nodes("a")

    def seal(self, text):
        der = subprocess.check_output(["openssl", "smime", "-encrypt", "-binary", "-aes256", "-outform", "DER",
                                       self.certificate], input=text.encode())
        return f"ENC[PKCS7,{base64.b64encode(der).decode()}]"

    def secrets(self, **values):
        self.write({DATA: "".join(f"{name}: {self.seal(text)}\n" for name, text in values.items())})

    def site(self, lookup, port="80"):
        self.write({SITE: f"$pw = {lookup}\n" + DERIVING.replace("PORT", port)})

    def all_of_diff(self, status, *arguments):
        return "".join(self.bunraku(status, "diff", *arguments, form) + self.errors
                       for form in ("--json", "--markdown", "--html", "--verbose"))

    def all_of_why(self, status=0):
        return "".join(self.bunraku(status, "why", NODE, thing, form) + self.errors
                       for thing in ("pw", "File[/plain]", "File[/derived]", "Notify[salted]", "Notify[piece]")
                       for form in ("--json", "--verbose"))

    def assertHidden(self, output, *secrets):
        for form in (form for secret in secrets for form in derived(secret)):
            self.assertNotIn(form, output)


class StandIns(EyamlTest):
    def test_a_rotation_shows_with_or_without_the_key(self):
        self.site("lookup('pw')")
        self.secrets(pw=OLD)
        self.commit()
        self.bunraku(0, "diff")
        self.secrets(pw=NEW)
        with_key = self.all_of_diff(2) + self.all_of_why() + self.bunraku(0, "check")
        self.assertHidden(with_key, OLD, NEW)
        old, new = re.search(f"-password=({STAND_IN})\n *\\+password=({STAND_IN})", with_key).groups()
        self.assertNotEqual(old, new)
        self.assertIn(f'value: "{new}"', with_key)
        self.key.unlink()
        self.assertEqual(self.bunraku(2, "diff").count(f"+password={new}"), 1)
        self.assertIn("stands for an encrypted value", self.bunraku(0, "why", NODE, "pw"))
        self.bunraku(0, "check")

    def test_wrapping_a_value_anew_is_no_change(self):
        self.site("lookup('pw')")
        sealed = self.seal(OLD)
        self.commit({DATA: f"pw: {sealed}\n"})
        self.write({DATA: "pw: |\n" + "".join(f"  {line}\n" for line in textwrap.wrap(sealed, 60))})
        self.bunraku(0, "diff")

    def test_damaged_ciphertext_fails_without_the_key(self):
        self.site("lookup('pw')")
        self.write({DATA: f"pw: {self.seal(OLD)[:90]}]\n"})
        self.key.unlink()
        self.assertIn("damaged", self.bunraku(1, "check"))


class RealValues(EyamlTest):
    REJECTING = ["lookup('pw', Pattern[/\\A\\w+-\\w+\\z/])", "lookup('pw', Pattern[/\\ASecret-/])"]

    def test_a_rejected_stand_in_gives_way_and_nothing_derived_shows(self):
        for lookup in self.REJECTING:
            with self.subTest(lookup):
                self.site(lookup)
                self.secrets(pw=OLD)
                self.commit()
                self.bunraku(0, "diff")
                self.site(lookup, port="81")
                output = self.all_of_diff(2)
                self.assertRegex(output, r"user=app\n *\[redacted\]\n *-port=80\n *\+port=81")
                self.secrets(pw=NEW)
                output += self.all_of_diff(2) + self.all_of_why() + self.bunraku(0, "check", "--verbose") + self.errors
                self.assertHidden(output, OLD, NEW)
                changes = {entry["resource"]: entry["attributes"] for entry in self.data(2, "diff")["resources"]}
                self.assertEqual(changes["Notify[salted]"][0]["new"], "(Sensitive, changed)")
                self.assertEqual(changes["Notify[innocent]"][0]["new"], "port 81")

    def test_why_finds_a_file_that_is_read_only_with_the_real_values(self):
        self.write({SITE: f"$pw = {self.REJECTING[0]} file('m/late')", "modules/m/files/late": ""})
        self.secrets(pw=OLD)
        self.assertEqual(self.bunraku(0, "why", "--file", "modules/m/files/late"), NODE + "\n")

    def test_only_one_side_rejects(self):
        self.site("lookup('pw')")
        self.secrets(pw=OLD)
        self.commit()
        self.site(self.REJECTING[0])
        self.bunraku(0, "diff")

    def test_a_number_and_a_value_that_cannot_be_altered(self):
        site = """
            $pw = lookup('pw')
            notify { 'port': message => Integer(lookup('port')) + 1 }
            notify { 'mode': message => "mode ${lookup('mode', Enum['paranoid', 'trusting'])}" }
            notify { 'salted': message => sha256("salt${pw}") }
            """
        self.secrets(pw=OLD, port="54321", mode="paranoid")
        self.commit({SITE: site})
        self.secrets(pw=NEW, port="43210", mode="trusting")
        output = self.all_of_diff(2) + self.bunraku(0, "why", NODE, "Notify[port]")
        self.assertHidden(output, OLD, NEW)
        self.assertNotRegex(output, "54322|43211|paranoid|trusting")
        self.assertEqual([entry["attributes"][0]["new"] for entry in self.data(2, "diff")["resources"]],
                         ["(Sensitive, changed)"] * 3)

    def test_errors_quote_nothing(self):
        self.secrets(pw=NEW)
        self.commit({SITE: ""})
        quoted = """${pw} ${sha256("salt${pw}")} ${inline_template('<%= @pw.reverse %>')}"""
        self.write({SITE: f'$pw = {self.REJECTING[1]}\nfail("bad {quoted}")'})
        for command in (["diff"], ["check"], ["why", NODE, "pw"]):
            output = self.bunraku(1, *command) + self.errors
            self.assertIn("bad [redacted] [redacted] [redacted]", output)
            self.assertHidden(output, NEW)

    def test_without_the_key_the_message_says_so(self):
        self.site(self.REJECTING[0])
        self.secrets(pw=OLD)
        self.commit()
        self.key.unlink()
        for command in (["diff"], ["check"], ["why", NODE, "File[/plain]"]):
            output = self.bunraku(1, *command) + self.errors
            self.assertRegex(output, f"(?s){STAND_IN}.*stand-ins.*need the private key: cannot read {self.key}")

    def test_saved_catalogs_are_compared_with_real_values(self):
        self.site("lookup('pw')")
        self.secrets(pw=OLD)
        catalog = self.bunraku(0, "compile", NODE, "--manifest", self.repo / SITE, "--hiera_config",
                               self.repo / "hiera.yaml")
        self.assertIn(OLD, catalog)
        self.write({f"catalogs/{NODE}.json": catalog}, self.scratch)
        saved = f"--catalogs={self.scratch / 'catalogs'}"
        self.bunraku(0, "diff", saved)
        self.site("lookup('pw')", port="81")
        output = self.all_of_diff(2, saved)
        self.assertIn("+port=81", output)
        self.assertHidden(output, OLD)
        # Only Puppet's side has the old value now, and nothing marks its exec as secret.
        self.secrets(pw=NEW)
        self.assertHidden(self.all_of_diff(2, saved, "--ignore=Exec"), OLD, NEW)
        self.key.unlink()
        self.assertIn("--catalogs needs the real eyaml values, and so the private key", self.bunraku(1, "diff", saved))


class Lookups(EyamlTest):
    def look_up(self, status, key):
        return self.bunraku(status, "lookup", key, "--node", NODE, "--render-as=s", "--hiera_config",
                            self.repo / "hiera.yaml").strip()

    def test_a_wrapped_value_is_decrypted(self):
        lines = textwrap.wrap(self.seal(OLD), 60)
        for style in ("|", "|-", "|+", ">", ">-", ""):
            for end in ("\n", "\r\n"):
                self.write({DATA: end.join([f"pw: {style}", *(f"  {line}" for line in lines), ""]).encode()})
                self.assertEqual(self.look_up(0, "pw"), OLD, (style, end))
        self.write({DATA: json.dumps({"pw": "\r\n\t".join(lines).replace("PKCS7,", "PKCS7,\r\n")})})
        self.assertEqual(self.look_up(0, "pw"), OLD)

    def test_ciphertext_never_passes_in_silence(self):
        sealed = self.seal(OLD)
        for broken in (sealed[:-1], sealed[:50] + "*" + sealed[50:], sealed.replace(",", ":"),
                       sealed + " " + sealed[:-1], sealed[:50] + "\u00a0" + sealed[50:]):
            self.write({DATA: json.dumps({"pw": broken})})
            self.assertEqual(self.look_up(1, "pw"), "")
            self.assertRegex(self.errors, "cannot decrypt 'pw'.*secrets.eyaml")
        self.write({DATA: json.dumps({"key": {sealed: 1}, "prose": "write ENC[...] here"}),
                    "data/common.yaml": f"misplaced: [1, '{sealed}']\nother: 2\n"})
        for key, file in (("key", "secrets.eyaml"), ("misplaced", "common.yaml")):
            self.look_up(0, key)
            self.assertRegex(self.errors, f"'{key}' is still encrypted.*{file}")
        for key in ("prose", "other"):
            self.look_up(0, key)
            self.assertEqual(self.errors, "")


class SensitiveExports(RepositoryTest):
    def test_the_exporter_is_warned_and_check_reports_it(self):
        self.nodes("a", "b")
        self.write({SITE: """
            @@notify { 'fine': }
            if $facts['hostname'] == 'a' {
              @@file { '/k': content => Sensitive('hunter2') }
              @@exec { '/e': environment => [Sensitive('A=hunter2')] }
            }
            """})
        findings = self.data(0, "check", "--storeconfigs")["findings"]
        self.assertEqual([(entry["kind"], entry["line"], entry["nodes"]) for entry in findings],
                         [("sensitive-export", 3, [NODE]), ("sensitive-export", 4, [NODE])])
        self.bunraku(0, "compile", NODE, "--storeconfigs", "--manifest", self.repo / SITE)
        self.assertRegex(self.errors, f"Warning: On {NODE}, this exported File has a Sensitive value in 'content'")
        self.assertNotIn("hunter2", self.errors)
