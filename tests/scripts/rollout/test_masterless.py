"""`run` against real sshd hosts: what travels, how it travels, and what is left behind."""
# needs: hosts

import os
import random
import shutil
import socket
from pathlib import Path

from rig import PROGRAM, SEED
from rig.hosts import A, B, C, HOSTS, SSH_CONFIG, host_changes, host_file, on_host
from rig.needs import needs
from scripts.rollout.fixtures import SiteTest, files_holding, started, states

# Keeps a copy of the bundle as it is during the run, with its mode.
KEEP_BUNDLE = '''
    exec { 'keep': provider => shell, command => 'cp -a "$(find /var /opt -type d -name rollout)" /srv/t/bundle' }
'''


def bundle_files(host: str) -> list[str]:
    bundle = host_file(host, '/srv/t/bundle')
    return sorted(str(path.relative_to(bundle)) for path in bundle.rglob('*') if not path.is_dir())


class Converging(SiteTest):
    def test_nodes_that_never_sent_facts_converge_and_are_then_in_the_store(self) -> None:
        self.module('motd/manifests/init.pp', '''
            class motd(String $word) {
              file { '/srv/t/motd': content => "${word} ${facts['networking']['hostname']} ${trusted['certname']}" }
            }''')
        self.write('inventory/classes/greeter.yml', 'applications: [motd]\nparameters: {"motd::word": hello}\n')
        for host in A, B:
            self.write(f'inventory/nodes/{host}.yml', 'classes: [greeter]\n')

        self.assertRegex(self.bunraku('run', '--class', 'greeter', '--noop', status=2),
                         'a.example.com: done.*would change')
        self.assertUntouched(*HOSTS)
        self.assertIn('b.example.com: Notice: /Stage[main]/Motd/File[/srv/t/motd]/ensure',
                      self.bunraku('run', '--class', 'greeter'))
        self.assertHolds(A, 'motd', 'hello a a.example.com')
        self.assertHolds(B, 'motd', 'hello b b.example.com')
        self.assertUntouched(C)

        events = self.events('run', '--fact', 'networking.hostname=b')
        self.assertEqual(started(events), [('', B)])
        self.assertEqual((events[-2]['ready'], events[-3]['changed']), (True, 0))
        self.assertRegex(self.bunraku('reports', B), r'(?s)unchanged.*changed')

    def test_a_failure_does_not_stop_the_others(self) -> None:
        self.manifest('''
            node 'a.example.com' { fail('not this one') }
            node 'b.example.com' { exec { 'false': } }
            node default { file { '/srv/t/ok': content => 'ok' } }''')
        output = self.bunraku('run', '*', '--concurrency', '1', status=1)
        self.assertRegex(output, r'a.example.com: failed.*not this one.*site.pp, line: 3')
        self.assertIn('failed: a.example.com (failed), b.example.com (failed)', output)
        self.assertHolds(C, 'ok', 'ok')

    def test_no_more_nodes_are_at_work_than_the_limit(self) -> None:
        at_work: set[str] = set()
        most = 0
        for event in self.events('run', '*', '--concurrency', '2'):
            if event['event'] == 'node':
                (at_work.discard if event['state'] == 'done' else at_work.add)(event['node'])
                most = max(most, len(at_work))
        self.assertEqual(most, 2)

    def test_the_classifier_moves_a_node_to_another_environment_with_other_facts(self) -> None:
        self.write('enc', '#!/bin/sh\necho "environment: staging"\n', 0o755)
        self.write('code/environments/staging/modules/m/facts.d/tier.txt', 'tier=staged\n')
        self.module('m/facts.d/old.txt', 'old=stale\n')
        self.manifest("file { '/srv/t/where': content => \"${environment} ${facts['tier']}${facts['old']}\" }",
                      'staging')
        self.bunraku('run', A, '--node_terminus=exec', f'--external_nodes={self.site}/enc')
        self.assertHolds(A, 'where', 'staging staged')

    def test_a_deploy_after_the_facts_were_gathered_does_not_reach_the_run(self) -> None:
        for name in 'old', 'new':
            self.write(f'{name}/facts.d/word.txt', f'word={name}\n')
            self.write(f'{name}/files/word', name)
        environment = self.site / 'code/environments/production'
        shutil.copytree(self.site / 'old', environment / 'modules/m')
        self.write('code/environments/production/Puppetfile', f"mod 'm', git: '{self.site}/new'\n")
        git = f'git -C {self.site}/new -c user.name=A -c user.email=a@example.test'
        self.write('enc', f'''\
            #!/bin/sh -e
            {git} init -q; {git} add .; {git} commit -qm New
            cd {environment}; {PROGRAM} deploy --force --cachedir {self.site}/cache >&2
            echo 'classes: []'
            ''', 0o755)
        self.manifest("file { \"/srv/t/${facts['word']}\": source => 'puppet:///modules/m/word' }")
        self.bunraku('run', A, '--node_terminus=exec', f'--external_nodes={self.site}/enc')
        self.assertEqual((environment / 'modules/m/files/word').read_text(), 'new')
        self.assertHolds(A, 'old', 'old')

    def test_one_node_collects_what_another_exported(self) -> None:
        self.manifest('''
            node 'a.example.com' { @@file { '/srv/t/from-a': content => 'exported' } }
            node 'b.example.com' { File <<| |>> }''')
        self.bunraku('run', A, B, '--concurrency=1', '--storeconfigs')
        self.assertUntouched(A)
        self.assertHolds(B, 'from-a', 'exported')

    def test_a_no_op_run_leaves_nothing_for_others_to_see(self) -> None:
        code = "node 'a.example.com' { @@file { '/srv/t/from-a': content => '%s' } } node default { File <<| |>> }"
        self.manifest(code % 'real')
        self.bunraku('run', A, '--storeconfigs')
        self.manifest(code % 'rehearsed')
        self.bunraku('run', A, C, '--storeconfigs', '--noop', status=2)
        self.bunraku('run', A, '--storeconfigs', '--node-setting=noop=true')
        self.bunraku('run', B, '--storeconfigs')
        self.assertHolds(B, 'from-a', 'real')
        self.assertNotIn(C, self.bunraku('query', 'nodes[certname] {}'))

    def test_a_disabled_node_is_skipped_and_named_unless_that_is_overridden(self) -> None:
        self.manifest("file { '/srv/t/made': content => 'x' }")
        host_file(A, '/srv/disabled').write_text('{"disabled_message":"moving the database"}')
        self.addCleanup(host_file(A, '/srv/disabled').unlink)
        setting = '--node-setting=agent_disabled_lockfile=/srv/disabled'
        said = self.bunraku('run', A, B, setting, status=1)
        self.assertIn("'moving the database'", said)
        self.assertIn(f'skipped: {A} (disabled)', said)
        self.assertUntouched(A)
        self.assertHolds(B, 'made', 'x')
        self.write('plan.yaml', 'stages: [{name: first, nodes: a*}, {name: second, nodes: c*}]')
        self.assertEqual(states(self.events('rollout', 'plan.yaml', setting, status=1))[-1], 'disabled')
        self.assertUntouched(A, C)
        self.bunraku('rollout', 'plan.yaml', '--resume', '--ignore-disabled', setting)
        self.assertHolds(A, 'made', 'x')

    def test_a_compile_has_the_memory_limit(self) -> None:
        self.manifest("$all = Integer[1, 2000].map |$i| { sprintf('%1000000d', $i) }")
        self.assertIn('compile_memory_limit', self.bunraku('run', A, '--compile_memory_limit=100', status=1))

    def test_local_runs_need_no_ssh(self) -> None:
        self.manifest(f"node /^here/ {{ file {{ '{self.site}/made': content => $trusted['certname'] }} }}")
        self.bunraku('run', '--add', 'here.example.com', '--transport', 'local', f'--publicdir={self.site}/public')
        self.assertEqual((self.site / 'made').read_text(), 'here.example.com')
        self.assertFalse((self.site / 'var/rollout').exists())


