"""A site on the controller of three test hosts."""

import json
import shutil
import subprocess
import textwrap
import unittest
from pathlib import Path
from typing import Any

from rig import PROGRAM, output_of, run, scratch_directory, write
from rig.hosts import HOSTS, SSH_CONFIG, host_file

Events = list[dict[str, Any]]


def files_holding(directory: Path, text: str) -> list[Path]:
    return [path for path in directory.rglob('*')
            if path.is_file() and not path.is_symlink() and text.encode() in path.read_bytes()]


def states(events: Events) -> list[str]:
    return [event['state'] for event in events if event['event'] == 'node']


def started(events: Events) -> list[tuple[str, str]]:
    """The runs that began, in order, as (stage, node)."""
    return [(event['stage'], event['node']) for event in events if event.get('state') == 'connecting']


class SiteTest(unittest.TestCase):
    """Each test has a site of its own with the hosts in its inventory, and an empty /srv/t on each host."""

    def setUp(self) -> None:
        self.site = scratch_directory()
        self.write('inventory/classes/base.yml', 'parameters: {}\n')
        for host in HOSTS:
            self.write(f'inventory/nodes/{host}.yml', 'classes: [base]\n')
            shutil.rmtree(host_file(host, '/srv/t'), ignore_errors=True)
            host_file(host, '/srv/t').mkdir(parents=True)
        self.manifest('')

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        write(self.site / path, textwrap.dedent(text), mode)

    def manifest(self, text: str, environment: str = 'production') -> None:
        self.write(f'code/environments/{environment}/manifests/site.pp',
                   "Exec { path => '/usr/bin:/bin' }\n" + textwrap.dedent(text))

    def module(self, path: str, text: str, mode: int = 0o644) -> None:
        self.write('code/environments/production/modules/' + path, text, mode)

    def install(self, host: str, name: str, script: str) -> None:
        program = write(host_file(host, f'/usr/local/bin/{name}'), f'#!/bin/sh\n{script}\n', 0o755)
        self.addCleanup(program.unlink)

    def settings(self) -> list[str]:
        return [f'--confdir={self.site}/conf', f'--codedir={self.site}/code', f'--vardir={self.site}/var',
                f'--inventory={self.site}/inventory', '--vendormoduledir=']

    def command(self, name: str, *arguments: str) -> list[str]:
        ssh = ['--ssh-config', SSH_CONFIG] if name in ('run', 'rollout') else []
        return [PROGRAM, name, *self.settings(), *ssh, *arguments]

    def bunraku(self, *arguments: str, status: int = 0) -> str:
        """All that it printed."""
        return output_of(self.command(*arguments), status, cwd=self.site)

    def events(self, *arguments: str, status: int = 0) -> Events:
        done = run(self.command(*arguments, '--json'), status, cwd=self.site)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        """In the background, with its events on a pipe."""
        process = subprocess.Popen(self.command(*arguments, '--json'), cwd=self.site, text=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def read_until(self, process: subprocess.Popen[str], **wanted: str) -> Events:
        """The events up to the first with these fields."""
        events = []
        for line in process.stdout or []:
            events.append(json.loads(line))
            if wanted.items() <= events[-1].items():
                return events
        self.fail(f'no event has {wanted}: {events}')

    def assertHolds(self, host: str, name: str, text: str) -> None:
        self.assertEqual(host_file(host, f'/srv/t/{name}').read_text(), text)

    def assertUntouched(self, *hosts: str) -> None:
        for host in hosts:
            self.assertEqual(list(host_file(host, '/srv/t').iterdir()), [], host)
