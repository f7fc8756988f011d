"""examples/scale with 200 simulated agents: a server is killed and PostgreSQL crashes, and no report is lost."""
# needs: throwaway postgresql haproxy

import collections
import contextlib
import http.client
import json
import os
import random
import signal
import ssl
import subprocess
import threading
import time
import unittest
import urllib.parse
import uuid
import zlib
from pathlib import Path

from rig import PROGRAM, PROJECT, SEED, run, scratch_directory, wait_for
from rig.servers import postgresql

EXAMPLE = PROJECT / 'examples/scale'
ADDRESSES = {'db': '127.0.0.1', 'puppet': '127.0.0.10', 'puppet1': '127.0.0.11', 'puppet2': '127.0.0.12'}
AGENTS = 200
MOST_RUNS = 400

SITE = '''
node /^agent/ { @@notify { $trusted['certname']: } }
node /^collector/ { Notify <<| |>> }
'''


def call(context, host, method, path, body=None, content_type='application/json'):
    """The status and body. The status is 0 if the connection fails."""
    headers = {'Accept': 'application/json, text/plain', 'Content-Type': content_type}
    # The balancer chooses by the client's address.
    source = f'127.0.1.{1 + zlib.crc32(path.encode()) % 250}', 0
    link = http.client.HTTPSConnection(f'{host}.example.com', 8140, timeout=60, context=context, source_address=source)
    with contextlib.closing(link):
        try:
            link.request(method, path + '?environment=production', body, headers)
            reply = link.getresponse()
            return reply.status, reply.read()
        except (OSError, http.client.HTTPException):
            return 0, b''


class Agent:
    """Asks for a catalog and sends a report. A report that is not acknowledged is sent again in the next run."""

    def __init__(self, name, context):
        self.name = name
        self.context = context
        self.unsent = None
        self.acknowledged = []
        self.refusals = 0

    def catalog(self, host='puppet'):
        facts = urllib.parse.quote(json.dumps({'name': self.name, 'values': {'uptime': time.time()}}))
        form = urllib.parse.urlencode({'environment': 'production', 'facts_format': 'application/json', 'facts': facts})
        return call(self.context, host, 'POST', f'/puppet/v3/catalog/{self.name}', form,
                    'application/x-www-form-urlencoded')

    def run(self):
        if not self.unsent:
            self.catalog()
            self.unsent = {'host': self.name, 'transaction_uuid': str(uuid.uuid4()), 'status': 'unchanged',
                           'environment': 'production', 'time': time.strftime('%FT%TZ', time.gmtime())}
        if call(self.context, 'puppet', 'PUT', f'/puppet/v3/report/{self.name}', json.dumps(self.unsent))[0] != 200:
            self.refusals += 1
            return
        self.acknowledged.append(self.unsent['transaction_uuid'])
        self.unsent = None

    def run_until(self, stop):
        pauses = random.Random(f'{SEED} {self.name}')
        for _ in range(MOST_RUNS):
            if stop.wait(pauses.uniform(0, 3)):
                return
            self.run()


