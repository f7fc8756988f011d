"""The commands that write and read the store, on each database."""
# needs: throwaway postgresql pgbouncer modules

import json
import os
import subprocess
import unittest
from pathlib import Path

from rig import PROGRAM, run, scratch_directory, wait_for, write
from rig.servers import new_database, postgresql
from scripts.store import export_cases

BALANCED_SITE = '''
node /^web/ {
  @@haproxy::balancermember { $trusted['certname']:
    listening_service => 'shop', server_names => $trusted['hostname'], ipaddresses => $facts['address'],
    ports => '8080', options => 'check',
  }
}
node 'balancer.example.com' {
  class { 'haproxy':
    config_dir => $facts['directory'], config_file => "${facts['directory']}/haproxy.cfg", service_manage => false,
  }
  haproxy::listen { 'shop': ipaddress => '127.0.0.1', ports => '8000' }
}
'''


def setUpModule():
    postgresql('start')


class Site(unittest.TestCase):
    def setUp(self):
        self.directory = scratch_directory()
        self.settings = [f'--{name}={self.directory / name}' for name in ('confdir', 'codedir', 'vardir')]
        self.file = self.directory / 'vardir/store.sqlite3'

    def put(self, name, text):
        return write(self.directory / name, text)

    def run_program(self, *words, status=0, **facts):
        done = run([PROGRAM, *words, *self.settings], status,
                   env=os.environ | {f'FACTER_{name}': str(value) for name, value in facts.items()})
        return done.stdout if status == 0 else done.stdout + done.stderr

    def apply(self, node, code, *flags, **options):
        return self.run_program('apply', '--storeconfigs', '--certname', node, '-e', code, *flags, **options)

    def nodes(self, *words):
        return self.run_program('nodes', *words).split()

    def compiled(self, node, code, *flags):
        catalog = json.loads(self.run_program('compile', node, '-e', code, *flags))
        return {one['title']: one.get('parameters', {}) for one in catalog['resources'] if one['type'] == 'Notify'}


