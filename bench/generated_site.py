"""A site with no Ruby, the size of one node of a large site: 3,000 resources, 400 lookups and 125 EPP templates."""

from pathlib import Path

from rig import put

MODULES = 25
TEMPLATES = 5  # For each module, as are the next two.
LOOKUPS = 16
INSTANCES = 19  # Of a defined type that holds five resources.

PARAMETERS = {
    "Integer[1, 65535] $port": "{n}000",
    "String[1] $owner": "user{n}",
    "Pattern[/\\A\\//] $root": "/srv/%{{facts.os.family}}/app{n}",
    "Enum[running, stopped] $state": "running",
    "Array[String] $peers": "[a.example.com, b.example.com, '%{{facts.networking.fqdn}}']",
    "Hash[String, Variant[String, Integer]] $options": "{{workers: 4, timeout: 30, mode: fast, log: info, cache: 64m}}",
    "Boolean $managed": "true",
    "Optional[String] $motto": "be brief",
}

CLASS = """class {name} ({parameters}) {{
  $tuning = range_of({extra}).map |$i| {{ lookup("{name}::tuning${{i}}", Integer) }}
  package {{ '{name}': ensure => installed }}
  user {{ $owner: ensure => present, home => $root }}
  file {{ [$root, '/etc/{name}']: ensure => directory, owner => $owner }}
  {templates}
  range_of({instances}).each |$i| {{
    {name}::instance {{ "{name}-${{i}}": port => $port + $i, owner => $owner, enabled => $managed and $i % 5 != 0 }}
  }}
  service {{ '{name}': ensure => $state, require => Package['{name}'] }}
  Package['{name}'] -> File['/etc/{name}'] ~> Service['{name}']
}}
"""

TEMPLATE_USE = """file {{ '/etc/{name}/part{n}.conf':
    content => epp('{name}/part{n}.epp', {{ port => $port, peers => $peers, options => $options, tuning => $tuning }}),
    notify  => Service['{name}'],
  }}"""

INSTANCE = """define {name}::instance (Integer $port, String $owner, Boolean $enabled = true) {{
  $directory = "${{{name}::root}}/${{title}}"
  $ensure = $enabled ? {{ true => file, default => absent }}
  File {{ owner => $owner, mode => '0644' }}
  file {{ $directory: ensure => directory, mode => '0755' }}
  file {{ "${{directory}}/port": ensure => $ensure, content => "${{port}}\\n" }}
  file {{ "${{directory}}/name": ensure => $ensure, content => $title.upcase }}
  file {{ "/etc/{name}/${{title}}": ensure => link, target => $directory }}
  exec {{ "reload ${{title}}": command => "/usr/bin/{name} reload ${{port}}", refreshonly => true,
    subscribe => File["${{directory}}/port"] }}
}}
"""

TEMPLATE = """<%- | Integer $port, Array[String] $peers, Hash $options, Array[Integer] $tuning | -%>
# Part {n} of {name} on <%= $facts['networking']['fqdn'] %>
listen <%= $port %>
<% $peers.each |$index, $peer| {{ -%>
peer.<%= $index %> = <%= $peer %>:<%= $port + {n} %>
<% }} -%>
<% $options.keys.sort.each |$key| {{ -%>
<%= $key %> = <%= $options[$key] %>
<% }} -%>
<% if $facts['os']['family'] == 'Debian' {{ -%>
tuning = <%= $tuning.join(', ') %>
<% }} -%>
"""

HIERARCHY = """version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: family, path: "os/%{facts.os.family}.yaml"}
  - {name: common, path: common.yaml}
"""


def write_module(directory: Path) -> None:
    name = directory.name
    uses = "\n  ".join(TEMPLATE_USE.format(name=name, n=n) for n in range(TEMPLATES))
    put(directory / "manifests/init.pp", CLASS.format(name=name, parameters=", ".join(PARAMETERS), templates=uses,
                                                      extra=LOOKUPS - len(PARAMETERS), instances=INSTANCES))
    put(directory / "manifests/instance.pp", INSTANCE.format(name=name))
    for n in range(TEMPLATES):
        put(directory / f"templates/part{n}.epp", TEMPLATE.format(name=name, n=n))


def write_site(environment: Path) -> None:
    """Fill an environment's directory."""
    names = [f"app{n}" for n in range(1, MODULES + 1)]
    common, family = [], []
    for number, name in enumerate(names, 1):
        write_module(environment / "modules" / name)
        common += [f"{name}::{declaration.split('$')[1]}: {value.format(n=number)}\n"
                   for declaration, value in PARAMETERS.items()]
        family += [f"{name}::tuning{n}: {number * n}\n" for n in range(LOOKUPS - len(PARAMETERS))]
    put(environment / "hiera.yaml", HIERARCHY)
    put(environment / "data/common.yaml", "".join(common))
    put(environment / "data/os/Debian.yaml", "".join(family))
    put(environment / "manifests/site.pp",
        "function range_of(Integer $count) { Integer[0, $count - 1].map |$i| { $i } }\n"
        f"node default {{ include {', '.join(names)} }}\n")