class Bundles(SiteTest):
    def test_a_node_gets_only_the_files_that_it_would_read(self) -> None:
        for name in 'key.a key.b key gone tree/one tree/deep/two tree/deep/er/three tree/x.bak flat/no'.split():
            self.module(f'm/files/{name}', f'text of {name}')
        self.module('m/files/tool', '#!/bin/sh\n', 0o750)
        os.symlink('one', self.site / 'code/environments/production/modules/m/files/tree/link')
        self.write('conf/fileserver.conf', f'[private]\npath {self.site}/private/%h\n')
        for host in 'ab':
            self.write(f'private/{host}/token', f'token of {host}')
        self.manifest('''
            class keys($all = ['puppet:///modules/m/key.b']) {}
            include keys
            notify { 'puppet:///modules/m/key.b': message => 'puppet:///modules/m/key.b' }
            file {
              '/srv/t/key': source => ['puppet:///modules/m/none',
                                       "puppet:///modules/m/key.${facts['networking']['hostname']}",
                                       'puppet:///modules/m/key'];
              '/srv/t/token': source => 'puppet:///private/token';
              '/srv/t/gone': ensure => absent, source => 'puppet:///modules/m/gone';
              '/srv/t/tool': source => 'puppet:///modules/m/tool', source_permissions => use;
              '/srv/t/flat': source => 'puppet:///modules/m/flat';
              '/srv/t/tree': source => 'puppet:///modules/m/tree/', recurse => true, recurselimit => 2,
                             ignore => '*.bak';
            }''' + KEEP_BUNDLE)
        self.bunraku('run', A)
        self.assertHolds(A, 'key', 'text of key.a')
        self.assertHolds(A, 'token', 'token of a')
        self.assertHolds(A, 'tree/deep/two', 'text of tree/deep/two')
        self.assertHolds(A, 'bundle/files/modules/m/gone', '')
        self.assertEqual(os.readlink(host_file(A, '/srv/t/tree/link')), 'one')
        self.assertEqual(host_file(A, '/srv/t/tool').stat().st_mode & 0o777, 0o750)
        served = ['gone', 'key.a', 'tool', 'tree/deep/two', 'tree/link', 'tree/one']
        self.assertEqual(bundle_files(A), [f'files/modules/m/{name}' for name in served] + ['files/private/token'])
        self.assertEqual(host_file(A, '/srv/t/bundle').stat().st_mode & 0o777, 0o700)
        self.assertEqual(list(host_changes(A).rglob('rollout')), [])

    def test_a_source_that_only_the_node_can_name_fails_and_does_not_fall_back(self) -> None:
        self.module('m/files/first', 'first')
        self.module('m/files/second', 'second')
        self.manifest('''
            file { '/srv/t/f': source => [Deferred('join', [['puppet:///modules/m/', 'first']]),
                                          'puppet:///modules/m/second'] }''')
        self.assertIn('this source was not sent', self.bunraku('run', A, status=1))
        self.assertUntouched(A)

    def test_facts_types_functions_and_their_libraries_travel(self) -> None:
        self.module('shared/lib/puppet_x/shared.rb', "module Shared; WORD = 'shared'; end")
        self.module('seer/lib/facter/seen.rb', '''
            require File.join('puppet_x', 'shared')
            require 'puppet/functions/seer/host'
            puts 'chatter'
            Facter.add(:seen) { setcode { "#{Shared::WORD} on #{SEER_HOST}" } }''')
        self.module('seer/lib/puppet/functions/seer/host.rb', "SEER_HOST = File.read('/etc/hostname').strip")
        self.module('seer/facts.d/told.sh', '#!/bin/sh\necho told=$(hostname)\n', 0o755)
        for name in 'note', 'unused':
            self.module(f'{name}/lib/puppet/type/{name}.rb', f'''
                Puppet::Type.newtype(:{name}) do
                  newparam(:name)
                  newproperty(:text) do
                    def retrieve = File.exist?(resource[:name]) ? File.read(resource[:name]) : :absent
                    def sync = File.write(resource[:name], should)
                  end
                end''')
        self.manifest('''note { '/srv/t/note': text => "${facts['seen']}, told ${told}" }''' + KEEP_BUNDLE)
        self.bunraku('run', B)
        self.assertHolds(B, 'note', 'shared on b, told b')
        self.assertEqual(bundle_files(B),
                         ['facts.d/told.sh', 'lib/facter/seen.rb', 'lib/puppet/functions/seer/host.rb',
                          'lib/puppet/type/note.rb', 'lib/puppet/type/unused.rb', 'lib/puppet_x/shared.rb'])

    def test_nothing_is_sent_that_plugin_sync_would_not_send(self) -> None:
        for name in 'm/lib/own.rb', 'm/lib/CVS/Root', 'm/data/secret.yaml', 'm/files/shared', 'm.old/lib/old.rb':
            self.module(name, '')
        self.write('synced/controller.rb', '')
        library = next(self.site.rglob('own.rb')).parent
        for name, target in ('data', '../data'), ('outside', self.site / 'synced'), ('shared', '../files/shared'):
            (library / name).symlink_to(target)
        self.manifest(KEEP_BUNDLE)
        output = self.bunraku('run', B, f'--libdir={self.site}/synced')
        self.assertEqual(bundle_files(B), ['lib/own.rb', 'lib/shared'])
        self.assertRegex(output, 'not sending .*/lib/data: a link')

    def test_an_invisible_character_on_an_earlier_line_is_named(self) -> None:
        self.write('conf/hiera.yaml', 'version: 5\nhierarchy: [{name: all, path: all.yaml}]\n')
        self.write('conf/data/all.yaml', 'first: 1\nsecond:\u00a02\nthird: 3\n')
        self.manifest("notice(lookup('third'))")
        self.assertIn('line 2 has a no-break space', self.bunraku('run', A, status=1))

    @needs('vendored')
    def test_vendored_modules_work_on_a_node_that_has_none(self) -> None:
        vendored = Path(PROGRAM).parents[1] / 'lib/bunraku/vendor_modules'
        for name in 'head.a', 'head':
            self.module(f'm/files/{name}', f'{name}\n')
        self.manifest('''
            concat { '/srv/t/joined': }
            concat::fragment {
              default: target => '/srv/t/joined';
              'one': source => ['puppet:///modules/m/head.a', 'puppet:///modules/m/head'];
              'two': content => "${facts['root_home']}\\n";
            }
            file_line { 'last': path => '/srv/t/joined', line => 'last', require => Concat['/srv/t/joined'] }
            ''' + KEEP_BUNDLE)
        self.bunraku('run', A, f'--vendormoduledir={vendored}')
        self.assertHolds(A, 'joined', 'head.a\n/root\nlast\n')
        self.assertEqual([name for name in bundle_files(A) if name.startswith('files')], ['files/modules/m/head.a'])

    def test_a_node_cannot_claim_to_be_another(self) -> None:
        self.module('m/facts.d/claim.txt', f'clientcert={B}\n')
        self.manifest('''file { '/srv/t/who': content => "${clientcert} ${trusted['certname']}" }''')
        self.bunraku('run', A)
        self.assertHolds(A, 'who', f'{A} {A}')

    def test_secrets_arrive_and_are_shown_and_kept_nowhere(self) -> None:
        secret = 'hunter' + random.Random(SEED).randbytes(8).hex()
        self.module('m/lib/puppet/functions/m/sealed.rb', '''
            Puppet::Functions.create_function(:'m::sealed') do
              def sealed(secret) =
                Puppet::Pops::Types::PSensitiveType::Sensitive.new("#{secret.unwrap}@#{`hostname`.strip}")
            end''')
        self.module('m/manifests/init.pp', '''
            class m(Sensitive[String] $password) {
              file { '/srv/t/plain': content => $password }
              file { '/srv/t/deferred': content => Deferred('m::sealed', [$password]) }
              exec { 'arguments': provider => shell, command => 'cat /proc/[0-9]*/cmdline >/srv/t/arguments; true' }
            }''')
        self.write('conf/hiera.yaml', 'version: 5\nhierarchy: [{name: all, path: all.yaml}]\n')
        self.write('conf/data/all.yaml', 'lookup_options: {"m::password": {convert_to: Sensitive}}\n')
        self.write('plan.yaml', f'stages: [{{name: s, nodes: {A}, classes: [m], data: {{"m::password": {secret}}}}}]')
        host_file(A, '/srv/t/plain').write_text('old')
        shown = self.bunraku('rollout', 'plan.yaml', '--plan')
        shown += self.bunraku('rollout', 'plan.yaml', '--debug', '--show_diff')
        self.assertHolds(A, 'deferred', secret + '@a')
        self.assertIn('receive', host_file(A, '/srv/t/arguments').read_text())
        self.assertNotIn(secret, shown)
        self.assertEqual(sorted(path.name for path in files_holding(host_changes(A), secret)), ['deferred', 'plain'])
        self.assertEqual(files_holding(self.site, secret), [self.site / 'plan.yaml'])


