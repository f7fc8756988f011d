"""`rollout` against real sshd hosts: order, batches, checks, the journal and the table."""
# needs: hosts

import json
import os
import pty
import signal
import subprocess
from pathlib import Path
from typing import Any

from rig import TIMEOUT, wait_for
from rig.hosts import A, B, C, HOSTS, host_file, on_host
from scripts.rollout.fixtures import Events, SiteTest, started, states


class StageTest(SiteTest):
    """The class `step` adds its label to /srv/t/runs. It fails while /srv/t/broken exists, and waits on /srv/t/hold."""

    def setUp(self) -> None:
        super().setUp()
        self.module('step/manifests/init.pp', '''
            class step(String $label = 'run') {
              exec { 'step':
                provider => shell,
                cwd      => '/srv/t',
                command  => "echo ${label} >>runs; while [ -e hold ]; do sleep 0.05; done
                             echo >>ends; [ ! -e broken ]",
              }
            }''')

    def plan(self, *stages: dict[str, object]) -> None:
        lines = ''.join(f'  - {json.dumps(stage)}\n' for stage in stages)
        self.write('plan.yaml', 'classes: [step]\nstages:\n' + lines)

    def rollout(self, *arguments: str, status: int = 0) -> Events:
        return self.events('rollout', 'plan.yaml', *arguments, status=status)

    def mark(self, host: str, name: str) -> Path:
        file = host_file(host, f'/srv/t/{name}')
        file.touch()
        self.addCleanup(file.unlink, missing_ok=True)
        return file


class Order(StageTest):
    def test_a_quorum_starts_together_and_the_next_stage_finds_it_ready(self) -> None:
        self.module('quorum/files/service.py', Path(__file__).with_name('light_service.py').read_text())
        self.module('quorum/manifests/init.pp', '''
            class quorum(Array[String] $peers) {
              $daemon = '/usr/sbin/start-stop-daemon -p /srv/t/pid'
              file { '/srv/t/service.py': source => 'puppet:///modules/quorum/service.py' }
              ~> service { 'quorum':
                ensure   => running,
                provider => base,
                start    => "${daemon} -S -b -m -a /usr/bin/python3 -- /srv/t/service.py ${peers.join(' ')}",
                status   => "${daemon} -T",
              }
            }''')
        self.module('client/manifests/init.pp', '''
            class client(String $url) {
              exec { "curl -fsS -o /srv/t/${answer} ${url}": creates => "/srv/t/${answer}" }
            }''')
        self.write('plan.yaml', f'''
            stages:
              - name: quorum
                nodes: ['*', '!c*']
                classes: quorum
                data:
                  quorum::peers: [{A}, {B}]
                ready:
                  - {{tcp: 7000, send: status, expect: '^Mode: member', interval: 100ms}}
                  - {{http: 'http://%{{node}}:7001/health', expect: healthy, interval: 100ms}}
                  - {{http: 'http://%{{node}}:7001/other', status: 503}}
              - name: client
                nodes: {{name: {C}, class: base}}
                classes:
                  client: {{url: 'http://{A}:7001/health'}}
                data: {{answer: reply}}
            ''')
        self.assertIn(f'batch 1: {A} {B}\n', self.bunraku('rollout', 'plan.yaml', '--plan'))
        self.assertNotIn('checking', states(self.rollout('--noop', status=2)))
        self.assertUntouched(*HOSTS)

        for host in A, B:
            self.addCleanup(on_host, host, 'start-stop-daemon -K -o -p /srv/t/pid')
        seen = states(self.rollout())
        self.assertHolds(C, 'reply', 'healthy')
        self.assertEqual(seen[:seen.index('checking')].count('converged'), 2)
        self.assertIn('0 runs with changes, 3 without', self.bunraku('rollout', 'plan.yaml'))

    def test_one_at_a_time_waits_for_each_check(self) -> None:
        self.plan({'name': 'restart', 'nodes': '*', 'batch': 1, 'ready': {'command': 'test -e /srv/t/ends'}})
        steps = [(event['node'], event['state']) for event in self.rollout()
                 if event.get('state') in ('connecting', 'checking', 'done')]
        self.assertEqual(steps, [(host, state) for host in HOSTS for state in ('connecting', 'checking', 'done')])

    def test_a_failed_canary_stops_the_stage_whatever_is_tolerated(self) -> None:
        self.mark(A, 'broken')
        self.plan({'name': 'web', 'nodes': '*', 'canary': 1, 'tolerate': 2})
        self.assertEqual(started(self.rollout(status=1)), [('web', A)])
        self.assertUntouched(B, C)

    def test_failures_are_tolerated_up_to_the_limit(self) -> None:
        self.plan({'name': 'web', 'nodes': '*', 'batch': 1, 'tolerate': '50%'}, {'name': 'last', 'nodes': C})
        self.mark(A, 'broken')
        self.assertIn(f'failed: {A} (failed)', self.bunraku('rollout', 'plan.yaml'))
        self.mark(B, 'broken')
        self.assertEqual(started(self.rollout(status=1)), [('web', A), ('web', B)])

    def test_a_stage_with_no_good_node_is_never_ready(self) -> None:
        self.plan({'name': 'web', 'nodes': A, 'tolerate': 1}, {'name': 'last', 'nodes': C})
        self.mark(A, 'broken')
        self.rollout(status=1)
        self.assertUntouched(C)


