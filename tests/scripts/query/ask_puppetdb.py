"""Loads the fleet into Debian's PuppetDB through our client, and prints its answers. `record` runs this."""

import http.client
import json
import re
import sys
import tempfile
from pathlib import Path

from scripts.query import real_puppetdb, request_cases
from scripts.query.query_cases import answer, as_text, cases, load_fleet, steady, succeed, unordered

COLLECTOR = '''
define haproxy::balancermember($listening_service, $ports, $options) {}
Haproxy::Balancermember <<| listening_service == 'shop' and (tag == 'WEB' or title == 'none') and ports != '443' |>>
notify { 'asked': message => puppetdb_query('nodes[certname] { facts_environment = "staging" order by certname }') }
'''


def resources_in(text):
    return unordered(steady({**one, 'kind': None}) for one in json.loads(text)['resources'])


def views(settings, root):
    """What the commands that read a store make of it."""
    def output(*words):
        return succeed(settings, *words)

    def without_times(text):
        text = text.replace('"corrected"', '"changed"')  # PuppetDB does not keep which changes were corrective.
        return steady(json.loads(re.sub(r'"last_seen":"[^"]*"|"(latest_report_)?corrective_change":\w+', '"_":0',
                                        text)))

    (root / 'site.pp').write_text(COLLECTOR)
    return {
        'status': without_times(output('nodes', '--status', '--json')),
        'class': output('nodes', '--class', 'role::web'),
        'fact': output('nodes', '--fact', 'os.family=RedHat'),
        'reports': [{**one, 'resource_events': unordered(one['resource_events']), 'type': None}
                    for one in without_times(output('reports', 'web1.example.com', '--json'))],
        'catalog': resources_in(output('store', 'catalog', 'db1.example.com')),
        'collected': resources_in(output('compile', 'db1.example.com', '--storeconfigs', '--manifest',
                                         root / 'site.pp')),
    }


def print_replies():
    """After an empty line, which `record` parts them by."""
    for target, body in request_cases.further_commands():
        status, text = real_puppetdb.request(target, body)
        assert status == 200, text
        real_puppetdb.wait_for_queue()
    asker = request_cases.Asker(http.client.HTTPConnection(real_puppetdb.PLAIN.removeprefix('http://')))
    print()
    for case in request_cases.cases():
        print(as_text([case, asker.reply(case)]))


def main():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with real_puppetdb.running(root):
            (root / 'puppetdb.conf').write_text(f'[main]\nserver_urls = {real_puppetdb.SECURE}\n')
            theirs = ['--confdir', root, '--vardir', root / 'unused', '--ssldir', root / 'ssl', '--certname',
                      'localhost']
            load_fleet(theirs, real_puppetdb.wait_for_queue)
            for query in cases():
                print(as_text([query, answer(theirs, query)]))
            ours = ['--confdir', root / 'ours', '--vardir', root / 'ours', '--certname', 'localhost']
            load_fleet(ours)
            from_theirs, from_ours = views(theirs, root), views(ours, root)
            print_replies()
    differences = [f'{view} differs:\n{as_text(from_theirs[view])}\n{as_text(from_ours[view])}'
                   for view in from_ours if from_theirs[view] != from_ours[view]]
    sys.exit('\n'.join(differences) or None)


if __name__ == '__main__':
    main()
