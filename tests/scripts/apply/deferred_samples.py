"""The resources that deferred_types.py applies. @D is a case's directory, @N its name, and @I an id for an account."""
import hashlib
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Sample:
    type: str
    title: str
    attributes: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)
    # Other resources, which change nothing if this one fails.
    beside: str = ''
    # Lines to add to /etc/passwd and the like.
    accounts: dict[str, str] = field(default_factory=dict)
    # Whether a catalog can hold only one.
    alone: bool = False
    # Whether yum is told to look for repositories in the case's directory.
    reposdir: bool = False


UNCOVERED = {
    ('concat_file', 'tag'): 'the compiler needs a tag, and refuses a Deferred',
    ('concat_fragment', 'tag'): 'the same',
    ('file', 'ctime'): 'read-only',
    ('file', 'mtime'): 'read-only',
    ('file', 'type'): 'read-only',
    ('stage', 'name'): 'a stage has no effect of its own, and its name is its title',
}

# Identities and providers. If one of these fails, the run stops before any change.
BEFORE_THE_RUN = {
    '*': 'name provider', 'archive': 'path', 'concat_file': 'path', 'file': 'path', 'package': 'command',
    'sshkey': 'type',
}

# What `generate` or another resource reads, so that an earlier resource cannot supply it.
BEFORE_THE_TURN = {
    'concat_file': 'backup ensure group mode owner replace selinux_ignore_defaults selrange selrole seltype seluser '
                   'show_diff validate_cmd',
    'concat_fragment': 'target',
    'resources': 'purge unless_system_user unless_uid',
    'tidy': 'age backup matches max_files path recurse rmdirs size type',
    'user': 'purge_ssh_keys',
}

# Stand-ins that note their arguments in the directory of the case that they name.
NOTE = '''#!/bin/sh
name=$(echo "$*" | grep -o 'c[0-9][0-9][0-9]' | head -1)
[ -z "$name" ] || echo "${0##*/} $*" >>"/srv/cases/$name/commands"
'''
PROGRAMS = {
    '/usr/bin/apt-get': NOTE, '/usr/bin/apt-mark': NOTE, '/usr/bin/debconf-set-selections': NOTE,
    '/usr/bin/dpkg-query': '#!/bin/sh\n', '/usr/sbin/semodule': NOTE, '/usr/sbin/setsebool': NOTE,
    '/usr/sbin/getsebool': '#!/bin/sh\necho "$1 --> off"\n', '/usr/sbin/update-rc.d': NOTE,
    '/usr/sbin/invoke-rc.d': '#!/bin/sh\nexit 101\n',
    '/usr/bin/crontab': '''#!/bin/sh
user=$(id -un)
if [ "$1" = -u ]; then user=$2; shift 2; fi
mkdir -p "/srv/cases/$user" 2>/dev/null
table=/srv/cases/$user/crontab
case $1 in
  -l) cat "$table" 2>/dev/null || { echo "no crontab for $user" >&2; exit 1; } ;;
  -r) rm "$table" ;;
  *) cat "$1" >"$table" ;;
esac
''',
}

ACCOUNT = {'passwd': '@N:x:@I:100::@D:/bin/sh\n', 'shadow': '@N:*:1::::::\n'}
LABELS = {'selinux_ignore_defaults': True, 'selrange': 's0', 'selrole': 'object_r', 'seltype': 'etc_t',
          'seluser': 'system_u'}
PERMISSIONS = {'owner': 'daemon', 'group': 'users', 'mode': '0640'}
DIGEST = hashlib.sha256(b'new\n').hexdigest()
UNPACK = {'from.tar': 'new\n', 'unpack': '#!/bin/sh\necho "$*" | sed "s,@D/,,g" >unpacked\n', 'into/kept': ''}
FRAGMENTS = ("concat_fragment { '@N-a': target => '@D/whole', order => 10, content => 'a' } "
             "concat_fragment { '@N-b': target => '@N-elsewhere', tag => '@N-tag', order => 9, content => 'b' }")
