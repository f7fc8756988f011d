# frozen_string_literal: true

# Run this with the Ruby of a Puppet or OpenVox server, as root. For each node whose facts the server has, it writes
# facts/NODE.json and the catalog that Puppet gives that node, catalogs/NODE.json, for `bunraku diff --catalogs`.
#
# usage: ruby export_nodes.rb FACTS_DIRECTORY [ENVIRONMENT]
#
# `puppet catalog compile` will not do: it knows nothing of a node's certificate, so $trusted has no extensions, and
# with storeconfigs it replaces the node's catalog in PuppetDB.

require 'fileutils'
require 'json'
require 'puppet'

abort 'usage: ruby export_nodes.rb FACTS_DIRECTORY [ENVIRONMENT]' unless ARGV[0] && File.directory?(ARGV[0])

def read_facts(path)
  return JSON.parse(File.read(path)).then { |data| data.fetch('values', data) } if path.end_with?('.json')

  Puppet::Util::Yaml.safe_load_file(path, [Puppet::Node::Facts, Symbol, Time]).values
end

# From PuppetDB's copy among the facts, or else from the certificate that the CA keeps.
def trusted_information(name, known)
  trusted = Puppet::Context::TrustedInformation
  return trusted.new(*known.values_at('authenticated', 'certname', 'extensions'), known['external'] || {}) if known

  pem = File.read(File.join(Puppet[:signeddir], "#{name}.pem"))
  trusted.remote(true, name, Puppet::SSL::Certificate.from_s(pem))
end

def export(name, values, environment)
  trusted = trusted_information(name, values.delete('trusted'))
  facts = Puppet::Node::Facts.new(name, values.dup)
  options = { environment: environment, facts: facts, facts_format: 'application/json', ignore_cache_save: true }
  Puppet.override(trusted_information: trusted) do
    catalog = Puppet::Resource::Catalog.indirection.find(name, options)
    File.write("catalogs/#{name}.json", catalog.render(:rich_data_json))
  end
  File.write("facts/#{name}.json", JSON.generate(values.merge('trusted' => trusted.to_h)))
end

Puppet.initialize_settings
# That read [user], whatever mode was asked for before it. The classifier and the code are named in [server].
Puppet.settings.initialize_app_defaults(Puppet::Settings.app_defaults_for_run_mode(Puppet::Util::RunMode[:server]))
Puppet.push_context(Puppet.base_context(Puppet.settings))
Puppet::Util::Log.newdestination(:console)
Puppet::Util::Log.level = :err
Puppet::SSL::Oids.register_puppet_oids
Puppet::SSL::Oids.load_custom_oid_file(Puppet[:trusted_oid_mapping_file])
# Nothing is to be saved where the real server keeps its own.
Puppet::Node::Facts.indirection.terminus_class = :memory
[Puppet::Node::Facts, Puppet::Node, Puppet::Resource::Catalog].each { |kind| kind.indirection.cache_class = nil }

File.umask(0o077)
FileUtils.mkdir_p(%w[facts catalogs])
failures = Dir[File.join(ARGV[0], '*.{json,yaml}')].reject do |path|
  name = File.basename(path, '.*')
  export(name, read_facts(path), ARGV[1] || Puppet[:environment])
rescue StandardError => e
  warn "#{name}: #{e.message}"
end
exit(failures.empty? ? 0 : 1)
