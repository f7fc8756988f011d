"""`bunraku eyaml`: files exchanged with Debian's hiera-eyaml, and what it must never lose or leak."""

import os
import pty
import re
import shutil
import signal
import subprocess
import unittest

from rig import PROGRAM, TIMEOUT, put, scratch_directory, wait_for, write
from rig.needs import needs

OURS, THEIRS = [PROGRAM, "eyaml"], ["/usr/bin/eyaml"]
BLOCK = re.compile(rb"ENC\[[^\]]*\]")


class EyamlTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.keys = scratch_directory()
        subprocess.run([*OURS, "createkeys", "-q"], cwd=cls.keys, check=True)

    def setUp(self):
        self.top = scratch_directory()
        self.memory = scratch_directory()
        shutil.copytree(self.keys / "keys", self.top / "keys")
        self.environment = {**os.environ, "HOME": str(self.top), "XDG_RUNTIME_DIR": str(self.memory), "LANG": "C.UTF-8"}
        self.file = self.top / "secrets.eyaml"

    def eyaml(self, *words, tool=OURS, status=0, given=b"", **more):
        """Standard output, or after a failure standard error."""
        done = subprocess.run([*tool, *words], cwd=self.top, env=self.environment, capture_output=True,
                              timeout=TIMEOUT, **(more or {"input": given}))
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def seal(self, text, style="string"):
        return self.eyaml("encrypt", "--stdin", "-o", style, given=text).rstrip()

    def use_editor(self, script):
        write(self.top / "my editor", f"#!/bin/sh\n{script}\n", 0o755)
        self.environment["EDITOR"] = str(self.top / "my editor")

    def edit(self, script, *words, **more):
        self.use_editor(script)
        return self.eyaml("edit", *words, self.file, **more)

    def assert_no_plain_text(self, secret):
        self.assertEqual(os.listdir(self.memory), [])
        holders = [path.name for path in self.top.rglob("*") if path.is_file() and secret in path.read_bytes()]
        self.assertEqual([name for name in holders if name != "my editor"], [])


@needs("hiera-eyaml")
class Exchange(EyamlTest):
    def test_each_reads_what_the_other_writes_with_either_ones_keys(self):
        marked = "a: DEC::PKCS7[pässword]!\nb: >\n    DEC::PKCS7[two\nlines]!\nc: u:DEC::PKCS7[x]!@host\n".encode()
        put(self.top / "marked", marked.decode())
        for maker, writer, reader in ((OURS, THEIRS, OURS), (THEIRS, OURS, THEIRS)):
            shutil.rmtree(self.top / "keys")
            self.eyaml("createkeys", tool=maker)
            self.file.write_bytes(self.eyaml("encrypt", "-e", "marked", tool=writer))
            self.assertNotIn(b"DEC::", self.file.read_bytes())
            self.assertEqual(self.eyaml("decrypt", "-e", self.file, tool=reader), marked)
            self.eyaml("recrypt", "-d", "pkcs7", self.file, tool=reader)
            self.assertEqual(self.eyaml("decrypt", "-f", self.file, tool=writer),
                             b"a: p\xc3\xa4ssword\nb: |\n  two\n  lines\nc: u:x@host\n")

    def test_the_styles_have_its_layout(self):
        for flags in ([], ["-l", "key"], ["-o", "block"], ["-o", "block", "-l", "key"], ["-o", "string", "-l", "key"]):
            outputs = (self.eyaml("encrypt", "-s", "value", *flags, tool=tool) for tool in (OURS, THEIRS))
            ours, theirs = (BLOCK.sub(lambda block: re.sub(rb"\S", b"x", block[0]), output) for output in outputs)
            self.assertEqual(ours, theirs)