class OnEitherDatabase:
    def test_imported_facts_serve_nodes_compile_and_lookup(self):
        self.put('facts/a.json', '\ufeff{"os": {"family": "Debian"}}\r\n')
        self.put('facts/saved.yaml', '--- !ruby/object:Puppet::Node::Facts\nname: b\nvalues:\n  os: {family: Suse}\n')
        self.run_program('facts', 'import', self.directory / 'facts')
        self.assertEqual(self.nodes('--fact', 'os.family=Suse'), ['b'])
        self.assertEqual(json.loads(self.run_program('nodes', '--json', '--not-fact', 'os.family=Suse')), ['a'])
        self.assertEqual(list(self.compiled('b', 'notify { "${os[family]} ${trusted[certname]}": }')), ['Suse b'])
        self.put('confdir/hiera.yaml', 'version: 5\nhierarchy: [{name: family, path: "%{facts.os.family}.yaml"}]')
        self.put('confdir/data/Suse.yaml', 'tool: zypper')
        self.assertEqual(self.run_program('lookup', 'tool', '--node', 'b', '--render-as', 's'), 'zypper\n')
        self.run_program('lookup', 'tool', '--node', 'b', '--facts', self.directory / 'facts/a.json', status=1)

    def test_a_bad_facts_file_is_named_and_the_rest_are_stored(self):
        self.put('facts/bad.json', '{\n"a": }')
        self.put('facts/good.JSON', '{}')
        self.assertIn('bad.json, line: 2', self.run_program('facts', 'import', self.directory / 'facts', status=1))
        self.assertEqual(self.nodes(), ['good'])

    def test_an_import_keeps_newer_facts_and_revives_no_node(self):
        def addresses():
            return json.loads(self.run_program('query', '--json', "facts[certname, value] { name = 'ip' }"))
        self.apply('a', '', ip='new')
        self.apply('gone', '', ip='new')
        self.run_program('node', 'deactivate', 'gone')
        dated = {'name': 'a', 'values': {'ip': 'old'}, 'timestamp': '2020-01-01T00:00:00.000000000+00:00'}
        self.put('dated/a.yaml', 'name: a\nvalues: {ip: old}\ntimestamp: 2020-01-01 01:00:00.000000000 +01:00\n')
        self.put('dated/gone.json', '{"ip": "imported"}')
        self.run_program('facts', 'import', self.directory / 'dated')
        self.run_program('store', 'import', self.put('dated.lines', json.dumps(dated) + '\n{"host": "gone"}'))
        undated = self.put('a.json', '{"ip": "old"}')
        lines = self.put('undated.lines', '{"name": "a", "values": {"ip": "old"}}\n{"host": "a", "status": "failed"}')
        for path, command in (undated, 'facts'), (lines, 'store'):
            os.utime(path, (1e9, 1e9))
            self.run_program(command, 'import', path)
        self.assertEqual(addresses(), [{'certname': 'a', 'value': 'new'}])
        self.assertIn('1 node: 1 unchanged', self.run_program('nodes', '--status'))

        self.run_program('facts', 'import', self.put('a.json', json.dumps(dated | {'timestamp': '2999-01-01'})))
        self.run_program('facts', 'upload', '--certname', 'a', ip='newest')
        self.assertEqual(addresses(), [{'certname': 'a', 'value': 'newest'}])

    def test_an_import_of_several_batches_loses_no_line_and_counts_them_all(self):
        lines = [json.dumps({'name': f'n{i}', 'values': {'pad': 'x' * 1_000_003}}) for i in range(10)]
        self.assertIn('facts: 10', self.run_program('store', 'import', self.put('all', '\n'.join(lines))))
        self.assertEqual(self.nodes(), [f'n{i}' for i in range(10)])
        broken = self.put('broken', '\n'.join([*lines, '', '{']))
        self.assertIn('line: 12', self.run_program('store', 'import', broken, status=1))

    def test_a_sweep_without_a_server_expires_a_silent_node(self):
        self.apply('a', '')
        wait_for(lambda: 'expired nodes: 1' in self.run_program('store', 'sweep', '--node_ttl', '1'),
                 'the node expires', interval=0.3)
        self.assertEqual(self.nodes(), [])

    def test_upload_stores_this_machine(self):
        self.run_program('facts', 'upload', '--certname', 'me', colour='red')
        self.assertEqual(self.nodes('--fact', 'colour=red', '--fact', 'kernel=Linux'), ['me'])

    def test_node_blocks_and_inventories_give_classes(self):
        self.put('inventory/classes/unix.yml', 'applications: [ntp]')
        self.put('inventory/nodes/a.yml', 'classes: [unix]')
        inventory = ['--node_terminus', 'inventory', '--inventory', self.directory / 'inventory']
        self.apply('a', 'class ntp {}', *inventory)
        self.apply('b', 'class ntp {} node b { include ntp }')
        self.assertEqual(self.nodes('--class', 'ntp'), ['a', 'b'])
        self.assertEqual(self.nodes('--class', 'unix', *inventory), ['a'])
        self.put('inventory/nodes/a.yml', 'classes: []')
        self.assertEqual(self.nodes('--class', 'unix', *inventory), [])

    def test_status_and_reports_tell_what_runs_did(self):
        self.apply('quiet', '')
        self.apply('busy', 'notify { "clear\\u001b[2J": }')
        self.apply('careful', 'notify { a: }', '--noop')
        self.apply('broken', 'exec { "/bin/false": } -> notify { after: }')
        self.apply('refused', 'fail("no role")', status=1)
        self.run_program('facts', 'import', self.put('new.json', '{}'))
        states = {node['name']: node['status'] for node in json.loads(self.run_program('nodes', '--status', '--json'))}
        self.assertEqual(states, {'quiet': 'unchanged', 'busy': 'changed', 'careful': 'pending', 'broken': 'failed',
                                  'refused': 'failed', 'new': 'unreported'})
        page = self.run_program('nodes', '--status').splitlines()
        self.assertEqual(page[1].split()[:2], ['broken', 'failed'])
        self.assertEqual(page[-1], '6 nodes: 2 failed, 1 changed, 1 pending, 1 unreported, 1 unchanged')
        self.assertIn('6 silent', self.run_program('nodes', '--status', '--silent_after', '0'))
        self.assertRegex(self.run_program('reports', 'broken'),
                         r'failure +Exec\[/bin/false\]/returns.*\n +skipped +Notify\[after\]')
        self.assertIn('no role', self.run_program('reports', 'refused'))
        self.assertIn('Notify[clear^[[2J]', self.run_program('reports', 'busy'))
        self.assertIn("did you mean 'quiet'", self.run_program('reports', 'quite', status=1))

    def test_collectors_give_what_puppet_with_puppetdb_gave(self):
        expected = json.loads(export_cases.RECORDING.read_text())
        found = export_cases.answers(PROGRAM, self.settings, self.directory)
        self.assertEqual(list(found), list(expected))
        for name, answer in found.items():
            with self.subTest(name):
                self.assertEqual(answer, expected[name])

    def test_a_sensitive_export_is_refused_unless_the_collector_supplies_it(self):
        self.apply('a', '@@notify { secret: message => Sensitive("hunter2") }')
        refusal = self.run_program('compile', 'b', '--storeconfigs', '-e', 'Notify <<| |>>', status=1)
        self.assertIn("a exports Notify[secret] with a Sensitive value in 'message'", refusal)
        supplied = self.compiled('b', 'Notify <<| |>> { message => own }', '--storeconfigs')
        self.assertEqual(supplied, {'secret': {'message': 'own'}})
        self.assertNotIn('hunter2', self.run_program('store', 'catalog', 'a'))

    def test_a_deferred_export_is_worked_out_by_its_collector(self):
        self.apply('a', '@@notify { later: message => Deferred("join", [[a, b], "+"]) }')
        self.assertIn('Notice: a+b', self.apply('b', 'Notify <<| |>>'))

    def test_the_haproxy_module_balances_over_exported_members(self):
        def run(node, **facts):
            self.apply(f'{node}.example.com', BALANCED_SITE, '--modulepath', self.directory / 'modules',
                       directory=self.directory, ipaddress='127.0.0.1', **facts)

        def members():
            run('balancer')
            lines = (self.directory / 'haproxy.cfg').read_text().splitlines()
            return [line.strip() for line in lines if line.strip().startswith('server ')]

        (self.directory / 'modules').mkdir()
        for name in 'haproxy', 'concat', 'stdlib':
            (self.directory / 'modules' / name).symlink_to(Path(os.environ['MODULES'], name))
        for number in 1, 2, 3:
            run(f'web{number}', address=f'127.0.1.{number}')
        expected = [f'server web{number} 127.0.1.{number}:8080 check' for number in (1, 2, 3)]
        self.assertEqual(members(), expected)
        subprocess.run(['haproxy', '-c', '-q', '-f', self.directory / 'haproxy.cfg'], check=True)
        self.run_program('node', 'deactivate', 'web2.example.com')
        self.assertIn('Deactivated at', self.run_program('node', 'status', 'web2.example.com'))
        self.assertEqual(members(), [expected[0], expected[2]])


