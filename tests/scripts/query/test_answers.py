"""`bunraku query`, `puppetdb_query` and `store import`, on both databases."""
# needs: throwaway postgresql

import json
import unittest

from rig import scratch_directory
from rig.servers import new_database, postgresql
from scripts.query import query_cases
from scripts.query.query_cases import as_text


class OnSqlite(unittest.TestCase):
    @classmethod
    def store(cls):
        return cls.directory / 'store.db'

    @classmethod
    def setUpClass(cls):
        cls.directory = scratch_directory()
        cls.settings = ['--confdir', cls.directory, '--vardir', cls.directory, '--certname', 'localhost', '--store',
                        cls.store()]
        query_cases.load_fleet(cls.settings)

    def output(self, *words, **options):
        return query_cases.succeed(self.settings, *words, **options)

    def complaint(self, *words, **options):
        done = query_cases.bunraku(self.settings, *words, status=1, **options)
        self.assertEqual(done.stdout, '', done.stderr)
        return done.stderr

    def names(self, condition):
        return [row['certname'].split('.')[0]
                for row in json.loads(self.output('query', '-', input=f'nodes {{ {condition} }}'))]

    def compile(self, code):
        (self.directory / 'site.pp').write_text(code)
        return 'compile', 'db1.example.com', '--manifest', self.directory / 'site.pp'

    def test_recorded_answers(self):
        recorded = dict(query_cases.read_lines(query_cases.ANSWERS))
        self.assertEqual(list(recorded), list(query_cases.cases()), 'run tests/scripts/query/record')
        for query, ours in query_cases.cases().items():
            with self.subTest(query):
                self.assertNotEqual(as_text(ours), as_text(recorded[query]), 'this is no departure')
                self.assertEqual(as_text(query_cases.answer(self.settings, query)),
                                 as_text(recorded[query] if ours is None else ours))

    def test_keys_come_in_puppetdbs_order(self):
        self.assertEqual(self.output('query', 'resources[parameters] { type = "User" limit 1 }'),
                         '[{"parameters":{"uid":5432,"ensure":"present","groups":[]}}]\n')

    def test_paths_pass_over_text_that_looks_like_json(self):
        odd = {'a': '\\"}],:{[', 'b\\': [{}, [], '\\'], 'c': {'d': ':', 'e': []}}
        self.settings = [*self.settings, '--store', self.directory / 'odd.db']
        self.output('store', 'import', '/dev/stdin', input=json.dumps({'name': 'odd', 'values': {'odd': odd}}))
        paths = {'a': odd['a'], 'b\\[2]': '\\', 'b\\[3]': None, 'b\\[0].a': None, 'c.e': [], 'c.e[0]': None, 'd': None}
        rows = self.output('query', f'inventory[facts.odd.{", facts.odd.".join(paths)}] {{}}')
        self.assertEqual(list(json.loads(rows)[0].values()), list(paths.values()))

    def test_any_is_a_test_that_every_row_passes(self):
        self.assertEqual(self.names('!(node_state = "any")'), [])
        self.assertEqual(self.output('query', 'reports[count()] { type != "any" }'), '[{"count":0}]\n')
        self.assertEqual(self.output('query', 'reports[count()] { type = "any" or certname = "none" }'),
                         self.output('query', 'reports[count()] {}'))

    def test_numbers_keep_their_kind_and_their_digits(self):
        facts = {'a': 1e15, 'b': -1.25e20, 'c': 1234567890123456.8, 'd': 1e300, 'e': 0.1 + 0.2, 'f': 1.5e-9, 'g': 2**62}
        self.output('store', 'import', '-', input=json.dumps({'name': 'numbers', 'values': {**facts, 'h': str(2**64)}}))
        self.addCleanup(self.output, 'node', 'clean', 'numbers')

        def shown(column, condition):
            query = f'facts[{column}] {{ certname = "numbers" and {condition} }}'
            return as_text([value for row in json.loads(self.output('query', query)) for value in row.values()])
        for name, value in facts.items():
            self.assertEqual(shown('value, min(value), max(value)', f'name = "{name}" group by value'),
                             as_text([value] * 3))
        self.assertEqual(shown('name', 'value in [1000000000000000, -1.25e20, 1.0e300]'), '["a", "b", "d"]')
        self.assertEqual(shown('max(value)', 'name = "h"'), as_text([2.0**64]))

    def test_rows_come_by_node_unless_ordered(self):
        self.assertEqual(self.names('certname ~ "1"'), ['db1', 'new1', 'web1', 'web10'])

    def test_table(self):
        self.assertEqual(self.output('query', '--table',
                                     'inventory[facts.city, facts.note, certname] { certname ~ "db" }'),
                         'facts.city  facts.note   certname\n'
                         'Zürich      -            db1.example.com\n'
                         '-           it\'s "a"\\nb  db2.example.org\n')

    def test_a_query_saved_on_windows(self):
        self.assertEqual(self.output('query', '-', input='\ufeffnodes[count()] {\r\n\tcertname ~ "db"\r\n}\r\n'),
                         '[{"count":2}]\n')

    def test_the_largest_queries_run(self):
        self.assertEqual(self.names(' or '.join(f'certname = "web{n}.example.com"' for n in range(1000))),
                         ['web1', 'web10', 'web2'])
        self.assertEqual(self.names('certname in ' + json.dumps([f'db{n}.example.com' for n in range(40000)])), ['db1'])
        self.assertEqual(self.names('nodes { ' * 19 + 'resources { parameters.uid = 999 }' + ' }' * 19), ['db2'])
        level = 'certname = "x" or ' * 20 + 'certname ~ "." and ' * 20 + '('
        self.assertEqual(self.names('resources { ' + level * 19 + 'tag ~ "^role::db"' + ')' * 19 + ' }'),
                         ['db1', 'db2'])
        level = 'certname = "x" or certname ~ "." and ('
        for entity, test in (('inventory', 'trusted.hostname in ["db1", 1, 2, 3]'),
                             ('inventory', 'facts.match("ity") ~ "Z"'),
                             ('fact_contents', 'path ~> ["city"]')):
            self.assertEqual(self.names(f'{entity} {{ ' + level * 18 + test + ')' * 18 + ' }'), ['db1'])

    def test_function(self):
        catalog = self.output(*self.compile('''
            $rows = puppetdb_query('resources[certname, parameters.port] { type = "Nginx::Site" order by certname }')
            notify { 'ports': message => $rows.map |$row| { $row['parameters.port'] + 1 } }'''))
        self.assertEqual(json.loads(catalog)['resources'][-1]['parameters'], {'message': [81, 8081, 444]})

    def test_function_points_at_the_call_and_into_the_query(self):
        said = self.complaint(*self.compile("\npuppetdb_query('nodes { certnam = \"a\" }')"))
        for words in 'site.pp, line: 2', "no field 'certnam'", 'column 9 of the query', "did you mean 'certname'":
            self.assertIn(words, said)

    def test_function_takes_an_ast(self):
        catalog = self.output(*self.compile('''
            $ast = [from, nodes, [extract, certname, ['=', [fact, role], db]]]
            $text = '["from", "nodes", ["extract", "certname", ["~", "certname", "db"]]]'
            notify { 'both': message => puppetdb_query($ast) + puppetdb_query($text) }'''))
        self.assertEqual([row['certname'] for row in json.loads(catalog)['resources'][-1]['parameters']['message']],
                         ['db1.example.com', 'db2.example.org'] * 2)

    def test_import_names_the_line(self):
        for line, words in ('{"name": "a"}', 'neither facts'), ('{"host": 1}', 'not a valid report'), ('{', 'JSON'):
            said = self.complaint('store', 'import', '/dev/stdin', input=f'\r\n\n{line}\n')
            self.assertIn(words, said)
            self.assertIn('line: 3', said)


class OnPostgresql(OnSqlite):
    @classmethod
    def store(cls):
        postgresql('start')
        return new_database()

    def test_a_compile_that_asks_fails_while_the_database_is_down(self):
        (self.directory / 'facts.json').write_text('{}')
        done = query_cases.bunraku(self.settings + ['--store', 'postgresql://127.0.0.1:1/down'],
                                   *self.compile("puppetdb_query('nodes {}')"),
                                   '--facts', self.directory / 'facts.json', status=1)
        self.assertEqual(done.stdout, '')
        self.assertIn('cannot reach the store', done.stderr)
