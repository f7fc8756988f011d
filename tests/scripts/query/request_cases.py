"""The cases of requests.txt, and how their replies are compared."""

import http.client
import json
import re
from datetime import datetime, timezone
from typing import Any, Iterator
from urllib.parse import urlencode

from scripts.query import query_fleet
from scripts.query.query_cases import HERE, marked_cases, steady_answer, unordered

REPLIES = HERE / 'replies.jsonl'
ROOT = '/pdb/query/v4'


def cases() -> dict[str, Any]:
    return marked_cases('requests.txt')


def flapping_report(day: int, status: str) -> dict[str, Any]:
    time = f'2024-03-{day}T10:00:00.000Z'
    event = {'status': status, 'timestamp': time, 'property': 'ensure', 'name': 'service_started',
             'old_value': 'stopped', 'new_value': 'running', 'message': status, 'corrective_change': False}
    resource = {'timestamp': time, 'resource_type': 'Service', 'resource_title': 'ssh', 'skipped': False, 'file': None,
                'line': None, 'containment_path': ['Stage[main]', 'Service[ssh]'], 'corrective_change': False,
                'events': [event]}
    return {'certname': 'flapping.example.net', 'environment': 'testing', 'puppet_version': '8.10.0',
            'report_format': 12, 'configuration_version': str(day), 'start_time': time, 'end_time': time,
            'resources': [resource], 'metrics': [], 'logs': [], 'transaction_uuid': query_fleet.uuid(200 + day),
            'catalog_uuid': None, 'code_id': None, 'cached_catalog_status': 'not_used', 'noop': False,
            'noop_pending': False, 'corrective_change': False, 'producer': 'localhost',
            'status': 'failed' if status == 'failure' else 'changed'}


def further_commands() -> Iterator[tuple[str, dict[str, Any]]]:
    """The target and body of each command that adds to the fleet what `store import` cannot."""
    def command(name: str, version: int, body: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        time = datetime.now(timezone.utc).isoformat(timespec='milliseconds').replace('+00:00', 'Z')
        fields = {'command': name, 'version': version, 'certname': body['certname'], 'producer-timestamp': time}
        return '/pdb/cmd/v1?' + urlencode(fields), {**body, 'producer_timestamp': time}

    bash = ['bash', '5.2', 'apt']
    for name, packages in (('packaged', [bash, ['openssl', '3.0.1', 'apt'], ['rake', '13.0', 'gem']]),
                           ('packaged2', [bash, ['openssl', '1.1.1', 'apt']])):
        yield command('replace_facts', 5, {
            'certname': name + '.example.net', 'environment': 'testing', 'producer': 'other.example.net',
            'values': {'trusted': {'certname': name + '.example.net'}}, 'package_inventory': packages})
    for number, (name, keys) in enumerate((('web1', ['ntp::servers', 'role::web::port']), ('db1', ['ntp::servers']))):
        yield command('replace_catalog_inputs', 1, {
            'certname': name + '.example.com', 'catalog_uuid': query_fleet.uuid(number),
            'inputs': [['hiera', key] for key in keys]})
    yield command('store_report', 8, flapping_report(10, 'failure'))
    yield command('store_report', 8, flapping_report(11, 'success'))


def as_request(case: str) -> tuple[str, str, str | None, dict[str, str]]:
    """The method, target, body and headers."""
    kind = case[:4] if case.startswith(('POST ', 'FORM ')) else ''
    path, _, rest = case.removeprefix(kind).strip().partition(' ')
    path = path if path.startswith('/') else ROOT if path == '.' else f'{ROOT}/{path}'
    if kind == 'POST':
        return 'POST', path, rest, {'Content-Type': 'application/json'}
    form = urlencode([('query', part) if part.startswith('[') else tuple(part.split('=', 1))
                      for part in rest.split(' & ') if part])
    if kind == 'FORM':
        return 'GET', path, form, {'Content-Type': 'application/x-www-form-urlencoded'}
    return 'GET', f'{path}?{form}' if form else path, None, {}


class Asker:
    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self.connection = connection
        self.hashes = {word: json.loads(self.send(f'nodes/{node}.example.com')[1])['latest_report_hash']
                       for word, node in (('REPORT', 'web1'), ('OLDREPORT', 'old1'))}

    def send(self, case: str) -> tuple[http.client.HTTPResponse, bytes]:
        self.connection.request(*as_request(case))
        reply = self.connection.getresponse()
        return reply, reply.read()

    def reply(self, case: str) -> list[Any]:
        """The status, X-Records, the media type and the body. Of an error in plain text, only the status."""
        try:
            reply, text = self.send(re.sub(r'\b(OLD)?REPORT\b', lambda word: self.hashes[word[0]], case))
            media_type = reply.getheader('Content-Type', '').partition(';')[0]
            if reply.status != 200 and (reply.status != 404 or media_type != 'application/json'):
                return [reply.status]
            body = steady_answer(json.loads(text))
        except (http.client.IncompleteRead, json.JSONDecodeError):
            self.connection.close()
            return ['broken off']
        in_order = not isinstance(body, list) or re.search(r'order_by(=|": )\[{|^\. .*"order_by"', case)
        return [reply.status, reply.getheader('X-Records'), media_type, body if in_order else unordered(body)]