class Checks(StageTest):
    def test_each_sort_of_check_can_fail_and_holds_the_next_stage_back(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({'tcp': 7999}, 'tcp a.example.com:7999 did not pass within 0.5s'),
            ({'tcp': 22, 'expect': 'FTP'}, 'did not pass'),
            ({'http': 'http://me:pw@%{node}:7999/'}, '@a.example.com:7999/ did not pass'),
            ({'command': 'sleep 600'}, '`sleep ...` did not pass'),
            ({'command': ['echo', 'no'], 'expect': 'yes', 'from': 'controller'}, 'on the controller')]
        for check, reason in cases:
            with self.subTest(check):
                self.plan({'name': 'first', 'nodes': A, 'ready': {**check, 'timeout': 0.5}},
                          {'name': 'second', 'nodes': B})
                output = self.bunraku('rollout', 'plan.yaml', status=1)
                self.assertIn(reason, output)
                self.assertIn(f"stopped at the stage 'first': {A} (not ready)", output)
                self.assertNotIn('pw@', output)
        self.assertUntouched(B)

    def test_a_check_is_tried_until_it_passes_and_says_why_not(self) -> None:
        self.plan({'name': 's', 'nodes': A,
                   'ready': {'command': 'echo warming up; test -e /srv/t/warm', 'interval': '50ms'}})
        process = self.start('rollout', 'plan.yaml')
        self.read_until(process, detail='`echo ...`: it exited with 1: warming up')
        self.mark(A, 'warm')
        self.read_until(process, result='finished')

    def test_commands_run_where_they_are_told_and_arguments_stay_text(self) -> None:
        odd = ['two words', "it's $(hostname) `id` \\n \\c %s", 'line\nbreak\n', '', '-n', '*', 'é']
        record = ['sh', '-c', 'printf "%s|" "$@" >>/srv/t/arguments', 'sh', '%{node}', *odd]
        self.plan({'name': 's', 'nodes': [A, B], 'batch': 1, 'ready': [
            {'command': record},
            {'command': 'echo "$BUNRAKU_NODE" >>/srv/t/asked', 'from': C},
            {'command': f'hostname >>{self.site}/once', 'from': 'controller', 'once': True}]})
        self.rollout()
        self.assertHolds(B, 'arguments', '|'.join([B, *odd, '']))
        self.assertHolds(C, 'asked', f'{A}\n{B}\n')
        self.assertEqual((self.site / 'once').read_text(), 'foo\n')


class Refusals(StageTest):
    def test_a_mistake_in_a_later_stage_is_refused_with_its_line(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({'nodes': 'z*'}, 'no node matches z*'), ({'nodes': B, 'classes': ['stpe']}, "'step'"),
            ({'nodes': B, 'bach': 1}, "'batch'"), ({'nodes': {'fact': '=x'}}, 'does not select')]
        for stage, words in cases:
            with self.subTest(stage):
                self.plan({'name': 'good', 'nodes': A}, {'name': 'bad', **stage})
                output = self.bunraku('rollout', 'plan.yaml', status=1)
                self.assertIn(words, output)
                self.assertIn('plan.yaml, line: 4', output)
        self.assertUntouched(*HOSTS)


