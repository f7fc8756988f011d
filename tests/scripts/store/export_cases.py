"""The cases of exports.yaml, for Puppet and for us. Run as a program, it asks Puppet with PuppetDB."""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from scripts.query import real_puppetdb

HERE = Path(__file__).resolve().parent
CASES = yaml.safe_load((HERE / 'exports.yaml').read_text())
RECORDING = HERE / 'exports.json'
# Words of Puppet's or of ours, and what they mean.
REFUSALS = {'A duplicate resource was found while collecting exported resources': 'duplicate title',
            'Cannot alias': 'duplicate name', 'are both named': 'duplicate name',
            'Could not find resource': 'missing resource'}

# Puppet's requests to PuppetDB's own TLS port often stall until they time out.
TLS_FRONT = '''
listen puppetdb
  mode tcp
  bind 127.0.0.1:8082 ssl crt {pem}
  timeout connect 1m
  timeout client 1m
  timeout server 1m
  server plain 127.0.0.1:8080
'''


def summary(catalog):
    """PuppetDB gives exports in no particular order, so the order of resources is left out."""
    def described(resource):
        parameters = dict(resource.get('parameters', {}))
        if isinstance(parameters.get('before'), list):
            parameters['before'] = sorted(parameters['before'])
        return {'parameters': parameters, 'tags': sorted(resource['tags']), 'line': resource.get('line'),
                'exported': resource['exported'], 'kind': resource['kind'],
                'in': [edge['source'] for edge in catalog['edges'] if edge['target'] == reference(resource)]}

    def reference(resource):
        return f"{resource['type']}[{resource['title']}]"

    return {reference(one): described(one) for one in catalog['resources'] if one['type'] not in ('Stage', 'Class')}


def answers(program, settings, directory, after_exporting=lambda: None):
    """What `program` compiles for each case, or why it refuses."""
    common = [*settings, '--storeconfigs', '--log_level', 'err', '--color', 'false']

    def manifest(name, code):
        path = directory / f'{name}.pp'
        path.write_text(CASES['shared'] + code)
        return path

    def answer(name):
        done = subprocess.run([program, 'catalog', 'compile', 'c.example.com', '--render-as', 'json', *common,
                               '--manifest', manifest(name, CASES['cases'][name])], capture_output=True, text=True)
        if done.returncode == 0:
            return summary(json.loads(done.stdout.splitlines()[-1]))
        return next((reason for words, reason in REFUSALS.items() if words in done.stderr), done.stderr)

    for node, code in CASES['exporters'].items():
        # No resource has this tag, so nothing is applied. A no-op run would store no catalog.
        subprocess.run([program, 'apply', '--tags', 'nothing', '--node_name_value', node, *common,
                        manifest(node, code)], check=True)
    after_exporting()
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(CASES['cases'], pool.map(answer, CASES['cases'])))


def ask_puppet():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with real_puppetdb.running(root):
            pem = root / 'front.pem'
            pem.write_text(''.join(path.read_text() for path in sorted(root.glob('ssl/*/localhost.pem'))))
            (root / 'haproxy.cfg').write_text(TLS_FRONT.format(pem=pem))
            # It ends with the throwaway machine.
            subprocess.run(['haproxy', '-D', '-f', root / 'haproxy.cfg'], check=True)
            (root / 'puppetdb.conf').write_text('[main]\nserver_urls = https://localhost:8082\n')
            settings = ['--confdir', root, '--ssldir', root / 'ssl', '--certname', 'localhost',
                        '--facts_terminus', 'memory', '--certificate_revocation', 'false']
            return answers('puppet', settings, root, real_puppetdb.wait_for_queue)


if __name__ == '__main__':
    lines = [f'{json.dumps(name)}: {json.dumps(answer, sort_keys=True)}' for name, answer in ask_puppet().items()]
    print('{\n' + ',\n'.join(lines) + '\n}')
