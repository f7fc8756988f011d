# frozen_string_literal: true

# Prints the command that Puppet's own PuppetDB client makes of each document on standard input.
require 'json'
require 'puppet'

Puppet.initialize_settings(['--certname', 'localhost'])
Puppet.push_context(Puppet.base_context(Puppet.settings))
require 'puppet/indirector/catalog/puppetdb'
require 'puppet/reports'

environment = Puppet::Node::Environment.create(:production, [])
Puppet.push_context(loaders: Puppet::Pops::Loaders.new(environment), current_environment: environment)

$stdin.each_line do |line|
  document = JSON.parse(line)
  if document.key?('resources')
    catalog = Puppet::Resource::Catalog.from_data_hash(document)
    terminus = Puppet::Resource::Catalog::Puppetdb.new
    puts JSON.generate(terminus.munge_catalog(catalog, Time.now, environment: document['environment']).first)
  elsif document.key?('host')
    report = Puppet::Transaction::Report.from_data_hash(document).extend(Puppet::Reports.report(:puppetdb))
    puts JSON.generate(report.report_to_hash(Time.now))
  end
end
