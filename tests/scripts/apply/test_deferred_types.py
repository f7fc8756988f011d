"""Applies each sample once for each of its attributes, with that attribute Deferred, and compares with the literal.

A case is one sample and one attribute. Each has a class, a directory and account names of its own, so that one run
applies hundreds of them. SEED chooses their order.
"""
# needs: throwaway vendored augeas
import collections
import json
import os
import random
import re
import shutil
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig import PROGRAM, SEED, TIMEOUT, output_of, require_throwaway, write
from scripts.apply.deferred_samples import BEFORE_THE_RUN, BEFORE_THE_TURN, PROGRAMS, SAMPLES, UNCOVERED, Sample

require_throwaway()

CASES, WORK = Path('/srv/cases'), Path('/srv/work')
ACCOUNT_FILES = {path: path.read_text() for path in (Path('/etc', name) for name in
                                                     ('passwd', 'shadow', 'group', 'gshadow'))}
# Where providers write when they do not know the target.
DEFAULT_TARGETS = ['/etc/hosts', '/etc/fstab', '/etc/aliases', '/etc/ssh/ssh_known_hosts', '/root/.ssh/authorized_keys',
                   '/srv/cases/root/crontab']
FUNCTION = '''
Puppet::Functions.create_function(:gated) do
  def gated(name, value)
    raise "#{name} is not ready" unless File.exist?("/srv/work/gates/#{name}")

    File.write('/srv/work/calls', "#{name}\\n", mode: 'a')
    value
  end
end
'''


@dataclass
class Case:
    sample: Sample
    attribute: str
    number: int

    def __str__(self) -> str:
        return f'{self.name} ({self.sample.type}, {self.attribute})'

    @property
    def name(self) -> str:
        return f'c{self.number:03}'

    def is_in(self, table: dict[str, str]) -> bool:
        return self.attribute in f"{table.get(self.sample.type, '')} {table.get('*', '')}".split()

    def fill(self, text: str) -> str:
        return text.replace('@D', f'{CASES}/@N').replace('@N', self.name).replace('@I', str(20000 + self.number))

    def code(self, deferred: bool, gated: bool) -> str:
        values = {name: puppet_text(value) for name, value in self.sample.attributes.items()}
        if deferred:
            values[self.attribute] = f"Deferred('gated', ['@N', {values[self.attribute]}])"
        body = ', '.join(f'{name} => {value}' for name, value in values.items())
        resource = f'{self.sample.type} {{ {puppet_text(self.sample.title)}: {body} }}'
        gate = f"file {{ '{WORK}/gates/@N': ensure => file }} -> Class['@N']" if gated else ''
        return self.fill(f'class @N {{ {resource} {self.sample.beside} }} include @N {gate}\n')

    def set_up(self) -> None:
        for name, text in {'bystander': '', **self.sample.files}.items():
            path = CASES / self.name / self.fill(name)
            install(path, self.fill(text))
            os.utime(path, (1e9, 1e9))
        for file, lines in self.sample.accounts.items():
            with open(f'/etc/{file}', 'a') as accounts:
                accounts.write(self.fill(lines))

    def state(self, accounts: list[str]) -> dict[str, Any]:
        state: dict[str, Any] = {'accounts': [line for line in accounts if line.startswith(self.name)]}
        for path in (CASES / self.name).rglob('*'):
            status = path.lstat()
            content = os.readlink(path) if path.is_symlink() else path.read_text('latin1') if path.is_file() else ''
            state[str(path)] = (oct(status.st_mode), status.st_uid, status.st_gid, re.sub('# HEADER.*', '', content))
        return state


def puppet_text(value: Any) -> str:
    if isinstance(value, dict):
        return '{' + ', '.join(f'{puppet_text(key)} => {puppet_text(item)}' for key, item in value.items()) + '}'
    if isinstance(value, list):
        return '[' + ', '.join(map(puppet_text, value)) + ']'
    return json.dumps(value).replace('$', '\\$')


def install(path: Path, text: str) -> None:
    write(path, text, 0o755 if text.startswith('#!') else 0o644)


def states(cases: list[Case]) -> dict[str, dict[str, Any]]:
    # The third field of /etc/shadow is today's date.
    accounts = [re.sub(r'^([^:]*:[^:]*:)\d*', r'\1', line) if path.name == 'shadow' else line
                for path in ACCOUNT_FILES for line in path.read_text().splitlines()]
    return {case.name: case.state(accounts) for case in cases}


def default_targets() -> list[bytes | None]:
    return [path.read_bytes() if path.exists() else None for path in map(Path, DEFAULT_TARGETS)]


