"""PuppetDB's read API, from our server on both databases."""
# needs: throwaway postgresql

import json
from typing import Any

from rig.servers import new_database, postgresql
from scripts.query import query_cases, request_cases
from scripts.query.query_cases import as_text
from scripts.server.fixtures import ServerTest, Site

POPULATION = 'puppetlabs.puppetdb.population'


class OnSqlite(ServerTest):
    site: Site

    @classmethod
    def store_settings(cls) -> dict[str, str]:
        return {}

    @classmethod
    def setUpClass(cls) -> None:
        cls.site = Site(query_http_port=0, command_allowlist='puppet.example.com', report_ttl=0, **cls.store_settings())
        cls.addClassCleanup(cls.site.close)
        query_cases.load_fleet(['--confdir', cls.site.path('conf'), '--certname', 'localhost'])
        cls.site.start()
        for target, body in request_cases.further_commands():
            answer = cls.site.administrator().ask('POST', target, body)
            assert answer.status == 200, answer.text

    def asker(self) -> request_cases.Asker:
        connection = self.site.plain().connect()
        self.addCleanup(connection.close)
        return request_cases.Asker(connection)

    def data(self, case: str) -> Any:
        reply, text = self.asker().send(case)
        self.assertEqual(reply.status, 200, text)
        return json.loads(text)

    def test_recorded_replies(self) -> None:
        recorded = dict(query_cases.read_lines(request_cases.REPLIES))
        self.assertEqual(list(recorded), list(request_cases.cases()), 'run tests/scripts/query/record')
        asker = self.asker()
        for case, ours in request_cases.cases().items():
            with self.subTest(case):
                self.assertNotEqual(as_text(ours), as_text(recorded[case]), 'this is no departure')
                self.assertEqual(as_text(asker.reply(case)), as_text(recorded[case] if ours is None else ours))

    def test_each_href_gives_what_it_stands_beside(self) -> None:
        rows = [*self.data('reports'), *self.data('catalogs'), *self.data('factsets ["=", "node_state", "any"]')]
        expanded = [field for row in rows for field in row.values() if isinstance(field, dict)]
        self.assertGreater(len(expanded), 50)
        for field in expanded:
            children = field['data'] or []
            given = self.data(field['href'])
            self.assertEqual([{name: row[name] for name in children[0]} for row in given], children, field['href'])

    def test_corrective_changes_are_shown(self) -> None:
        node = self.data('nodes/web1.example.com')
        report, = self.data(f'reports ["=", "hash", "{node["latest_report_hash"]}"]')
        events = self.data(report['resource_events']['href'])
        self.assertEqual(as_text([node['latest_report_corrective_change'], report['corrective_change'],
                                  [event['corrective_change'] for event in events]]),
                         as_text([True, True, [True, False, False]]))

    def test_a_title_may_have_slashes(self) -> None:
        self.assertEqual(self.data('nodes/db1.example.com/resources/File//srv/db/ ["extract", "title"]'),
                         [{'title': '/srv/db/'}])

    def test_metrics(self) -> None:
        resources = self.data('resources ["=", "node_state", "any"]')
        nodes = self.data('nodes ["=", "node_state", "any"]')
        wanted = {'num-nodes': len(nodes) - 1, 'num-active-nodes': len(nodes) - 1, 'num-inactive-nodes': 1,
                  'num-resources': len(resources), 'avg-resources-per-node': len(resources) / len(nodes),
                  'pct-resource-dupes': 1 - len({row['resource'] for row in resources}) / len(resources)}
        self.assertEqual(set(self.data('/metrics/v2/list')['value'][POPULATION]), {f'name={name}' for name in wanted})
        for name, value in wanted.items():
            self.assertAlmostEqual(self.data(f'/metrics/v2/read/{POPULATION}:name={name}')['value']['Value'], value)
        self.assertEqual(self.data(f'/metrics/v2/read/{POPULATION}%3Aname%3Dnum-inactive-nodes/Value')['value'], 1)
        asked = [{'type': 'read', 'mbean': bean} for bean in (f'{POPULATION}:name=num-nodes', 'java.lang:type=Memory')]
        answers = self.data('POST /metrics/v2 ' + json.dumps(asked))
        self.assertEqual([(one['status'], 'error' in one) for one in answers], [(200, False), (404, True)])

    def test_the_database_stops_a_query_at_its_timeout(self) -> None:
        slow = ['or', *(['subquery', 'fact_contents', ['~>', 'path', ['.', '.', f'x{n}']]] for n in range(300))]
        asker = self.asker()
        reply, text = asker.send('POST nodes ' + json.dumps({'query': slow, 'timeout': 0.001}))
        self.assertEqual(reply.status, 503)
        self.assertIn(b'stopped at its time limit of 0.001 seconds', text)
        self.assertEqual(asker.send('POST nodes ' + json.dumps({'query': slow[:3]}))[1], b'[]')


class OnPostgresql(OnSqlite):
    @classmethod
    def store_settings(cls) -> dict[str, str]:
        postgresql('start')
        return {'store': new_database()}