class OnSqlite(OnEitherDatabase, Site):
    def test_an_empty_answer_says_when_there_is_no_store(self):
        def warned(*words):
            done = subprocess.run([PROGRAM, *words, *self.settings], capture_output=True, text=True, check=True)
            return 'there is no store' in done.stderr
        questions = (['nodes', 'b'], ['nodes', '--status'], ['query', 'nodes {}'])
        self.assertEqual([warned(*words) for words in questions], [True] * 3)
        self.apply('a', '')
        self.assertEqual([warned(*words) for words in questions], [False] * 3)

    def test_only_writers_make_the_store(self):
        self.run_program('apply', '-e', 'notify { a: }')
        self.run_program('compile', 'a', '--storeconfigs', '-e', 'Notify <<| |>>')
        self.run_program('lookup', 'key', '--node', 'a', status=1)
        self.assertEqual(self.nodes('--class', 'a'), [])
        self.assertIn('there is no store', self.run_program('store', status=1))
        self.assertIn('there is no store', self.run_program('node', 'deactivate', 'a', status=1))
        self.assertFalse(self.file.exists())
        self.apply('a', '')
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_the_file_alone_has_everything_once_a_run_is_over(self):
        self.apply('a', 'Notify <<| |>>')
        copy = self.directory / 'copy'
        copy.write_bytes(self.file.read_bytes())
        self.assertIn('unchanged', self.run_program('reports', 'a', '--store', copy))

    def test_an_endless_line_is_refused(self):
        self.assertIn('larger than 256 MiB', self.run_program('store', 'import', '/dev/zero', status=1))

    def test_a_plain_apply_does_not_read_it(self):
        self.put(self.file, 'not a database' * 20)
        self.assertNotIn('not a database', self.run_program('apply', '-e', '@@notify { a: } Notify <<| |>>'))
        self.assertIn('not a database', self.apply('a', '', status=1))

    def test_migrate_moves_everything_to_postgresql(self):
        self.apply('a', '@@notify { exported: } notify { own: }')
        before = self.run_program('reports', 'a', '--json')
        url = new_database()
        self.assertNotIn('hunter2', self.run_program('store', 'migrate', url))
        self.put('confdir/puppet.conf', f'[main]\nstore = {url}\n')
        self.assertIn('already holds', self.run_program('store', 'migrate', status=1))
        self.file.unlink()
        self.assertEqual(json.loads(self.run_program('reports', 'a', '--json')), json.loads(before))
        self.assertIn('Notice: exported', self.apply('b', 'Notify <<| |>>'))