class TwoServers(unittest.TestCase):
    def setUp(self):
        postgresql('start')
        postgresql('create', 'puppet')
        os.environ['PGPASSWORD'] = 'hunter2'
        self.directory = scratch_directory()
        with open('/etc/hosts', 'a') as hosts:
            hosts.writelines(f'{address} {name}.example.com\n' for name, address in ADDRESSES.items())
        manifests = self.directory / 'code/environments/production/manifests'
        manifests.mkdir(parents=True)
        (manifests / 'site.pp').write_text(SITE)

        autosign = self.directory / 'autosign.conf'
        autosign.write_text('*.agents.test\n')
        self.start_server('puppet1', '--autosign', autosign)
        self.run_program('puppet2', 'ssl', 'submit_request')
        self.run_program('puppet1', 'ca', 'sign', '--certname', 'puppet2.example.com')
        self.run_program('puppet2', 'ssl', 'bootstrap')
        self.second = self.start_server('puppet2')
        self.start(['haproxy', '-f', EXAMPLE / 'haproxy.cfg'], 'puppet')

    def command(self, host, *words):
        config = EXAMPLE / {'puppet1': 'ca-server.conf', 'puppet2': 'server.conf'}.get(host, 'agent.conf')
        directories = [word for name in ('confdir', 'vardir', 'ssldir', 'cadir', 'rundir', 'logdir')
                       for word in (f'--{name}', self.directory / host / name)]
        return [PROGRAM, *words, '--config', config, '--codedir', self.directory / 'code', '--keylength', '2048',
                *directories]

    def run_program(self, host, *words):
        return run(self.command(host, *words)).stdout

    def start(self, command, host):
        log = self.enterContext(open(self.directory / f'{host}.log', 'w'))
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        self.addCleanup(self.kill, process)

        def is_up():
            self.assertIsNone(process.poll(), Path(log.name).read_text())
            return call(ssl._create_unverified_context(), host, 'GET', '/status/v1/simple')[0] == 200

        wait_for(is_up, f'{host} answers')
        return process

    def start_server(self, host, *flags):
        return self.start(self.command(host, 'server', '--bindaddress', ADDRESSES[host], *flags), host)

    def kill(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def enrol(self, host):
        name = f'{host}.agents.test'
        key, certificate = self.directory / 'key.pem', self.directory / 'certificate.pem'
        if not key.exists():
            subprocess.run(['openssl', 'ecparam', '-genkey', '-name', 'prime256v1', '-out', key], check=True)
        request = subprocess.check_output(['openssl', 'req', '-new', '-key', key, '-subj', f'/CN={name}'])
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.directory / 'puppet1/cadir/ca_crt.pem')
        route = f'/puppet-ca/v1/certificate_request/{name}'
        status, body = call(context, 'puppet1', 'PUT', route, request, 'text/plain')
        self.assertEqual(status, 200, body)
        certificate.write_bytes((self.directory / f'puppet1/cadir/signed/{name}.pem').read_bytes())
        context.load_cert_chain(certificate, key)
        return Agent(name, context)

    def check_that_a_revocation_reaches_both(self):
        agent = self.enrol('agent-retired')
        self.assertEqual([agent.catalog(host)[0] for host in ('puppet1', 'puppet2')], [200, 200])
        self.run_program('puppet1', 'ca', 'revoke', '--certname', agent.name)
        for host in 'puppet1', 'puppet2':
            wait_for(lambda: agent.catalog(host)[0] in (0, 403), f'{host} refuses the revoked certificate')
        self.run_program('puppet2', 'node', 'deactivate', agent.name)

    def check_that_an_agent_uploads_facts_to_the_servers(self):
        for words in ['ssl', 'bootstrap'], ['facts', 'upload']:
            self.run_program('real', *words, '--certname', 'real.agents.test')
        self.assertEqual(self.run_program('puppet2', 'nodes', '--fact', 'trusted.hostname=real'), 'real.agents.test\n')

    def test_no_acknowledged_report_is_lost(self):
        self.check_that_an_agent_uploads_facts_to_the_servers()
        self.check_that_a_revocation_reaches_both()
        agents = [self.enrol(f'agent{number}') for number in range(AGENTS)]
        collector = self.enrol('collector')

        def each_reports_again():
            before = [len(agent.acknowledged) for agent in agents]
            wait_for(lambda: all(len(agent.acknowledged) > count for agent, count in zip(agents, before)),
                     'all have reported')

        stop = threading.Event()
        self.addCleanup(stop.set)
        threads = [threading.Thread(target=agent.run_until, args=[stop]) for agent in agents]
        for thread in threads:
            thread.start()
        each_reports_again()
        for host in 'puppet1', 'puppet2':
            self.assertRegex((self.directory / f'{host}.log').read_text(), r'Compiled catalog for agent\d')
        self.kill(self.second)
        each_reports_again()

        postgresql('crash')
        refusals = sum(agent.refusals for agent in agents)
        self.assertIn(collector.catalog('puppet1')[0], (500, 503))
        wait_for(lambda: sum(agent.refusals for agent in agents) >= refusals + 20, 'reports are refused')
        postgresql('start')
        each_reports_again()
        stop.set()
        for thread in threads:
            thread.join()

        rows = json.loads(self.run_program('puppet1', 'query', '--json', 'reports[transaction_uuid] {}'))
        stored = collections.Counter(row['transaction_uuid'] for row in rows)
        acknowledged = [one for agent in agents for one in agent.acknowledged]
        self.assertEqual([one for one in acknowledged if stored[one] != 1], [])
        collected = [one['title'] for one in json.loads(collector.catalog()[1])['resources'] if one['type'] == 'Notify']
        self.assertEqual(sorted(collected), sorted(agent.name for agent in agents))
        print(f'{len(acknowledged)} reports acknowledged, {sum(agent.refusals for agent in agents)} tries refused')
