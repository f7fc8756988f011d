"""Our client for a site's PuppetDB, against stand-ins on loopback. `record` runs it against the real one."""
# needs: throwaway

import json
import ssl
import unittest
from urllib.parse import parse_qsl, urlsplit

from rig import scratch_directory
from rig.servers import Handler, stand_in, tls_context
from scripts.query import query_cases
from scripts.query.real_puppetdb import make_certificates

FACTS = '{"name": "a.example.com", "values": {"kernel": "Linux"}}'


class Answering(Handler):
    def do_POST(self):
        url = urlsplit(self.path)
        body = json.loads(self.read_body())
        lookup = self.server.lookups.get(body.get('query', '').partition(' {')[0])
        text = self.server.text if lookup is None or self.server.status != 200 else lookup
        if lookup is None:
            self.server.requests.append((url.path, dict(parse_qsl(url.query)), body))
        self.server.clients.append(self.connection.getpeercert())
        if self.server.status is None:
            self.rfile.read(1)  # Until the client gives up.
            return
        self.reply(self.server.status, text.encode())


class Client(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.directory = scratch_directory()
        cls.settings = ['--confdir', cls.directory, '--vardir', cls.directory, '--ssldir', cls.directory / 'ssl',
                        '--certname', 'localhost']
        make_certificates(cls.directory / 'ssl')
        make_certificates(cls.directory / 'strangers')

    def server(self, status=200, text='[]', certificates='ssl'):
        pair = [self.directory / certificates / kind / 'localhost.pem' for kind in ('certs', 'private_keys')]
        tls = tls_context(*pair, self.directory / 'ssl/certs/ca.pem', ssl.CERT_OPTIONAL)
        server = stand_in(self, Answering, tls, status=status, text=text, requests=[], clients=[])
        # What is asked before a write, which `requests` leaves out: a node's trusted data, and who is deactivated.
        server.lookups = {'facts[value]': '[]', 'nodes[certname, deactivated]': '[]'}
        server.url = f'https://localhost:{server.server_port}'
        return server

    def configure(self, *servers, **more):
        lines = [f'{name} = {value}'
                 for name, value in {'server_urls': ', '.join(s.url for s in servers), **more}.items()]
        (self.directory / 'puppetdb.conf').write_text('\n'.join(['[main]', *lines]))

    def run_us(self, status, *words, **options):
        return query_cases.bunraku(self.settings, *words, status=status, **options)

    def send(self, status=0, lines=FACTS):
        return self.run_us(status, 'store', 'import', '/dev/stdin', input=lines)

    def compile(self, status, code):
        (self.directory / 'site.pp').write_text(code)
        (self.directory / 'facts.json').write_text('{}')
        return self.run_us(status, 'compile', 'lb', '--storeconfigs', '--manifest', self.directory / 'site.pp',
                           '--facts', self.directory / 'facts.json')

    def test_catalogs_and_reports_are_what_puppets_own_client_sends(self):
        self.configure(server := self.server())
        self.send(lines=query_cases.fleet_lines())
        sent = [body for _, fields, body in server.requests if fields['command'] != 'replace_facts']
        self.maxDiff = None
        self.assertEqual(query_cases.steady(sent), query_cases.steady(query_cases.read_lines(query_cases.COMMANDS)))
        self.assertEqual({(path, fields['command'], fields['version']) for path, fields, _ in server.requests},
                         {('/pdb/cmd/v1', 'replace_facts', '5'), ('/pdb/cmd/v1', 'replace_catalog', '9'),
                          ('/pdb/cmd/v1', 'store_report', '8')})
        self.assertNotIn('hunter2', json.dumps(server.requests))
        self.assertEqual(server.clients[0]['subject'], ((('commonName', 'localhost'),),))

    def test_a_masterless_run_sends_all_three(self):
        self.configure(server := self.server())
        self.run_us(0, 'apply', '--storeconfigs', '-e',
                    '@@file { "key": path => "/k", content => Sensitive("hunter2") }')
        facts, catalog, report = (body for _, _, body in server.requests)
        self.assertEqual(facts['values']['trusted']['certname'], 'localhost')
        export = catalog['resources'][-1]
        self.assertEqual((export['exported'], export['parameters']), (True, {'path': '/k', 'alias': ['/k']}))
        self.assertEqual(report['status'], 'unchanged')

    def test_an_import_keeps_trusted_data_and_old_times_and_revives_no_node(self):
        self.configure(server := self.server())
        server.lookups = {'facts[value]': '[{"value": {"extensions": {"pp_role": "web"}}}]',
                          'nodes[certname, deactivated]': '[{"certname": "gone"}]'}
        lines = [{'name': 'gone', 'values': {}}, {'name': 'gone', 'resources': []}, {'host': 'gone'},
                 {'name': 'a', 'values': {}, 'timestamp': '2020-01-01T00:00:00Z'}]
        self.assertIn('Skipped gone', self.send(lines='\n'.join(map(json.dumps, lines))).stderr)
        (_, _, facts), = server.requests
        self.assertEqual((facts['producer_timestamp'], facts['values']['trusted']),
                         ('2020-01-01T00:00:00.000Z', {'extensions': {'pp_role': 'web'}}))

    def test_deactivation(self):
        self.configure(server := self.server(text='[{"certname": "a"}]'))
        for action in ('deactivate', 'clean'):
            server.requests.clear()
            self.run_us(0, 'node', action, 'a')
            _, fields, body = server.requests[-1]
            self.assertEqual((fields['command'], fields['version'], sorted(body)),
                             ('deactivate_node', '3', ['certname', 'producer_timestamp']))

    def test_collecting(self):
        self.configure(server := self.server(text='[{"certname": "a", "title": "x", "parameters": {"message": "hi"}}]'))
        catalog = json.loads(self.compile(0, "Notify <<| tag == 'A' or message != 'b\"' |>>").stdout)
        self.assertEqual(catalog['resources'][-1]['parameters'], {'message': 'hi'})
        self.assertEqual(json.loads(server.requests[0][2]['query'])[2][2],
                         ['and', ['=', 'type', 'Notify'], ['=', 'exported', True], ['not', ['=', 'certname', 'lb']],
                          ['or', ['=', 'tag', 'a'], ['not', ['=', ['parameter', 'message'], 'b"']]]])

    def test_an_ast_query_is_passed_on(self):
        self.configure(server := self.server())
        self.compile(0, "puppetdb_query(['from', 'edges'])")
        self.assertEqual(server.requests, [('/pdb/query/v4', {}, {'query': '["from","edges"]'})])

    def test_failover(self):
        servers = [self.server(503), self.server(404), self.server(certificates='strangers'),
                   self.server(text='[{"a":1}]'),
                   self.server()]
        self.configure(*servers)
        done = self.run_us(0, 'query', 'nodes {}')
        self.assertEqual((done.stdout, done.stderr.count('passed over')), ('[{"a":1}]\n', 3))
        self.send()
        self.assertEqual([len(server.requests) for server in servers], [2, 2, 0, 2, 0])

    def test_a_silent_server_is_given_up(self):
        self.configure(self.server(None), server_url_timeout=1)
        self.assertIn('cannot use PuppetDB', self.run_us(1, 'query', 'nodes {}').stderr)

    def test_sticky_reads(self):
        for sticky, tries in ('false', 2), ('true', 1):
            self.configure(down := self.server(500), self.server(), sticky_read_failover=sticky)
            self.compile(0, "puppetdb_query('nodes {}') puppetdb_query('facts {}')")
            self.assertEqual(len(down.requests), tries)

    def test_no_catalog_without_the_whole_answer(self):
        broken_off = '[{"certname": "a", "title": "x"},'
        for status, text in (500, 'down'), (403, 'denied'), (200, broken_off), (200, '{}'), (200, '[1]'):
            self.configure(self.server(status, text), soft_write_failure='true')
            for code in 'Notify <<| |>>', "puppetdb_query('nodes {}')":
                self.assertEqual(self.compile(1, code).stdout, '')

    def test_a_refusal_is_final(self):
        self.configure(self.server(400, 'no such thing'), spare := self.server())
        self.assertIn('no such thing', self.run_us(1, 'query', 'nodes {}').stderr)
        self.assertIn('no such thing', self.send(1).stderr)
        self.assertEqual(spare.requests, [])

    def test_soft_write_failure(self):
        self.configure(down := self.server(500, 'disk full'))
        self.assertIn('disk full', self.send(1).stderr)
        self.configure(down, soft_write_failure='true')
        self.assertIn('disk full', self.send(0).stderr)

    def test_broadcast(self):
        first, down, extra = self.server(), self.server(500), self.server()
        self.configure(first, down, command_broadcast='true', min_successful_submissions=2)
        self.send(1)
        self.configure(first, down, command_broadcast='true', min_successful_submissions=2,
                       submit_only_server_urls=extra.url)
        self.send(0)
        self.configure(down, submit_only_server_urls=extra.url)
        self.run_us(1, 'query', 'nodes {}')
        self.assertEqual([len(server.requests) for server in (first, down, extra)], [2, 3, 1])

    def test_without_a_client_certificate(self):
        self.configure(server := self.server(), verify_client_certificate='false')
        self.send()
        self.assertEqual(set(server.clients), {None})

    def test_a_file_saved_on_windows(self):
        server = self.server()
        (self.directory / 'puppetdb.conf').write_text(f'\ufeff; ours\r\n[main]\r\n\tserver_urls={server.url}/\r\n'
                                                      'novel = 1\r\n[other]\r\nserver_urls = x')
        self.send()
        self.assertEqual(len(server.requests), 1)

    def test_faults_in_the_file(self):
        one = '[main]\nserver_urls = https://localhost:1\n'
        for text, words in [
                ('server_urls = https://localhost:1', 'before any section.*line: 1'),
                (one + 'what', 'line is not.*line: 3'),
                (one + 'soft_write_failure = yes', 'true or false'), (one + 'server_url_timeout = 3s', 'whole number'),
                ('[main]\nserver_urls = http://puppetdb.invalid', 'must use https'),
                ('[main]\nserver_urls =', 'names no server'),
                ('[main]\nserver_urls = https://localhost:1/pdb', 'not of the form'),
                (one + 'submit_only_server_urls = https://localhost:1', 'in both'),
                (one + 'min_successful_submissions = 2', 'needs command_broadcast'),
                (one + 'min_successful_submissions = 2\ncommand_broadcast = true', 'more than the number')]:
            (self.directory / 'puppetdb.conf').write_text(text)
            self.assertRegex(self.run_us(1, 'query', 'nodes {}').stderr, words)