WHOLE = "concat_file { '@D/whole': tag => '@N-tag' } concat_fragment { '@N-a': target => '@D/whole', content => 'a' }"
YUM_NUMBERS_AND_TEXTS = '''assumeyes bandwidth cost deltarpm_metadata_percentage deltarpm_percentage descr enabled
    enablegroups exclude gpgcheck includepkgs keepalive metadata_expire minrate mirrorlist_expire module_hotfixes
    password payload_gpgcheck priority protect proxy_password proxy_username repo_gpgcheck retries s3_enabled
    skip_if_unavailable sslcacert sslclientcert sslclientkey sslverify throttle timeout username'''

VENDORED = [
    Sample('anchor', '@N', {'name': '@N-named'}, beside="-> notify { '@N': }"),
    Sample('archive', '@N', {
        'path': '@D/to.tar', 'ensure': 'present', 'source': 'file://@D/from.tar', 'checksum': DIGEST,
        'checksum_type': 'sha256', 'checksum_verify': True, 'extract': True, 'extract_path': '@D/into',
        'extract_command': '@D/unpack %s', 'extract_flags': 'xf', 'creates': '@D/into/unpacked', 'cleanup': False,
        'filename': 'to.tar', 'temp_dir': '@D/into', 'user': 'root', 'group': 'root', 'provider': 'ruby',
        'allow_insecure': True, 'cookie': 'a=b', 'download_options': '-v', 'username': 'ada', 'password': 'secret',
        'proxy_server': 'http://127.0.0.1:9', 'proxy_type': 'none', 'headers': ['A: b']}, UNPACK),
    Sample('archive', '@D/to.tar', {
        'url': 'file://@D/from.tar', 'digest_string': DIGEST, 'digest_type': 'sha256', 'target': '@D/into',
        'extract': True, 'extract_command': '@D/unpack %s'}, UNPACK),
    Sample('archive', '@D/to.tar', {
        'source': 'file://@D/from.tar', 'checksum': DIGEST, 'checksum_type': 'sha256',
        'checksum_url': 'file://@D/sum', 'digest_url': 'file://@D/sum'}, {**UNPACK, 'sum': DIGEST}),
    Sample('augeas', '@N', {
        'name': '@N', 'changes': ['set A 2'], 'context': '/files/vars', 'root': '@D', 'incl': '/vars',
        'lens': 'Shellvars.lns', 'onlyif': 'get A == 1', 'force': False, 'load_path': '@D', 'returns': 0,
        'show_diff': False, 'type_check': False, 'provider': 'augeas'}, {'vars': 'A=1\nB=kept\n'}),
    Sample('concat_file', '@N', {
        'path': '@D/whole', 'ensure': 'present', 'tag': '@N-tag', 'order': 'alpha', 'format': 'plain', 'force': True,
        'ensure_newline': True, 'backup': '.old', 'replace': True, 'show_diff': False, 'validate_cmd': '/bin/test -s %',
        **PERMISSIONS, **LABELS}, {'whole': 'old\n'}, FRAGMENTS),
    Sample('concat_fragment', '@N', {'name': '@N-b', 'target': '@D/whole', 'order': '05', 'content': 'b'},
           {'whole': 'old\n'}, WHOLE),
    Sample('concat_fragment', '@N', {'target': '@N-elsewhere', 'tag': '@N-tag', 'source': '@D/piece'},
           {'piece': 'b'}, WHOLE),
    Sample('cron', '@N', {
        'name': '@N-job', 'ensure': 'present', 'command': '/bin/new', 'user': '@N', 'minute': [0, 30], 'hour': '*/2',
        'monthday': 2, 'month': '1-6', 'weekday': 'Monday', 'environment': ['MAILTO=ops'], 'provider': 'crontab'},
        {'crontab': '5 4 * * * /bin/kept\n# Puppet Name: @N-job\n0 1 * * * /bin/old\n'}, accounts=ACCOUNT),
    Sample('cron', '@N', {'command': '/bin/new', 'target': '@N', 'user': '@N', 'special': 'reboot'},
           {'crontab': '5 4 * * * /bin/kept\n'}, accounts=ACCOUNT),
    Sample('file_line', '@N', {
        'name': '@N', 'ensure': 'present', 'path': '@D/lines', 'line': 'a=2', 'match': '^a=', 'multiple': True,
        'replace': True, 'replace_all_matches_not_matching_line': True, 'encoding': 'UTF-8', 'provider': 'ruby',
        'append_on_no_match': False}, {'lines': 'a=1\nkept\na=0\n'}),
    Sample('file_line', '@N', {'path': '@D/lines', 'line': 'new', 'after': '^first'}, {'lines': 'first\nlast\n'}),
    Sample('file_line', '@N', {'path': '@D/lines', 'ensure': 'absent', 'match': '^a=', 'match_for_absence': True},
           {'lines': 'a=1\nkept\n'}),
    Sample('host', '@N', {'name': '@N.example', 'ip': '10.0.0.1', 'host_aliases': ['one', 'two'], 'comment': 'new',
                          'target': '@D/hosts', 'provider': 'parsed'}, {'hosts': '10.0.0.9 kept\n'}),
    Sample('host', '@N', {'ensure': 'absent', 'target': '@D/hosts'}, {'hosts': '10.0.0.9 kept\n10.0.0.1 @N\n'}),
    Sample('ini_setting', '@N', {
        'name': '@N', 'ensure': 'present', 'path': '@D/ini', 'section': 'new', 'setting': 'port', 'value': '2',
        'key_val_separator': ': ', 'section_prefix': '<', 'section_suffix': '>', 'indent_char': '\t', 'indent_width': 1,
        'force_new_section_creation': True, 'refreshonly': False, 'show_diff': False, 'provider': 'ruby'},
        {'ini': '<old>\nkept: 1\n'}),
    Sample('ini_subsetting', '@N', {
        'name': '@N', 'ensure': 'present', 'path': '@D/ini', 'section': 'main', 'setting': 'flags', 'subsetting': 'b',
        'value': '2', 'key_val_separator': '=', 'subsetting_separator': ',', 'subsetting_key_val_separator': ':',
        'quote_char': '"', 'use_exact_match': True, 'insert_type': 'after', 'insert_value': 'a', 'show_diff': False,
        'delete_if_empty': True, 'provider': 'ruby'}, {'ini': '[main]\nflags="a:1,c:3"\n'}),
    Sample('mailalias', '@N', {'name': '@N-alias', 'ensure': 'present', 'recipient': ['ada', 'bob'],
                               'target': '@D/aliases', 'provider': 'aliases'}, {'aliases': 'kept: root\n'}),
    Sample('mailalias', '@N', {'file': '@D/list', 'target': '@D/aliases'}, {'aliases': 'kept: root\n'}),
    Sample('mount', '@N', {
        'name': '@D/point', 'ensure': 'defined', 'device': 'none', 'fstype': 'tmpfs', 'options': 'size=1m', 'dump': 1,
        'pass': 2, 'atboot': True, 'blockdevice': '-', 'remounts': False, 'target': '@D/fstab', 'provider': 'parsed'},
        {'fstab': 'none @D/kept tmpfs defaults 0 0\n'}),
    Sample('selboolean', '@N', {'name': '@N_flag', 'value': 'on', 'persistent': True, 'provider': 'getsetsebool'}),
    Sample('selmodule', '@N', {'name': '@N_policy', 'ensure': 'present', 'selmoduledir': '@D', 'syncversion': True,
                               'provider': 'semodule'}),
    Sample('selmodule', '@N', {'ensure': 'present', 'selmodulepath': '@D/other.pp'}),
    Sample('ssh_authorized_key', '@N', {
        'name': '@N-key', 'ensure': 'present', 'user': 'root', 'type': 'rsa', 'key': 'AAAAnew', 'options': ['no-pty'],
        'target': '@D/keys', 'drop_privileges': True, 'provider': 'parsed'}, {'keys': 'ssh-rsa AAAAkept kept\n'}),
    Sample('sshkey', '@N', {
        'name': '@N.example', 'ensure': 'present', 'type': 'ssh-rsa', 'key': 'AAAAnew', 'host_aliases': ['one'],
        'target': '@D/known', 'provider': 'parsed'}, {'known': 'kept ssh-rsa AAAAkept\n'}),
    Sample('yumrepo', '@N', {
        'name': '@N', 'ensure': 'present', 'target': '@D/site.repo', 'provider': 'inifile', 'http_caching': 'all',
        'failovermethod': 'priority', **dict.fromkeys(YUM_NUMBERS_AND_TEXTS.split(), 1),
        **dict.fromkeys('baseurl gpgcakey gpgkey include metalink mirrorlist proxy'.split(), 'file:///url')},
        {'site.repo': '[@N-kept]\n'}, reposdir=True),
]

