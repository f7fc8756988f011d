"""With a site's own PuppetDB as its store, the server passes the read API on to it."""
# needs: throwaway

from typing import Any

from rig.servers import Handler, stand_in
from scripts.server.fixtures import ServerTest

NOT_KNOWN = b'{"error":"No information is known about node nobody"}'


class Puppetdb(Handler):
    server: Any

    def do_GET(self) -> None:
        self.server.requests.append((self.command, self.path, self.read_body() if self.command == 'POST' else b''))
        known = 'nobody' not in self.path
        self.reply(200 if known else 404, b'["theirs"]' if known else NOT_KNOWN,
                   {'Content-Type': 'application/json', 'X-Records': 7})

    do_POST = do_GET


class PassingOn(ServerTest):
    def test_requests_and_replies_pass_unchanged(self) -> None:
        theirs: Any = stand_in(self, Puppetdb, requests=[])
        site = self.new_site(query_http_port=0)
        site.write('conf/puppetdb.conf', f'[main]\nserver_urls = http://localhost:{theirs.server_port}\n')
        client = site.start().plain()
        sent = [('GET', '/pdb/query/v4/fact-names?explain=analyze&include_total=true', b''),
                ('GET', '/pdb/query/v4/nodes/a/resources/File/%2Fetc%2Fa%20b', b''),
                ('POST', '/pdb/query/v4/nodes', b'{"query": ["unknown to us"], "limit": 1}'),
                ('GET', '/metrics/v2/read/java.lang:type=Memory', b''),
                ('GET', '/pdb/meta/v1/version', b'')]
        for method, target, body in sent:
            answer = self.expect(client.ask(method, target, body), 200)
            self.assertEqual((answer.data, answer.headers['X-Records'], answer.headers['Content-Type']),
                             (['theirs'], '7', 'application/json'))
        self.assertEqual(theirs.requests, sent)
        self.assertEqual(self.expect(client.ask('GET', '/pdb/query/v4/nodes/nobody'), 404).body, NOT_KNOWN)

        theirs.requests.clear()
        for target in '/pdb/admin/v1/archive', '/metrics/v2/../../pdb/admin/v1/archive', '/metrics/v2/%2E%2E/v1':
            self.assertIn(client.ask('GET', target).status, (400, 403, 404), target)
        self.assertEqual(theirs.requests, [])
