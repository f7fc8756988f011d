# Puppet's compiler, kept warm in CRuby: prints the CPU seconds that a catalog takes, and then the catalog.
#
# usage: warm_puppet.rb NODE FACTS ENVIRONMENT RUNS [--SETTING=VALUE...]
require 'json'
require 'puppet'

name, facts_file, environment_name, runs, *settings = ARGV
facts = File.read(facts_file)
Puppet.initialize_settings(%w[--environment_timeout unlimited] + settings)
environment = Puppet.lookup(:environments).get!(environment_name)
# The command `puppet` does this too, and providers count on it.
environment.each_plugin_directory { |directory| $LOAD_PATH << directory }
trusted = Puppet::Context::TrustedInformation.new('remote', name, {})

Puppet.override(current_environment: environment, trusted_information: trusted, rich_data: true) do
  compile = lambda do
    node = Puppet::Node.new(name, environment: environment)
    node.fact_merge(Puppet::Node::Facts.new(name, JSON.parse(facts)))
    node.add_server_facts('serverversion' => Puppet.version)
    Puppet::Parser::Compiler.compile(node).filter(&:virtual?).to_json
  end
  # CRuby has no JIT here, so two compiles load all that there is to load.
  catalog = Array.new(2) { compile.call }.last
  start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  Integer(runs).times { compile.call }
  puts (Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start) / Integer(runs), catalog
end