class Programs(SiteTest):
    def hide(self, host: str, pattern: str) -> None:
        """Takes libraries off a host for this test."""
        for library in Path('/usr/lib').glob('*/' + pattern):
            on_host(host, f'mv {library} {library}.hidden')
            self.addCleanup(on_host, host, f'mv {library}.hidden {library}')

    def test_a_node_without_bunraku_or_its_libraries_is_sent_a_copy_once(self) -> None:
        shutil.rmtree(host_file(C, '/var/cache/bunraku'), ignore_errors=True)
        self.hide(C, 'libonig.so.5')
        self.hide(C, 'libmimalloc.so.?')
        self.manifest('''exec { 'env': provider => shell, command => 'echo "[$LD_LIBRARY_PATH]" >/srv/t/env' }''')
        copies = [[event for event in self.events('run', C) if event.get('detail') == 'a copy of bunraku']
                  for _ in range(2)]
        self.assertEqual([len(sent) for sent in copies], [1, 0])
        self.assertHolds(C, 'env', '[]\n')
        self.assertRegex(on_host(C, 'ls /var/cache/bunraku/programs'), r'\A[0-9a-f]{64}\n\Z')

    def test_an_installed_bunraku_is_used(self) -> None:
        shutil.rmtree(host_file(C, '/var/cache/bunraku'), ignore_errors=True)
        self.install(C, 'bunraku', f'exec {PROGRAM} "$@"')
        self.bunraku('run', C)
        self.assertFalse(host_file(C, '/var/cache/bunraku').exists())

    def test_another_kind_of_system_is_told_to_install_it(self) -> None:
        self.install(C, 'uname', 'echo Linux vax')
        self.assertRegex(self.bunraku('run', C, status=1), 'install bunraku on it: ours is for Linux .*Linux vax')

    def test_without_ruby_only_the_facts_of_vendored_modules_may_be_missing(self) -> None:
        self.hide(C, 'libruby*.so.?.?')
        fact = "Facter.add(:extra) { setcode { 'x' } }"
        self.write('vendor/v/lib/facter/extra.rb', fact)
        self.manifest("file { '/srv/t/ok': content => 'ok' }")
        self.assertIn('lacks the facts of the vendored modules',
                      self.bunraku('run', C, f'--vendormoduledir={self.site}/vendor'))
        self.assertHolds(C, 'ok', 'ok')
        self.module('own/lib/facter/own.rb', fact)
        self.assertIn('needs Ruby', self.bunraku('run', C, status=1))