TREES = {'from/a': 'a', 'from/sub/deep/b': 'b', 'more/c': 'c', 'to/stray/x': 'x', 'to/kept.bak': 'kept'}
SERVICE = {'control': '#!/bin/sh\n[ "$1" != status ] || exit 3\necho "$1" >>@D/commands\n'}

NATIVE = [
    Sample('exec', '@N', {
        'command': 'echo "$A $(id -un):$(id -gn) $(umask) $PWD"; exit 3', 'cwd': '@D', 'path': ['/usr/bin', '/bin'],
        'environment': ['A=1'], 'user': 'daemon', 'group': 'users', 'umask': '027', 'returns': [3], 'logoutput': True,
        'onlyif': 'true', 'unless': 'false', 'creates': '@D/none', 'refresh': 'true', 'refreshonly': False,
        'timeout': 600, 'tries': 2, 'try_sleep': 0, 'provider': 'shell'}),
    Sample('file', '@N', {
        'path': '@D/file', 'content': 'new\n', 'backup': '.old', 'checksum': 'md5', 'replace': True, 'show_diff': False,
        'staging_location': '@D', 'validate_cmd': '/bin/test -s FILE', 'validate_replacement': 'FILE',
        'provider': 'posix', **PERMISSIONS, **LABELS}, {'file': 'old\n'}),
    Sample('file', '@D/to', {
        'ensure': 'directory', 'source': ['@D/from', '@D/more'], 'sourceselect': 'all', 'recurse': True, 'purge': True,
        'recurselimit': 2, 'force': True, 'ignore': '*.bak', 'links': 'follow', 'max_files': 50,
        'source_permissions': 'use'}, TREES),
    Sample('file', '@D/link', {'target': '@D/bystander'}),
    Sample('file', '@D/file', {'ensure': 'file', 'source': '@D/from', 'checksum_value': DIGEST}, {'from': 'new\n'}),
    Sample('filebucket', '@N', {'name': '@N', 'path': '@D/bucket', 'server': 'localhost', 'port': 9}, {'file': 'old\n'},
           "-> file { '@D/file': content => 'new', backup => '@N' }"),
    Sample('group', '@N', {
        'name': '@N-group', 'ensure': 'present', 'gid': '@I', 'members': ['daemon'], 'auth_membership': True,
        'allowdupe': True, 'forcelocal': True, 'system': True, 'provider': 'groupadd', 'attributes': ['a=b'],
        'attribute_membership': 'minimum', 'ia_load_module': 'files'},
        accounts={'group': '@N-group:x:@I:bin\n', 'gshadow': '@N-group:!::bin\n'}),
    Sample('notify', '@N', {'name': '@N-named', 'message': 'hello', 'withpath': True}),
    Sample('package', '@N', {
        'name': '@N-tool', 'ensure': '1.0', 'provider': 'apt', 'install_options': ['--one', {'--two': '2'}],
        'uninstall_options': ['--three'], 'configfiles': 'replace', 'allowcdrom': True, 'allow_virtual': False,
        'mark': 'none', 'responsefile': '@D/bystander', 'reinstall_on_refresh': True, 'install_only': False,
        'enable_only': False, 'package_settings': {'a': 'b'}, 'command': '/bin/true', 'adminfile': '@D/bystander',
        'environment': ['ONE=1'],
        **dict.fromkeys('category description flavor instance platform root status vendor'.split(), 'other')}),
    Sample('package', '@N', {'source': '@D/tool.deb'}, {'tool.deb': ''}),
    Sample('resources', '@N', {'name': 'user', 'purge': True, 'unless_system_user': 65000, 'unless_uid': [65102]},
           accounts={'passwd': ''.join(f'@N-{uid}:x:{uid}:100::/:/bin/sh\n' for uid in (64999, 65101, 65102))},
           alone=True),
    Sample('schedule', '@N', {'name': '@N', 'period': 'daily', 'periodmatch': 'distance', 'repeat': 2,
                              'range': '00:00:00 - 23:59:59', 'weekday': list('0123456')},
           beside="-> file { '@D/due': ensure => file, schedule => '@N' }"),
    Sample('service', '@N', {
        'name': '@N-daemon', 'ensure': 'running', 'provider': 'base', 'hasstatus': True, 'hasrestart': True,
        'binary': '@D/control', 'pattern': '@N-pattern', 'timeout': 5,
        **{action: f'@D/control {action}' for action in ('start', 'stop', 'restart', 'status')},
        **dict.fromkeys('control flags logonaccount logonpassword manifest'.split(), 'other')}, SERVICE),
    Sample('service', '@N', {'ensure': 'running', 'enable': True, 'path': '@D', 'provider': 'debian'},
           {'@N': SERVICE['control']}),
    Sample('tidy', '@N', {'path': '@D/old', 'age': '1w', 'size': '1m', 'type': 'mtime', 'matches': ['*.tmp'],
                          'recurse': 1, 'rmdirs': True, 'max_files': 50, 'backup': '@N'},
           {'old/a.tmp': 'a', 'old/b.log': '', 'old/sub/c.tmp': ''}, "filebucket { '@N': path => '@D/bucket' }"),
    Sample('user', '@N', {
        'uid': '@I', 'gid': 'users', 'comment': 'Ada', 'home': '@D', 'shell': '/bin/bash', 'password': 'hash',
        'password_min_age': 1, 'password_max_age': 2, 'password_warn_days': 3, 'expiry': '2040-01-02',
        'managehome': False, 'system': True, 'allowdupe': True, 'forcelocal': True}),
    Sample('user', '@N', {'name': '@N', 'groups': ['@N-new'], 'membership': 'inclusive', 'provider': 'useradd',
                          'purge_ssh_keys': ['@D/keys']}, {'keys': 'ssh-rsa AAAAstray @N-stray\n'}, accounts={
        'passwd': '@N:x:0:0::@D:/bin/sh\n', 'group': '@N-old:x:@I:@N\n@N-new:x:1@I:\n'}),
    Sample('user', '@N', {
        'ensure': 'present', 'comment': 'Ada', 'attributes': ['a=b'], 'keys': ['a=b'], 'iterations': 5,
        **dict.fromkeys('auths ia_load_module loginclass profiles project roles salt'.split(), 'other'),
        **{f'{kind}_membership': 'minimum' for kind in ('attribute', 'auth', 'key', 'profile', 'role')}},
        accounts=ACCOUNT),
]

SAMPLES = VENDORED + NATIVE
