"""`run` and `rollout` with the hosts as agents of a `bunraku server`: ours on a and b, Puppet's on c."""
# needs: hosts

import json
import sqlite3
import subprocess
from base64 import b64encode

from rig import PROGRAM, wait_for
from rig.hosts import A, B, C, HOSTS, host_file
from rig.needs import needs
from rig.servers import start_server, stop_server
from scripts.rollout.fixtures import Events, SiteTest, states

SERVER = 'controller.example.com'


class Agents(SiteTest):
    def setUp(self) -> None:
        super().setUp()
        self.module('role/manifests/init.pp', "class role($word) { file { '/srv/t/role': content => $word } }")
        self.manifest("file { '/srv/t/base': content => $trusted['certname'] }")
        self.write('plan.yaml', '''
            mode: agent
            stages:
              - name: ours
                nodes: a*
                classes: [role]
                data: {"role::word": first}
                ready: {command: test -e /srv/t/role}
            ''')
        for host in A, B:
            self.install(host, 'bunraku', f'exec {PROGRAM} "$@"')

    def as_agents(self) -> list[str]:
        """Each test has a new CA, so its agents start afresh."""
        settings = [f'{name}=/srv/t/agent/{name}' for name in ('confdir', 'vardir', 'ssldir')]
        return ['--mode=agent', f'--server={SERVER}', *(f'--node-setting={setting}' for setting in settings)]

    def start_server(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = self.command('server', f'--certname={SERVER}', '--autosign=true', '--node_terminus=inventory',
                               f'--cadir={self.site}/ca', f'--ssldir={self.site}/ssl', '--keylength=2048', *arguments)
        server, _ = start_server(command, self.site / 'server.log')
        self.addCleanup(stop_server, server)
        wait_for(lambda: self.is_registered(arguments), 'the server is registered in the store')
        return server

    def is_registered(self, store: tuple[str, ...]) -> bool:
        command = self.command('rollout', 'plan.yaml', '--plan', *store)
        return subprocess.run(command, cwd=self.site, capture_output=True).returncode == 0

    def run_agents(self, *arguments: str, status: int = 0) -> Events:
        return self.events(*arguments, *self.as_agents(), '--node-setting=keylength=2048', status=status)

    def test_a_stage_gives_its_classes_and_data_to_that_run_alone(self) -> None:
        self.start_server(f'--store={self.site}/stores/store.db')
        store = f'--store={self.site}/stores/store.db'
        self.assertEqual(self.run_agents('run', A, '--noop', store, status=2)[-3]['pending'], 1)
        self.run_agents('rollout', 'plan.yaml', store)
        self.assertHolds(A, 'base', A)
        self.assertHolds(A, 'role', 'first')
        with sqlite3.connect(self.site / 'stores/store.db') as database:
            self.assertEqual(database.execute('SELECT * FROM jobs').fetchall(), [])

        host_file(A, '/srv/t/role').unlink()
        self.assertEqual(self.run_agents('run', A, store)[-3]['changed'], 0)
        self.manifest("exec { 'false': }")
        self.assertEqual(self.run_agents('run', A, store, status=1)[-3]['failed'], 1)
        self.manifest("fail('no catalog')")
        self.assertEqual(states(self.run_agents('run', A, store, status=1))[-1], 'failed')

    @needs('puppet')
    def test_puppets_own_agent_gets_them_too(self) -> None:
        self.start_server()
        self.write('plan.yaml', (self.site / 'plan.yaml').read_text().replace('a*', 'c*'))
        self.assertEqual(self.run_agents('rollout', 'plan.yaml')[-3]['changed'], 2)
        self.assertHolds(C, 'role', 'first')

    def test_classes_that_no_server_could_hand_over_are_refused_before_any_run(self) -> None:
        output = self.bunraku('rollout', 'plan.yaml', *self.as_agents(), status=1)
        self.assertRegex(output, 'from a bunraku server that uses this store.*plan.yaml, line: 6')
        self.assertUntouched(*HOSTS)

    def test_a_server_on_another_store_gives_no_catalog_without_them(self) -> None:
        earlier = self.start_server()
        earlier.terminate()
        earlier.wait()
        self.start_server(f'--store={self.site}/stores/other.db')
        events = self.run_agents('rollout', 'plan.yaml', status=1)
        self.assertIn('has no job', ' '.join(event.get('message', '') for event in events))
        self.assertFalse(host_file(A, '/srv/t/base').exists())

    def test_a_run_that_ignored_them_is_a_failure(self) -> None:
        self.start_server()
        self.install(A, 'careless', 'exit 0')
        output = self.bunraku('rollout', 'plan.yaml', '--program=careless', status=1)
        self.assertIn("it ran without the stage's classes and data", output)

    def test_disabled_agents_are_skipped_and_named_unless_that_is_overridden(self) -> None:
        self.start_server()
        for host in A, C:
            state = host_file(host, '/srv/t/agent/vardir/state')
            state.mkdir(parents=True)
            (state / 'agent_disabled.lock').write_text('{"disabled_message":"Ann\'s upgrade"}')
        events = self.run_agents('run', A, C, status=1)
        self.assertEqual({event['node']: event['detail'] for event in events if event.get('state') == 'disabled'},
                         dict.fromkeys([A, C], "skipped, for the reason 'Ann's upgrade'"))
        self.run_agents('run', A, C, '--ignore-disabled')
        for host in A, C:
            self.assertHolds(host, 'base', host)

    def test_a_no_op_run_leaves_nothing_in_the_store(self) -> None:
        self.start_server()
        self.run_agents('run', A, C, '--noop', status=2)
        self.run_agents('rollout', 'plan.yaml', '--noop', status=2)
        self.assertEqual(json.loads(self.bunraku('query', 'nodes[certname] {}', '--json')), [])

    def test_a_masterless_run_keeps_and_uses_the_extensions_of_an_agent(self) -> None:
        self.start_server()
        attributes = host_file(A, '/srv/t/agent/confdir/csr_attributes.yaml')
        attributes.parent.mkdir(parents=True)
        attributes.write_text('extension_requests: {pp_role: web}')
        self.run_agents('run', A)
        self.manifest("file { '/srv/t/role': content => \"role=${trusted[extensions][pp_role]}\" }")
        self.bunraku('node', 'deactivate', A)
        by_the_ca_alone = [f'--cadir={self.site}/ca', f'--store={self.site}/empty.db']
        for flags in [], [], by_the_ca_alone:
            self.bunraku('run', '--add', A, *flags)
            self.assertHolds(A, 'role', 'role=web')
            host_file(A, '/srv/t/role').unlink()

    def test_decrypted_values_are_not_printed(self) -> None:
        key, certificate = self.site / 'code/key.pem', self.site / 'code/certificate.pem'
        subprocess.run(['openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=site', '-keyout', key,
                        '-out', certificate], check=True, capture_output=True)
        key.chmod(0o644)
        sealed = subprocess.check_output(['openssl', 'smime', '-encrypt', '-aes256', '-outform', 'DER', certificate],
                                         input=b'hunter2hunter2')
        level = {'name': 'secrets', 'lookup_key': 'eyaml_lookup_key', 'path': 'secrets.eyaml',
                 'options': {'pkcs7_private_key': str(key), 'pkcs7_public_key': str(certificate)}}
        self.write('code/environments/production/hiera.yaml', json.dumps({'version': 5, 'hierarchy': [level]}))
        self.write('code/environments/production/data/secrets.eyaml', f'pw: ENC[PKCS7,{b64encode(sealed).decode()}]')
        self.manifest("notify { 'n': message => \"password ${lookup('pw')}\" }")
        self.start_server()
        printed = json.dumps(self.run_agents('run', A, C))
        self.assertIn('password [redacted]', printed)
        self.assertNotIn('hunter2', printed)

    def test_an_agent_that_hangs_is_stopped(self) -> None:
        self.install(B, 'stuck', 'exec sleep 600')
        self.assertEqual(states(self.run_agents('run', B, '--program=stuck', '--timeout=1', status=1))[-1], 'timed_out')