class Reaching(SiteTest):
    def config(self, text: str) -> tuple[str, str]:
        self.write('ssh_config', text + Path(SSH_CONFIG).read_text())
        return '--ssh-config', str(self.site / 'ssh_config')

    def test_unreachable_silent_and_unknown_hosts_are_named(self) -> None:
        with socket.create_server(('127.0.0.1', 0)) as silent:
            config = self.config(f'Host {A}\nPort 1\nHost {B}\nHostName 127.0.0.1\nPort {silent.getsockname()[1]}\n'
                                 f'Host {C}\nUserKnownHostsFile /dev/null\nHost *\n')
            refused = self.bunraku('run', A, C, *config, status=1)
            self.assertRegex(self.bunraku('run', B, '--connect-timeout=0.3', *config, status=1),
                             'b.example.com: unreachable.*no answer within 0.3s')
        self.assertRegex(refused, 'a.example.com: unreachable.*Connection refused')
        self.assertRegex(refused, r'c.example.com: unreachable.*\n?.*Host key verification failed')

    def test_a_hung_run_is_stopped_and_the_node_is_free_again(self) -> None:
        self.bunraku('run', A)
        self.manifest("exec { 'sleep 4321': }")
        self.assertEqual(states(self.events('run', A, '--timeout=2', status=1))[-1], 'timed_out')
        self.manifest('')
        self.bunraku('run', A)
        self.assertNotRegex(on_host(A, 'ps ax'), 'sleep 4321')

    @needs('sudo')
    def test_a_user_whose_login_prints_things_runs_with_and_without_sudo(self) -> None:
        on_host(B, "useradd -m -p '*' -s /bin/bash deploy && echo 'printf welcome' >~deploy/.bashrc")
        self.manifest("file { '/home/deploy/own': content => $facts['identity']['user'] }")
        self.bunraku('run', B, '--ssh-user=deploy')
        self.assertEqual(host_file(B, '/home/deploy/own').read_text(), 'deploy')
        self.manifest("exec { 'who': provider => shell, command => 'id -un >/srv/t/who' }")
        self.assertRegex(self.bunraku('run', B, '--ssh-user=deploy', '--sudo', status=1),
                         'unreachable.*password is required')
        on_host(B, "echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/deploy")
        self.bunraku('run', B, '--ssh-user=deploy', '--sudo')
        self.assertHolds(B, 'who', 'root\n')

    def test_names_that_ssh_would_misread_are_refused(self) -> None:
        for name in '-oPort=1', 'root@b.example.com', 'a b', '$(id)':
            with self.subTest(name):
                self.assertIn('cannot be the name of a host', self.bunraku('run', A, f'--add={name}', status=1))
        self.write('inventory/nodes/-F.yml', '{}')
        self.assertIn('cannot be the name of a host', self.bunraku('run', '*', status=1))
