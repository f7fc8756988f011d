"""Debian's PuppetDB, with a PostgreSQL of its own, on loopback. Only for use inside tests/throwaway."""

import contextlib
import json
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from rig import require_throwaway, wait_for

PLAIN = 'http://127.0.0.1:8080'
SECURE = 'https://localhost:8081'
DATABASE_PORT = 5499

CONFIG = f'''
[global]
vardir = {{root}}/var
logging-config = {{root}}/logback.xml
[puppetdb]
disable-update-checking = true
[database]
subname = //127.0.0.1:{DATABASE_PORT}/puppetdb
username = puppetdb
password = unused
gc-interval = 0
report-ttl = 20000d
resource-events-ttl = 20000d
[command-processing]
threads = 2
[jetty]
host = 127.0.0.1
port = 8080
ssl-host = 127.0.0.1
ssl-port = 8081
ssl-key = {{root}}/ssl/private_keys/localhost.pem
ssl-cert = {{root}}/ssl/certs/localhost.pem
ssl-ca-cert = {{root}}/ssl/certs/ca.pem
'''

LOGGING = '''<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%d %p %m%n%ex{3}</pattern></encoder></appender>
<root level="warn"><appender-ref ref="out"/></root></configuration>'''


def quietly(*command, **options):
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL, **options)


def make_certificates(ssl):
    """An ssldir with a CA, and a certificate for `localhost` that serves both ends."""
    for directory in 'certs', 'private_keys':
        (ssl / directory).mkdir(parents=True)
    new = ['openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2']
    quietly(*new, '-subj', '/CN=Test CA', '-keyout', ssl / 'ca_key.pem', '-out', ssl / 'certs/ca.pem',
            '-addext', 'keyUsage=critical,keyCertSign,cRLSign', stderr=subprocess.DEVNULL)
    quietly(*new, '-subj', '/CN=localhost', '-CA', ssl / 'certs/ca.pem', '-CAkey', ssl / 'ca_key.pem',
            '-addext', 'subjectAltName=DNS:localhost', '-addext', 'basicConstraints=CA:FALSE',
            '-keyout', ssl / 'private_keys/localhost.pem', '-out', ssl / 'certs/localhost.pem',
            stderr=subprocess.DEVNULL)


def request(path, body=None):
    """The status and text of an answer."""
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(PLAIN + path, data,
                                                           {'Content-Type': 'application/json'})) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def status():
    with contextlib.suppress(OSError, ValueError):
        details = json.loads(request('/status/v1/services/puppetdb-status')[1]).get('status')
        if isinstance(details, dict):  # While it starts, this may be the text of an exception.
            return details
    return {}


def wait_for_queue():
    wait_for(lambda: status().get('queue_depth') == 0, 'the queue is empty', interval=0.2)


@contextlib.contextmanager
def postgresql(root):
    """The C locale makes the order of text the same on every machine."""
    programs = max(Path('/usr/lib/postgresql').glob('*/bin'))
    data = root / 'postgresql'
    data.mkdir()
    quietly('chown', 'postgres', data)
    quietly(programs / 'initdb', '-A', 'trust', '--locale=C.UTF-8', '--no-sync', data, user='postgres', cwd='/')
    options = f'-p {DATABASE_PORT} -h 127.0.0.1 -k {data} -c shared_buffers=1GB'
    quietly(programs / 'pg_ctl', '-D', data, '-l', data / 'log', '-o', options, '-w', 'start', user='postgres', cwd='/')
    try:
        yield
    finally:
        quietly(programs / 'pg_ctl', '-D', data, '-m', 'immediate', 'stop', user='postgres', cwd='/')


def sql(statement, database='postgres'):
    quietly('psql', '-h', '127.0.0.1', '-p', DATABASE_PORT, '-U', 'postgres', '-c', statement, database)


@contextlib.contextmanager
def running(root):
    """Yields the server's process. `root` is an empty directory that the user postgres can enter."""
    require_throwaway()
    make_certificates(root / 'ssl')
    (root / 'var').mkdir()
    (root / 'conf.d').mkdir()
    (root / 'conf.d/config.ini').write_text(CONFIG.format(root=root))
    (root / 'conf.d/auth.conf').write_text(Path('/etc/puppetdb/conf.d/auth.conf').read_text())
    (root / 'logback.xml').write_text(LOGGING)
    with postgresql(root), open(root / 'log', 'w') as log:
        sql('create user puppetdb')
        sql('create database puppetdb owner puppetdb')
        sql('create extension pg_trgm', 'puppetdb')
        server = subprocess.Popen(
            ['java', '-Xmx2g', '-cp', '/usr/share/puppetdb/puppetdb.jar', 'clojure.main', '-m',
             'puppetlabs.puppetdb.core',
             'services', '--config', root / 'conf.d', '--bootstrap-config', '/etc/puppetdb/bootstrap.cfg'],
            stdout=log, stderr=log)
        try:
            wait_for(lambda: not status().get('maintenance_mode?', True) or server.poll() is not None,
                     'PuppetDB is ready', interval=0.5)
            assert server.poll() is None, 'PuppetDB did not start:\n' + (root / 'log').read_text()
            yield server
        finally:
            server.kill()
            server.wait()