class Resuming(StageTest):
    def setUp(self) -> None:
        super().setUp()
        self.plan({'name': 'one', 'nodes': A, 'data': {'step::label': 'one'}},
                  {'name': 'two', 'nodes': '*', 'batch': 1, 'data': {'step::label': 'two'}})

    def journal(self) -> Path:
        return next((self.site / 'var').rglob('*.journal'))

    def start_and_hold(self, host: str) -> tuple[subprocess.Popen[str], Path]:
        hold = self.mark(host, 'hold')
        process = self.start('rollout', 'plan.yaml')
        wait_for(host_file(host, '/srv/t/runs').exists, 'the run is under way')
        return process, hold

    def test_after_a_failure_with_the_nodes_that_were_chosen_then(self) -> None:
        self.assertIn('no rollout to resume', self.bunraku('rollout', 'plan.yaml', '--resume', status=1))
        broken = self.mark(B, 'broken')
        self.assertIn('--resume goes on', self.bunraku('rollout', 'plan.yaml', status=1))
        broken.unlink()
        self.write('inventory/nodes/d.example.com.yml', '{}')
        with self.journal().open('a') as journal:
            journal.write('{"is":"node","node":"c.exa')
        self.assertEqual(started(self.rollout('--resume')), [('two', B), ('two', C)])
        self.assertHolds(A, 'runs', 'one\ntwo\n')
        self.assertEqual(started(self.rollout('--resume')), [])

    def test_a_journal_that_an_earlier_release_wrote(self) -> None:
        self.write('plan.yaml', """
            classes: [step]
            stages:
              - {name: one, nodes: {add: [a.example.com]}, data: {"step::label": one}}
              - {name: two, nodes: {add: [a.example.com, b.example.com, c.example.com]}, batch: 1,
                 data: {"step::label": two}}""")
        self.write('journal', Path(__file__).with_name('version1.journal').read_text())
        self.assertEqual(started(self.rollout('--resume', '--journal=journal')), [('two', B), ('two', C)])

    def test_after_a_kill_it_waits_for_the_run_that_is_still_going_on(self) -> None:
        process, hold = self.start_and_hold(B)
        self.assertIn(f'by process {process.pid}', self.bunraku('rollout', 'plan.yaml', status=1))
        process.kill()
        process.wait()
        resumed = self.start('rollout', 'plan.yaml', '--resume')
        self.assertEqual(started(self.read_until(resumed, state='blocked')), [('two', B)])
        self.assertHolds(B, 'runs', 'two\n')
        hold.unlink()
        self.assertEqual(started(self.read_until(resumed, result='finished')), [('two', C)])
        self.assertHolds(B, 'ends', '\n\n')

    def test_after_ctrl_c_the_open_batch_goes_before_an_earlier_failure(self) -> None:
        self.plan({'name': 's', 'nodes': '*', 'batch': 1, 'tolerate': 1})
        broken = self.mark(A, 'broken')
        process, hold = self.start_and_hold(B)
        process.send_signal(signal.SIGINT)
        self.read_until(process, result='interrupted')
        self.assertEqual(process.wait(TIMEOUT), 1)
        hold.unlink()
        broken.unlink()
        wait_for(host_file(B, '/srv/t/ends').exists, 'the run ends')
        self.assertEqual(started(self.rollout('--resume')), [('s', B), ('s', A), ('s', C)])

    def test_a_node_that_had_converged_is_only_checked(self) -> None:
        self.plan({'name': 's', 'nodes': A, 'ready': {'command': 'test -e /srv/t/warm', 'interval': '50ms'}})
        process = self.start('rollout', 'plan.yaml')
        self.read_until(process, state='checking')
        process.kill()
        process.wait()
        self.mark(A, 'warm')
        self.assertEqual(states(self.rollout('--resume')), ['checking', 'done'])

    def test_a_stage_whose_last_check_failed_runs_again(self) -> None:
        check = {'command': ['test', '-e', f'{self.site}/fixed'], 'from': 'controller', 'once': True, 'timeout': 2}
        self.plan({'name': 's', 'nodes': [A, B], 'batch': 1, 'ready': check})
        self.rollout(status=1)
        self.write('fixed', '')
        self.assertEqual(started(self.rollout('--resume')), [('s', A), ('s', B)])

    def test_a_changed_plan_and_a_foreign_journal_are_refused(self) -> None:
        self.mark(A, 'broken')
        self.rollout(status=1)
        plan = (self.site / 'plan.yaml').read_text()
        self.write('plan.yaml', '# Only a comment.\n' + plan)
        self.assertEqual(started(self.rollout('--resume', status=1)), [('one', A)])
        self.write('plan.yaml', plan.replace('"batch": 1', '"batch": 2'))
        self.assertIn('the plan has changed', self.bunraku('rollout', 'plan.yaml', '--resume', status=1))
        self.journal().write_text(self.journal().read_text().replace('"version":1', '"version":2'))
        self.assertIn('is of version 2', self.bunraku('rollout', 'plan.yaml', '--resume', status=1))
        self.write('notes', 'keep me')
        self.assertIn("not a rollout's journal", self.bunraku('rollout', 'plan.yaml', '--journal=notes', status=1))
        self.assertEqual((self.site / 'notes').read_text(), 'keep me')


class Terminal(StageTest):
    def test_a_terminal_gets_a_table_and_nothing_that_a_node_could_steer_it_with(self) -> None:
        os.mkdir('/dev/pts')
        subprocess.run(['mount', '-t', 'devpts', '-o', 'newinstance', 'devpts', '/dev/pts'], check=True)
        os.symlink('pts/ptmx', '/dev/ptmx')
        self.manifest('notify { "clear\\u001b[2J\\u009b2J": }')
        self.plan({'name': 'web', 'nodes': [A, B], 'batch': 1})
        screen, terminal = pty.openpty()
        with subprocess.Popen(self.command('rollout', 'plan.yaml'), cwd=self.site, stdout=terminal, stderr=terminal,
                              env={**os.environ, 'TERM': 'xterm', 'NO_COLOR': '1'}):
            os.close(terminal)
            shown = b''
            while b'Finished' not in shown:
                shown += os.read(screen, 65536)
        os.close(screen)
        self.assertRegex(shown, rb'b.example.com  waiting')
        self.assertRegex(shown, rb'b.example.com  done +\S+  2 changed')
        self.assertIn(rb'clear^[[2J\u009B2J', shown)
        self.assertNotRegex(shown, rb'\x1b\[(2J|[\d;]*m)')
