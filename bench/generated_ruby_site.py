"""A site with the shape of a large real one: Hiera backends in Ruby, 3.x functions, ERB, large shared data, and types
from modules. Its own Ruby is the module in sitelib/."""

import json
import shutil
from pathlib import Path

from generated_site import LOOKUPS, MODULES, PARAMETERS, TEMPLATES
from measuring import HERE
from rig import debian_modules, put

HOSTS = 2000  # In one hash, which every fifth module reads.
INSTANCES = 12

CLASS = """class {name} ({parameters}) {{
  $tuning = range(0, {last_lookup}).map |$i| {{ lookup("{name}::tuning${{i}}", Integer) }}
  $contacts = lookup('contacts', Hash[String, Array[String]], 'deep')['{name}']
  $hosts = {hosts}
  $members = cluster_members($hosts, '{name}')
  ensure_packages(['{name}', 'common-tools'])
  user {{ $owner: ensure => present, home => $root }}
  file {{ [$root, '/etc/{name}']: ensure => directory, owner => $owner }}
  range(1, {templates}).each |$n| {{
    file {{ "/etc/{name}/part${{n}}.conf": content => template("{name}/part${{n}}.erb"), notify => Service['{name}'] }}
  }}
  concat {{ '/etc/{name}/instances': }}
  range(1, {instances}).each |$i| {{
    {name}::instance {{ "{name}-${{i}}": port => $port + $i, enabled => $managed and $i % 5 != 0 }}
  }}
  service {{ '{name}': ensure => $state, require => Package['{name}'] }}
}}
"""

INSTANCE = """define {name}::instance (Stdlib::Port $port, Boolean $enabled = true) {{
  $directory = "${{{name}::root}}/${{title}}"
  File {{ owner => ${name}::owner, mode => '0644' }}
  file {{ $directory: ensure => ensure_of($enabled, 'directory'), mode => '0755' }}
  file {{ "${{directory}}/settings": content => sitelib::to_ini(merge(${name}::options, {{ port => $port }})) }}
  concat::fragment {{ $title: target => '/etc/{name}/instances', content => "${{title}}\\n" }}
  site_check {{ $title: ensure => ensure_of($enabled, 'present'), port => $port, contacts => ${name}::contacts }}
  ini_setting {{ $title: path => '/etc/ports.ini', section => '{name}', setting => $title, value => $port }}
  file_line {{ $title: path => '/etc/services', line => "${{title}} ${{port}}/tcp" }}
}}
"""

TEMPLATE = """# Part {n} of {name} on <%= @facts['networking']['fqdn'] %>
listen <%= @port + {n} %>
<% @members.first(20).each do |member| -%>
member <%= member %> <%= @hosts[member]['ipv4'] %>
<% end -%>
<% @options.sort.each do |key, value| -%>
<%= key %> = <%= value %>
<% end -%>
tuning = <%= @tuning.join(', ') %>
peers = <%= scope.call_function('join', [@peers, ' ']) %>
"""

HIERARCHY = """version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: role, path: "roles/%{::_role}", lookup_key: sitelib::by_module}
  - {name: family, path: "os/%{facts.os.family}", lookup_key: sitelib::by_module}
  - {name: common, path: common, lookup_key: sitelib::by_module}
  - {name: inventory, path: inventory.yaml}
"""


def write_module(environment: Path, number: int) -> None:
    name = f"app{number}"
    module, extra = environment / "modules" / name, LOOKUPS - len(PARAMETERS) - 1
    hosts = "{}" if number % 5 else "lookup('hosts', Hash[Stdlib::Fqdn, Hash])"
    put(module / "manifests/init.pp", CLASS.format(name=name, parameters=", ".join(PARAMETERS), hosts=hosts,
                                                   last_lookup=extra - 1, templates=TEMPLATES, instances=INSTANCES))
    put(module / "manifests/instance.pp", INSTANCE.format(name=name))
    for n in range(1, TEMPLATES + 1):
        put(module / f"templates/part{n}.erb", TEMPLATE.format(name=name, n=n))
    put(environment / f"data/common/{name}.yaml",
        "".join(f"{name}::{declaration.split('$')[1]}: {value.format(n=number)}\n"
                for declaration, value in PARAMETERS.items()))
    put(environment / f"data/{'roles/web' if number % 2 else 'os/Debian'}/{name}.yaml",
        "".join(f"{name}::tuning{n}: {number * n}\n" for n in range(extra)))


def host_entry(n: int) -> str:
    return (f"  host{n}.example.com:\n    cluster: app{n % MODULES + 1}\n    ipv4: 10.1.{n // 250}.{n % 250}\n"
            f"    location: {{site: dc{n % 6}, rack: r{n % 40}}}\n    status: active\n")


def write_ruby_site(environment: Path) -> None:
    """Fill an environment's directory."""
    for source in (HERE / "sitelib", *(debian_modules() / name for name in ("stdlib", "concat", "inifile"))):
        shutil.copytree(source, environment / "modules" / source.name)
    names = [f"app{n}" for n in range(1, MODULES + 1)]
    for number in range(1, MODULES + 1):
        write_module(environment, number)
    put(environment / "hiera.yaml", HIERARCHY)
    put(environment / "data/inventory.yaml", "hosts:\n" + "".join(map(host_entry, range(HOSTS))))
    for level, team in (("common", "operations"), ("roles/web", "web")):
        put(environment / f"data/{level}/common.yaml", f"contacts: {json.dumps({name: [team] for name in names})}\n")
    put(environment / "manifests/site.pp", f"node default {{ sitelib::role('web')\n include {', '.join(names)} }}\n")
