"""Random queries: PQL and its AST, with the index of facts and without, on both databases, all give the same rows."""
# needs: throwaway postgresql

import json
import random
from typing import Any, Iterator

from rig.servers import new_database, postgresql
from scripts.query import query_cases, query_fleet
from scripts.query.query_cases import as_text
from scripts.server.fixtures import PlainClient, ServerTest

Both = tuple[str, list[Any]]  # The same in PQL and as an AST.

DOCUMENTS = list(query_fleet.documents())
NODES = sorted({one.get('name') or one['host'] for one in DOCUMENTS})
WORDS = {'nodes': {'facts_environment': ['production', 'staging'], 'latest_report_status': ['failed', 'changed']},
         'resources': {'type': ['Class', 'File', 'User'], 'title': ['motd', 'Base'], 'environment': ['staging']},
         'reports': {'status': ['failed', 'changed'], 'environment': ['production', 'testing']},
         'events': {'status': ['success', 'skipped'], 'resource_type': ['File', 'Service']},
         'catalogs': {'environment': ['staging'], 'version': ['1700000001']},
         'edges': {'relationship': ['before', 'notifies'], 'target_type': ['Service', 'User']},
         'facts': {'name': ['role', 'mixed', 'rack']},
         'fact_contents': {'name': ['os', 'mixed']},
         'inventory': {'environment': ['staging']}}


def parts(path: list[Any], value: Any) -> Iterator[tuple[list[Any], Any]]:
    """Each value in a fact that a query can spell, with its path."""
    if isinstance(value, (dict, list)):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts([*path, step], item)
    elif value is not None:
        yield path, value


LEAVES = [leaf for one in DOCUMENTS for leaf in parts([], one.get('values', {}))]


def compared(operator: str, field: str, value: Any) -> Both:
    ast = ['in', field, ['array', value]] if operator == 'in' else [operator, field, value]
    return f'{field} {operator} {json.dumps(value)}', ast


def joined(word: str, operands: list[Both]) -> Both:
    return '(' + f' {word} '.join(pql for pql, _ in operands) + ')', [word, *(ast for _, ast in operands)]


class Queries(random.Random):
    def fact_test(self, entity: str) -> Both:
        path, value = self.choice(LEAVES)
        if type(value) is int and value < 2**53 and self.random() < 0.3:
            value = float(value)
        if entity == 'facts':
            return joined('and', [compared('=', 'name', path[0]), compared('=', 'value', value)])
        if entity == 'fact_contents':
            steps = compared('=', 'path', path) if self.random() < 0.7 else compared('~>', 'path', [*path[:-1], '.'])
            return joined('and', [steps, compared('=', 'value', value)])
        if isinstance(path[-1], int) and self.random() < 0.5:
            path, value = path[:-1], [value]
        field = 'facts' + ''.join(f'[{step}]' if isinstance(step, int) else f'."{step}"' for step in path)
        if self.random() < 0.3:
            return compared('in', field, [value, *(other for _, other in self.sample(LEAVES, 5))])
        return compared('=' if isinstance(value, (bool, list)) else self.choice('===<>'), field, value)

    def test(self, entity: str) -> Both:
        if 'fact' in entity or entity == 'inventory':
            if self.random() < 0.8:
                return self.fact_test(entity)
        elif entity in ('reports', 'events') and self.random() < 0.3:
            return compared('=', 'latest_report?', self.random() < 0.7)
        field, words = self.choice([*WORDS[entity].items(), ('certname', NODES)])
        operator = self.choice(['=', '=', '~', 'in'])
        word = self.choice(words)
        return compared(operator, field, [word, self.choice(words)] if operator == 'in' else word)

    def condition(self, entity: str, depth: int) -> Both:
        kind = self.choice(['test', 'test', 'and', 'or', 'not', 'subquery', 'in']) if depth else 'test'
        if kind == 'test':
            return self.test(entity)
        if kind in ('and', 'or'):
            return joined(kind, [self.condition(entity, depth - 1) for _ in range(self.randint(2, 3))])
        inner = entity if kind == 'not' else self.choice([*WORDS, 'inventory'])
        pql, ast = self.condition(inner, depth - 1)
        if kind == 'not':
            return f'!({pql})', ['not', ast]
        if kind == 'subquery':
            return f'{inner} {{ {pql} }}', ['subquery', inner, ast]
        return (f'certname in {inner}[certname] {{ {pql} }}',
                ['in', 'certname', ['extract', 'certname', [f'select_{inner}', ast]]])


class RandomQueries(ServerTest):
    def server(self, **settings: Any) -> PlainClient:
        site = self.new_site(query_http_port=0, report_ttl=0, **settings)
        ours = ['--confdir', site.path('conf')]
        # The second time a fact has changed, and so has left the index.
        older = [{**one, 'values': {**one['values'], 'role': 'none', 'os': {}}, 'timestamp': query_fleet.moment(-60)}
                 for one in DOCUMENTS[:10] if 'values' in one]
        lines = ''.join(json.dumps(one) + '\n' for one in older) + query_cases.fleet_lines()
        query_cases.succeed(ours, 'store', 'import', '/dev/stdin', input=lines)
        query_cases.succeed(ours, 'node', 'deactivate', *query_fleet.DEACTIVATED)
        return site.start().plain()

    def test_every_way_to_ask_gives_the_same_rows(self) -> None:
        postgresql('start')
        sqlite, other = self.server(), self.server(store=new_database())
        queries = Queries(24)
        answered = 0

        def ask(client: PlainClient, query: Any) -> Any:
            answer = self.expect(client.ask('POST', '/pdb/query/v4', {'query': query, 'include_total': True}), 200)
            self.assertEqual(int(answer.headers['X-Records']), len(answer.data))
            return answer.data

        for _ in range(200):
            entity = queries.choice([*WORDS, 'inventory'])
            pql, ast = queries.condition(entity, 3)
            fields = ['certname', *WORDS[entity]]
            start = f'{entity}[{", ".join(fields)}]'
            with self.subTest(f'{start} {{ {pql} }}'):
                rows = ask(sqlite, f'{start} {{ {pql} }}')
                self.assertEqual(as_text(ask(other, ['from', entity, ['extract', fields, ast]])), as_text(rows))
                # No shortcut applies under a `!`, and a query that names its nodes uses no index of facts.
                plain = f'{start} {{ certname in {json.dumps(NODES)} and !(!({pql})) }}'
                self.assertEqual(as_text(ask(sqlite, plain)), as_text(rows))
                answered += bool(rows)
        self.assertGreater(answered, 100)