class Keys(EyamlTest):
    def test_a_key_is_private_and_is_replaced_only_on_request(self):
        private, public = self.top / "keys/private_key.pkcs7.pem", self.top / "keys/public_key.pkcs7.pem"
        before = private.read_bytes(), public.read_bytes()
        for answers in (b"", b"n\n", b"y\nn\n"):
            self.assertIn(b"no keys were made", self.eyaml("createkeys", given=answers, status=1))
            self.assertEqual((private.read_bytes(), public.read_bytes()), before)
        old = self.seal(b"old")
        private.chmod(0o644)
        self.eyaml("createkeys", "--pkcs7-subject", "/CN=site", given=b"y\ny\n")
        self.assertEqual(private.stat().st_mode & 0o777, 0o600)
        self.assertIn(b"another key", self.eyaml("decrypt", "-s", old, status=1))

    def test_configuration_files_and_flags_take_turns(self):
        (self.top / "keys").rename(self.top / "site")
        put(self.top / ".eyaml/config.yaml",
            "pkcs7_public_key: site/public_key.pkcs7.pem\noutput: block\nlabel: home\n")
        put(self.top / "chosen.yaml", "output: string\npkcs7_private_key_env_var: KEY\ngpg_recipients: [a]\n")
        self.environment |= {"EYAML_CONFIG": "chosen.yaml",
                             "KEY": (self.top / "site/private_key.pkcs7.pem").read_text()}
        sealed = self.eyaml("encrypt", "-p", given=b"pw\n")
        self.assertEqual(self.eyaml("decrypt", "--stdin", given=sealed), b"home: pw\n")
        self.assertTrue(self.eyaml("encrypt", "-s", "", "-l", "flag").startswith(b"flag: ENC[PKCS7,"))
        put(self.top / "chosen.yaml", "\noutput: [a]\n")
        self.assertRegex(self.eyaml("encrypt", "-s", "x", status=1), rb"chosen.yaml.*2")

    def test_other_methods_fail_by_name(self):
        put(self.file, "a: ENC[GPG,YQ==]\n")
        for words in (["encrypt", "-n", "GPG", "-s", "x"], ["decrypt", "-f", self.file], ["recrypt", self.file],
                      ["recrypt", "-d", "GPG", self.file]):
            self.assertIn(b"method GPG is not supported", self.eyaml(*words, status=1))

    def test_recrypt_moves_a_file_to_a_new_key_wholly_or_not_at_all(self):
        self.file.write_bytes(b"a: %s\nb: >-\n%s\n" % (self.seal(b"a]!b"), self.seal(b"", "block")))
        new = ["--pkcs7-public-key", "new.pem"]
        self.eyaml("createkeys", *new, "--pkcs7-private-key", "new.key")
        self.eyaml("recrypt", *new, self.file)
        self.assertEqual(self.eyaml("decrypt", "-e", self.file, "--pkcs7_private_key=new.key"),
                         b"a: DEC::PKCS7[a]!b]!\nb: >-\n  DEC::PKCS7[]!\n")
        mixed = b"first: %s\n%s" % (self.seal(b"x"), self.file.read_bytes())
        self.file.write_bytes(mixed)
        self.assertIn(b"line: 2", self.eyaml("recrypt", self.file, status=1))
        self.assertEqual(self.file.read_bytes(), mixed)

    def test_a_link_of_that_name_is_the_tool(self):
        (self.top / "eyaml").symlink_to(PROGRAM)
        self.assertEqual(self.eyaml("decrypt", "-s", self.seal(b"x"), tool=[self.top / "eyaml"]), b"x\n")