class Run:
    """One application of some cases to a fresh machine. The gates are open, shut, or opened by an earlier resource."""

    def __init__(self, cases: list[Case], mode: str, gates: str = 'open'):
        self.label = f'{mode}, gates {gates}, seed {SEED}'
        self.reset(cases, gates)
        self.before, untouched = states(cases), default_targets()
        order = random.Random(f'{SEED} {mode} {gates}').sample(cases, len(cases))
        install(WORK / 'site.pp', ''.join(case.code(mode != 'literal', gates == 'opened') for case in order))
        command = [PROGRAM, 'apply', '--confdir', f'{WORK}/conf', '--codedir', f'{WORK}/code', '--vardir',
                   f'{WORK}/var', '--basemodulepath', f'{WORK}/modules:$vendormoduledir', f'{WORK}/site.pp',
                   '--no-preprocess_deferred' if mode == 'late' else '--preprocess_deferred']
        output = output_of(command, timeout=2 * TIMEOUT)
        assert default_targets() == untouched, f'{output}\nthe run wrote to a default target ({self.label})'
        self.after = states(cases)
        self.calls = collections.Counter((WORK / 'calls').read_text().split())
        self.lines: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
        for level, name, text in re.findall(r'^(Notice|Error): /Stage\[main\]/(C\d+)/(.*)', output, re.MULTILINE):
            self.lines[level, name.lower()].append(text)

    @staticmethod
    def reset(cases: list[Case], gates: str) -> None:
        for directory in CASES, WORK:
            shutil.rmtree(directory, ignore_errors=True)
        for path, text in ACCOUNT_FILES.items():
            path.write_text(text)
        install(WORK / 'modules/gated/lib/puppet/functions/gated.rb', FUNCTION)
        install(WORK / 'calls', '')
        (WORK / 'gates').mkdir()
        directories = ' '.join(case.fill('@D') for case in cases if case.sample.reposdir)
        install(Path('/etc/yum.conf'), f'[main]\nreposdir={directories}\n')
        for case in cases:
            case.set_up()
            if gates == 'open':
                install(WORK / 'gates' / case.name, '')

    def outcome(self, case: Case) -> dict[str, Any]:
        return {**self.after[case.name], 'events': self.lines['Notice', case.name],
                'errors': self.lines['Error', case.name]}


def differences(got: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    return [f'{key} is {got.get(key)}, not {wanted.get(key)}' for key in sorted(got | wanted)
            if got.get(key) != wanted.get(key)]


def check_literal(cases: list[Case], literal: Run) -> list[str]:
    faults = [f'{case}: the sample fails: {literal.lines["Error", case.name]}' for case in cases
              if literal.lines['Error', case.name]]
    return faults + [f'{case}: the sample does nothing' for case in cases if not literal.lines['Notice', case.name]]


def check_like_literal(cases: list[Case], literal: Run, mode: str, gates: str = 'open') -> list[str]:
    if not cases:
        return []
    run = Run(cases, mode, gates)
    faults = [f'{case}, {run.label}: {difference}' for case in cases
              for difference in differences(run.outcome(case), literal.outcome(case))]
    return faults + [f'{case}, {run.label}: {run.calls[case.name]} calls' for case in cases
                     if run.calls[case.name] != 1]


def check_failures(cases: list[Case]) -> list[str]:
    if not cases:
        return []
    run = Run(cases, 'late', 'shut')
    faults = [f'{case}, {run.label}: {difference}' for case in cases
              for difference in differences(run.after[case.name], run.before[case.name])]
    return faults + [f'{case}, {run.label}: it did not fail for its value' for case in cases
                     if not any('is not ready' in line for line in run.lines['Error', case.name])]


def check(cases: list[Case]) -> list[str]:
    literal = Run(cases, 'literal')
    late = [case for case in cases if not case.is_in(BEFORE_THE_RUN)]
    at_turn = [case for case in late if not case.is_in(BEFORE_THE_TURN)]
    return (check_literal(cases, literal) + check_like_literal(cases, literal, 'early') +
            check_like_literal(cases, literal, 'late') + check_like_literal(at_turn, literal, 'late', 'opened') +
            check_failures(late))


def describe(*arguments: str) -> str:
    return output_of([PROGRAM, 'describe', *arguments])


def check_coverage(cases: list[Case]) -> list[str]:
    covered = {(case.sample.type, case.attribute) for case in cases}
    types = re.findall(r'^(\w+) +- ', describe('--list'), re.MULTILINE)
    faults = [f'`describe --list` lacks {name}' for name in {sample.type for sample in SAMPLES} - set(types)]
    for name in types:
        attributes = re.findall(r'^- \*\*(\w+)', describe(name), re.MULTILINE)
        faults += [] if attributes else [f'`describe {name}` shows no attributes']
        faults += [f"{name}'s {attribute} is in no sample, and UNCOVERED does not name it" for attribute in attributes
                   if (name, attribute) not in covered and (name, attribute) not in UNCOVERED]
    return faults


class DeferredTypes(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        for path, text in PROGRAMS.items():
            Path(path).unlink(missing_ok=True)
            install(Path(path), text)
        # An attribute is varied in the first sample that has it.
        first = {(sample.type, attribute): sample for sample in reversed(SAMPLES) for attribute in sample.attributes
                 if (sample.type, attribute) not in UNCOVERED}
        cls.cases = [Case(sample, attribute, number) for number, ((_, attribute), sample) in enumerate(first.items())]

    def test_every_attribute_has_a_sample(self) -> None:
        self.assertEqual(check_coverage(self.cases), [])

    def test_a_deferred_value_acts_as_the_literal(self) -> None:
        together = [case for case in self.cases if not case.sample.alone]
        for batch in [together] + [[case] for case in self.cases if case.sample.alone]:
            with self.subTest(first=str(batch[0])):
                self.assertEqual(check(batch), [])
