"""A small, varied fleet in Puppet's own formats: what the recorded queries were asked about."""

from datetime import datetime, timedelta, timezone

START = datetime(2024, 3, 1, 10, 0, tzinfo=timezone.utc)
DEACTIVATED = ['old1.example.com']
SITE = '/etc/puppet/code/manifests/site.pp'


def moment(seconds):
    return (START + timedelta(seconds=seconds)).strftime('%Y-%m-%dT%H:%M:%S.%f000+00:00')


def uuid(number):
    return f'00000000-0000-4000-8000-{number:012d}'


def facts(name, environment, family, major, cpus, **more):
    host = name.split('.')[0]
    values = {
        'fqdn': name, 'kernel': 'Linux', 'is_virtual': cpus < 8,
        'os': {'family': family, 'name': family, 'release': {'major': major, 'full': major + '.1'}},
        'processors': {'count': cpus, 'models': ['Xeon', 'Xeon v2'] if cpus > 2 else ['Atom']},
        'networking': {'hostname': host, 'interfaces': {
            'eth0': {'ip': f'10.0.0.{cpus}', 'mtu': 1500},
            'eth0.100': {'ip': f'10.1.0.{cpus}', 'mtu': 9000}}},
        'uptime_days': cpus * 7, 'load': cpus / 4 + 0.1, **more}
    values['trusted'] = {'authenticated': 'remote', 'certname': name, 'hostname': host,
                         'domain': name.partition('.')[2],
                         'extensions': {}, 'external': {}}
    return {'name': name, 'environment': environment, 'values': values, 'timestamp': moment(0),
            'expiration': moment(1800)}


def resource(kind, title, line=None, tags=(), exported=False, **parameters):
    result = {'type': kind, 'title': title,
              'tags': list(dict.fromkeys([kind.lower(), *kind.lower().split('::'), *tags])), 'exported': exported}
    if line:
        result.update(file=SITE, line=line)
    if parameters:
        result['parameters'] = parameters
    return result


def catalog(name, environment, number, role, own):
    classes = [resource('Class', 'Base', 2, ['base'], servers=['ntp1', 'ntp2']),
               resource('Class', 'Role::' + role.capitalize(), 3, ['role', 'role::' + role, role], weight=number * 5)]
    shared = [
        resource('Package', 'openssh', 10, ['base'], ensure='installed', name='openssh-server'),
        resource('File', 'motd', 11, ['base'], path='/etc/motd', content=f'Välkommen till {name}\n', mode='0644',
                 alias=['/etc/motd']),
        resource('Service', 'ssh', 12, ['base', 'ssh'], ensure='running', enable=True,
                 require=['Package[openssh]', 'File[/etc/motd]'], subscribe='File[motd]'),
        resource('Sshkey', name, 13, ['base', environment], exported=True, key=f'AAAA{number}', type='ssh-ed25519',
                 host_aliases=[name.split('.')[0], f'10.0.0.{number}'])]
    frame = [resource('Stage', 'main'), resource('Class', 'Settings', tags=['settings']),
             resource('Class', 'Main', name='main', alias=['main'])]

    def contains(container, members):
        return [{'source': container, 'target': f'{m["type"]}[{m["title"]}]'} for m in members if not m['exported']]

    edges = (contains('Stage[main]', frame[1:] + classes) + contains('Class[Base]', shared) +
             contains(f'Class[{classes[1]["title"]}]', own))
    return {'name': name, 'environment': environment, 'version': 1700000000 + number, 'code_id': None,
            'catalog_uuid': uuid(number), 'catalog_format': 2, 'tags': ['settings', 'base', role],
            'classes': ['settings', 'base', 'role::' + role], 'resources': frame + classes + shared + own,
            'edges': edges}