class Edit(EyamlTest):
    def setUp(self):
        super().setUp()
        self.kept = b"\xef\xbb\xbf# | mine\r\nkept: >\r\n%s\r\n" % self.seal(b"a]!b", "block").replace(b"\n", b"\r\n")
        self.original = self.kept + b"changed:   " + self.seal(b"old-secret")
        self.file.write_bytes(self.original)

    def test_only_the_changed_value_changes(self):
        self.file.rename(self.top / "real")
        self.file.symlink_to("real")
        self.file.chmod(0o640)
        self.edit('sed -i s/old-secret/new-secret/ "$1"; cp "$1" "$1~"; cp "$1" "$TMPDIR/swap"')
        self.assertEqual(BLOCK.sub(b"", self.file.read_bytes()), BLOCK.sub(b"", self.original))
        self.assertTrue(self.file.read_bytes().startswith(self.kept))
        self.assertTrue(self.eyaml("decrypt", "-f", self.file).endswith(b"changed:   new-secret\n"))
        self.assertEqual((self.file.is_symlink(), self.file.stat().st_mode & 0o777), (True, 0o640))
        self.assert_no_plain_text(b"-secret")

    def test_a_value_is_added_without_the_private_key(self):
        (self.top / "keys/private_key.pkcs7.pem").rename(self.top / "away")
        self.edit("""printf '\\nnew: DEC::PKCS7[added]!' >>"$1" """, "-d")
        self.assertTrue(self.file.read_bytes().startswith(self.original))
        self.assertIn(b"new: added", self.eyaml("decrypt", "-f", self.file, "--pkcs7-private-key", "away"))

    def test_an_edit_that_cannot_be_saved_can_be_resumed(self):
        for fault, repair in (("""printf '\\n: [' >>"$1" """, "sed -i '$d' \"$1\""),
                              ("""sed -i 's/secret]!/secret]/' "$1" """, """sed -i 's/secret]/&!/' "$1" """),
                              ("kill -KILL $$", "true")):
            with self.subTest(fault):
                self.file.write_bytes(self.original)
                self.assertIn(b"--resume", self.edit(f'sed -i s/old-secret/new-secret/ "$1"; {fault}', status=1))
                self.assertEqual(self.file.read_bytes().rstrip(), self.original)
                self.assert_no_plain_text(b"-secret")
                self.edit(repair, "--resume", "secrets.eyaml.unsaved")
                self.assertIn(b"new-secret", self.eyaml("decrypt", "-f", self.file))
                self.assertTrue(self.file.read_bytes().startswith(self.kept))
                self.assertEqual(list(self.top.glob("*.unsaved*")), [])

    def test_a_kept_edit_never_undoes_a_later_change(self):
        said = self.edit('sed -i s/old-secret/new-secret/ "$1"; printf "\\ntheirs: 1" >>secrets.eyaml', status=1)
        self.assertNotIn(b"--resume", said)
        self.assertIn(b"has changed since", self.edit("true", "--resume", "secrets.eyaml.unsaved", status=1))
        self.assertEqual(self.file.read_bytes(), self.original + b"\ntheirs: 1")
        self.assertIn(b"new-secret", self.eyaml("decrypt", "-f", "secrets.eyaml.unsaved"))

    def test_keys_of_two_pairs_are_refused(self):
        self.eyaml("createkeys", "--pkcs7-public-key", "new.pem", "--pkcs7-private-key", "new.key")
        self.assertIn(b"does not belong", self.edit("false", "--pkcs7-public-key", "new.pem", status=1))

    def test_what_an_editor_does_to_the_whole_file_reaches_no_value_and_saves_no_instructions(self):
        block = self.seal(b"l1\nl2")
        self.file.write_bytes(b"key: %s\nword: one\n" % block)
        self.edit("sed -i 's/one/uno/; s/$/\\r/' \"$1\"")
        self.assertEqual(self.file.read_bytes(), b"key: %s\r\nword: uno\r\n" % block)

    def test_a_file_whose_values_would_be_missed_is_refused(self):
        line = b"a: " + self.seal(b"x")
        for content, cause in ((line.decode().encode("utf-16"), b"UTF-16"), (line + b"\rb: 1\r", b"carriage return"),
                               (line + b"\nb: ENC[PKCS7,abc\n", b"line: 2")):
            self.file.write_bytes(content)
            self.assertIn(cause, self.eyaml("recrypt", self.file, status=1))
            self.assertEqual(self.file.read_bytes(), content)

    def test_on_a_terminal_an_invalid_edit_goes_back_to_the_editor(self):
        keyboard, terminal = pty.openpty()
        for end in keyboard, terminal:
            self.addCleanup(os.close, end)
        os.write(keyboard, b"y\n")
        self.edit("""grep -q half "$1" && printf ']!' >>"$1" || printf '\\nnew: DEC::PKCS7[half' >>"$1" """,
                  stdin=terminal)
        self.assertIn(b"new: half", self.eyaml("decrypt", "-f", self.file))

    def test_nothing_is_left_when_it_is_killed(self):
        self.use_editor('sed -i s/old-secret/new-secret/ "$1"; cp "$1" "$1.swp"; touch ready; exec sleep 600')
        for number in signal.SIGKILL, signal.SIGHUP:
            with subprocess.Popen([*OURS, "edit", self.file], cwd=self.top, env=self.environment,
                                  stderr=subprocess.PIPE, start_new_session=True) as process:
                wait_for((self.top / "ready").exists, "the editor")
                os.killpg(process.pid, number)
                # The process that cleans up holds the pipe until it has.
                self.assertIn(b"--resume", process.communicate(timeout=TIMEOUT)[1])
            (self.top / "ready").unlink()
            self.assertEqual(self.file.read_bytes(), self.original)
            self.assert_no_plain_text(b"-secret")
        self.assertEqual(len(list(self.top.glob("*.unsaved*"))), 2)

    def test_the_next_edit_clears_what_a_power_cut_left(self):
        put(self.memory / "eyaml-edit-abcdef/decrypted.yaml", "old-secret")
        self.edit("true")
        self.assertEqual(self.file.read_bytes(), self.original)
        self.assert_no_plain_text(b"-secret")

    @needs("vim")
    def test_vim_keeps_no_copy_whatever_its_settings(self):
        put(self.top / ".vimrc", "set backup backupdir=~ undofile undodir=~ directory=~ viminfo='20,<50\n")
        put(self.top / "typed", "Gyy:s/old-/new-/\n:wq\n")
        self.environment |= {"EDITOR": "vim --not-a-term -s typed", "TERM": "dumb"}
        self.eyaml("edit", self.file)
        self.assertIn(b"new-secret", self.eyaml("decrypt", "-f", self.file))
        self.assert_no_plain_text(b"-secret")
