"""The facts of other distributions' release files, and the fact sets, against what the real Facters said."""
# needs: throwaway

import json
import unittest
from typing import Any

from rig import PROGRAM, run, scratch_directory, write
from scripts.facts.fixtures import FACTERS, ask, comparable, each_system, model_systems, recorded


def ruby_value(expression: str, compat: str = "8") -> Any:
    directory = scratch_directory()
    template = write(directory / "sets.erb", f"<% require 'bunraku/fact_sets' %><%= ({expression}).to_json %>")
    code = f"file {{ '{directory}/out': content => template('{template}') }}"
    run([PROGRAM, "apply", "-e", code, "--vardir", directory, "--compat", compat])
    return json.loads((directory / "out").read_text())


class Distributions(unittest.TestCase):
    maxDiff = None

    def test_each_profile_reads_release_files_as_its_facter_does(self) -> None:
        self.addCleanup(run, [PROGRAM, "config", "delete", "compat"])
        for compat in FACTERS:
            run([PROGRAM, "config", "set", "compat", compat])
            for system in each_system():
                with self.subTest(system=system, compat=compat):
                    # Older Facters keep the single quotes in Gentoo's os-release, as a part of its name.
                    expected = recorded(system, "9" if system == "sample/gentoo" else compat)
                    self.assertEqual(ask([PROGRAM, "facter", "--puppet", "--no-ruby"]), expected)


class FactSets(unittest.TestCase):
    maxDiff = None

    def test_each_set_has_what_facter_says_of_its_release_files(self) -> None:
        for compat, version in FACTERS.items():
            for system, facts in zip(model_systems(), ruby_value("Bunraku::FactSets.all", compat), strict=True):
                with self.subTest(system=system, compat=compat):
                    self.assertEqual(comparable(facts, facts["kernelrelease"]), recorded(system, compat))
                    self.assertEqual(facts["facterversion"], version)

    def test_a_set_is_named_after_its_system(self) -> None:
        names = [f"{facts['os']['name']}-{facts['os']['release']['major']}".lower()
                 for facts in ruby_value("Bunraku::FactSets.all")]
        self.assertEqual(names, [name if "-" in name else f"{name}-6" for name in model_systems()])

    def test_a_set_describes_a_whole_machine(self) -> None:
        rocky = ruby_value("Bunraku::FactSets.all.find { _1['operatingsystem'] == 'Rocky' }")
        expected = {"fqdn": "foo.example.com", "ipaddress": "10.0.2.15", "interfaces": "eth0,lo", "id": "root",
                    "memorysize": "1.91 GiB", "processorcount": 2, "blockdevices": "sda", "virtual": "kvm",
                    "selinux_current_mode": "enforcing", "kernelmajversion": "4.18", "rubyversion": "3.2.5"}
        self.assertEqual({name: rocky.get(name) for name in expected}, expected)
        self.assertEqual(rocky["processors"]["extensions"], ["x86_64", "x86_64-v1", "x86_64-v2", "x86_64-v3"])
        self.assertEqual(rocky["partitions"]["/dev/sda1"]["mount"], "/")
        self.assertEqual(sorted(rocky["ssh"]), ["ecdsa", "ed25519", "rsa"])

    def test_a_caller_may_change_what_it_gets(self) -> None:
        changed = "sets = Bunraku::FactSets.all; sets[0]['identity']['user'] << '!'; sets[0].delete('os')"
        others = "[sets[1], Bunraku::FactSets.all[0]].map { [_1['identity']['user'], _1['os']['name']] }"
        self.assertEqual(ruby_value(f"{changed}; {others}"), [["root", "Debian"]] * 2)