def web(name, port, **more):
    return [
        resource('Nginx::Site', 'shop', 20, ['nginx', 'site', 'web'], port=port, ssl=port == 443, ratio=port / 1000,
                 options={'gzip': 'on', 'workers': port // 40, 'log.level': 'warn', 'paths': ['/a', '/b']}, **more),
        resource('Haproxy::Balancermember', name, 21, ['haproxy', 'web'], exported=True, listening_service='shop',
                 ports=str(port), options='check'),
        resource('Exec', 'reload', 22, ['web'], command='/bin/kill -HUP 1', refreshonly=True, notify='Service[ssh]',
                 alias=['hup'], tag=['zeta', 'alpha'])]


def database(port):
    user = resource('User', 'postgres', 30, ['db'], ensure='present', uid=port, password='hunter2', groups=[])
    return [{**user, 'sensitive_parameters': ['password']},
            resource('Notify', "it's 100% \"done\"_\\", 31, ['db'], message='a\tb', before='User[postgres]'),
            resource('File', '/srv/db/', 32, ['db'], path='/srv/db', ensure='directory', owner=port, alias=['/srv/db'])]


def event(status, seconds, prop, old, new, name, corrective=False):
    return {'audited': False, 'property': prop, 'previous_value': old, 'desired_value': new, 'historical_value': None,
            'message': f'{prop} changed {old} to {new}', 'name': name, 'status': status, 'time': moment(seconds),
            'redacted': None, 'corrective_change': corrective}


def status(kind, title, seconds, events=(), skipped=False, path=('Stage[main]', 'Base')):
    failed = any(e['status'] == 'failure' for e in events)
    changes = sum(e['status'] == 'success' for e in events)
    return {'title': title, 'file': SITE, 'line': 10 + len(title), 'resource': f'{kind}[{title}]',
            'resource_type': kind,
            'provider_used': None, 'containment_path': [*path, f'{kind}[{title}]'], 'evaluation_time': 0.01,
            'tags': [kind.lower()], 'time': moment(seconds), 'failed': failed, 'failed_to_restart': False,
            'changed': changes > 0, 'out_of_sync': bool(events), 'skipped': skipped, 'change_count': changes,
            'out_of_sync_count': len(events), 'events': list(events),
            'corrective_change': any(e['corrective_change'] for e in events)}


def statuses(outcome, at):
    quiet = status('Package', 'openssh', at)
    return [quiet] + {
        'unchanged': [],
        'changed': [
            status('File', 'motd', at, [event('success', at + 1, 'mode', '0600', '0644', 'mode_changed', True),
                                        event('success', at + 1.25, 'owner', 1000, 0, 'owner_changed')]),
            status('User', 'www', at, [event('success', at + 2, 'groups', ['a'], ['a', 'b'], 'groups_changed')],
                   path=('Stage[main]', 'Role::Web', 'Nginx::Site[shop]'))],
        'failed': [status('Exec', 'reload', at,
                          [event('failure', at + 1, 'returns', 'notrun', ['0'], 'executed_command')]),
                   status('Service', 'ssh', at + 2, skipped=True)],
        'noop': [status('Service', 'ssh', at, [event('noop', at + 1, 'ensure', None, 'running', 'service_started')])],
    }[outcome]


def report(name, environment, number, outcome):
    at = number * 3600
    resources = statuses(outcome, at)
    return {
        'host': name, 'time': moment(at), 'configuration_version': 1700000000 + number,
        'transaction_uuid': uuid(100 + number),
        'report_format': 12, 'puppet_version': '7.23.0', 'status': 'unchanged' if outcome == 'noop' else outcome,
        'transaction_completed': True, 'noop': outcome == 'noop', 'noop_pending': outcome == 'noop',
        'environment': environment,
        'corrective_change': outcome == 'changed', 'catalog_uuid': uuid(number), 'code_id': None,
        'cached_catalog_status': 'on_failure' if outcome == 'failed' else 'not_used',
        'logs': [{'level': 'notice', 'message': 'Applied catalog', 'source': 'Puppet', 'tags': ['notice'],
                  'time': moment(at + 3), 'file': None, 'line': None}],
        'metrics': {'time': {'name': 'time', 'label': 'Time', 'values': [['total', 'Total', 4.5]]},
                    'resources': {'name': 'resources', 'label': 'Resources',
                                  'values': [['total', 'Total', len(resources)]]}},
        'resource_statuses': {r['resource']: r for r in resources}}


def documents():
    """Facts, catalogs and reports, in the order in which they reach the store."""
    nodes = [
        ('web1.example.com', 'production', ('Debian', '12', 2),
         dict(role='web', mixed=1, owners=['ann', 'bob'], rack='10'),
         'web', lambda n: web(n, 80), ['failed', 'changed']),
        ('web2.example.com', 'production', ('Debian', '11', 4),
         dict(role='web', mixed='1', owners=['bob'], rack='9', spare=None),
         'web', lambda n: web(n, 443, server_name='Shop.Example.com'), ['changed', 'unchanged']),
        ('web10.example.com', 'staging', ('RedHat', '9', 3), dict(role='Web', mixed=True, owners=[], rack=10),
         'web', lambda n: web(n, 8080, extra={'none': None}), ['noop']),
        ('db1.example.com', 'production', ('RedHat', '8', 16),
         dict(role='db', mixed={'a': 1, '0': 'zero'}, city='Zürich'),
         'db', lambda n: database(5432), ['unchanged', 'failed']),
        ('db2.example.org', 'staging', ('Debian', '12', 8),
         dict(role='db', mixed=[1, 'two', {'x': 3}], note='it\'s "a"\nb'),
         'db', lambda n: database(999), []),
        ('old1.example.com', 'production', ('Debian', '10', 1), dict(role='web', mixed=2.5), 'web',
         lambda n: web(n, 81), ['changed']),
        ('new1.example.com', 'production', ('Suse', '15', 6),
         {'mixed': 1.0, 'big': 2**53 + 1, 'my-fact': 'x', 'a.b': 'dot'},
         None, None, []),
    ]
    runs = 0
    for number, (name, environment, machine, more, role, own, outcomes) in enumerate(nodes, 1):
        yield facts(name, environment, *machine, **more)
        if role:
            yield catalog(name, environment, number, role, own(name))
        for outcome in outcomes:
            runs += 1
            yield report(name, environment, runs, outcome)
    yield report('lone.example.net', 'testing', 40, 'changed')
