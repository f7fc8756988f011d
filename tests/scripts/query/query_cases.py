"""The cases of queries.pql, and how their answers are compared."""

import json
import re
from datetime import datetime
from pathlib import Path

from rig import PROGRAM, run
from scripts.query import query_fleet

HERE = Path(__file__).resolve().parent
ANSWERS = HERE / 'answers.jsonl'
COMMANDS = HERE / 'commands.jsonl'
REFUSED = 'refused'

# Of these, only whether they are set can be compared: they are digests, or depend on when the nodes were loaded.
VOLATILE = {'hash', 'report', 'resource', 'latest_report_hash', 'deactivated', 'facts_timestamp', 'catalog_timestamp',
            'receive_time', 'report_receive_time', 'producer_timestamp', 'server_time'}


def cases():
    return marked_cases('queries.pql')


def marked_cases(name):
    """Each case of a file, with None if PuppetDB's answer is ours too, and otherwise with ours."""
    found = {}
    for line in (HERE / name).read_text().splitlines():
        if line.startswith('  ours: '):
            found[next(reversed(found))] = json.loads(line.removeprefix('  ours: '))
        elif line and not line.startswith('#'):
            found[line] = None
    return found


def steady(value, key=None):
    """`value` without what may differ between two right answers."""
    if isinstance(value, dict):
        volatile = VOLATILE | ({'timestamp'} if 'trusted' in value or 'facts' in value else set())
        return {name: 'set' if name in volatile and item else steady(item, name) for name, item in value.items()}
    if isinstance(value, list):
        items = [steady(item) for item in value]
        return unordered(items) if key in ('tags', 'data', 'edges', 'inputs', 'package_inventory') else items
    if isinstance(value, str) and re.fullmatch(r'\d{4}-\d\d-\d\dT.*\+00:00', value):
        return datetime.fromisoformat(value).isoformat(timespec='milliseconds').replace('+00:00', 'Z')
    return re.sub(r'\b[0-9a-f]{40}\b', 'HASH', value) if key == 'href' else value


def steady_answer(value):
    """Outside Puppet Enterprise, PuppetDB gives null for whether a change was corrective."""
    return steady(json.loads(re.sub(r'(corrective_change": )(true|false)', r'\1null', json.dumps(value))))


def as_text(value):
    """Python would take 1, 1.0 and true for the same."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def unordered(items):
    return sorted(items, key=as_text)


def bunraku(settings, *words, status=0, **options):
    return run([PROGRAM, *words, *settings], status, **options)


def succeed(settings, *words, **options):
    return bunraku(settings, *words, **options).stdout


def answer(settings, query):
    done = bunraku(settings, 'query', query, status=None)
    if done.returncode == 0:
        rows = steady_answer(json.loads(done.stdout))
        return rows if re.search(r'order by[^{}]*}$', query) else unordered(rows)
    if done.returncode != 1 or 'cannot use the store' in done.stderr:
        raise AssertionError(f'{query} ended with {done.returncode}: {done.stderr}')
    return REFUSED


def fleet_lines():
    return ''.join(json.dumps(document) + '\n' for document in query_fleet.documents())


def load_fleet(settings, settle=lambda: None):
    """One document at a time: PuppetDB works on several at once, and could end up with other latest reports."""
    for line in fleet_lines().splitlines():
        succeed(settings, 'store', 'import', '/dev/stdin', input=line)
        settle()
    succeed(settings, 'node', 'deactivate', *query_fleet.DEACTIVATED)
    settle()


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