class OnPostgresql(OnEitherDatabase, Site):
    def setUp(self):
        super().setUp()
        self.put('confdir/puppet.conf', f'[main]\nstore = {new_database()}\n')

    def tearDown(self):
        self.assertFalse(self.file.exists())

    def test_while_it_is_down_only_a_compile_that_needs_it_fails(self):
        flags = ['--storeconfigs', '--facts', self.put('b.json', '{}')]
        postgresql('stop')
        self.addCleanup(postgresql, 'start')
        for code in 'Notify <<| |>>', 'puppetdb_query("nodes {}")':
            self.assertIn('cannot reach the store', self.run_program('compile', 'b', '-e', code, *flags, status=1))
        self.assertEqual(self.compiled('b', 'notify { a: }', *flags), {'a': {}})
        refusal = self.apply('b', f'file {{ "{self.directory}/made": ensure => file }}', status=1)
        self.assertIn('cannot reach the store', refusal)
        self.assertFalse((self.directory / 'made').exists())


class BehindPgBouncer(Site):
    """Every client shares one session, in which `synchronous_commit` is off."""

    def sql(self, statement):
        return subprocess.check_output(['psql', '-qAt', '-d', self.url, '-c', statement], text=True).strip()

    def test_the_session_is_left_as_it_was(self):
        postgresql('pool', '1')
        self.url = new_database().replace('127.0.0.1', '127.0.0.1:6432')
        self.put('confdir/puppet.conf', f'[main]\nstore = {self.url}\n')
        state = """SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements), pg_my_temp_schema(),
                   (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), string_agg(name || setting, ' ')
                   FROM pg_settings WHERE name !~ '^(application_name|plpgsql)'"""
        before = self.sql(state)
        self.apply('a', '@@notify { exported: }')
        self.sql("""CREATE TABLE seen (settings text);
            CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen VALUES
              (current_setting('synchronous_commit') || ' ' || current_setting('lock_timeout')); RETURN NULL; END $$;
            CREATE TRIGGER see AFTER UPDATE ON nodes EXECUTE FUNCTION see()""")
        for words in ['nodes', '--status'], ['reports', 'a'], ['query', 'resources {}'], ['store', 'sweep']:
            self.run_program(*words)
            self.assertEqual(self.sql(state), before)
        # Another client of the pool may leave the session read-only.
        self.sql('SET default_transaction_read_only = on')
        self.assertIn('Notice: exported', self.apply('b', 'Notify <<| |>>'))
        self.assertEqual(self.sql('SELECT DISTINCT settings FROM seen'), 'on 1min')
