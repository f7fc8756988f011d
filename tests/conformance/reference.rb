# Compiles catalogs with the reference implementation (Debian's puppet-agent).
# usage: reference.rb MAJOR-VERSION
# Reads one JSON job a line and answers with one JSON result a line. Each job runs
# in a forked child, so that start-up is paid once and nothing leaks between jobs.
require 'English'
require 'json'
require 'puppet'
require 'puppet/pops'
require 'puppet/parser/compiler'

abort "this is Puppet #{Puppet.version}, not #{ARGV[0]}" unless Puppet.version.start_with?("#{ARGV[0]}.")

# Facts come from files alone: the real Facter would probe this host and its network.
class FileFacter
  attr_writer :facts

  def value(name) = name.to_s.split('.').reduce(@facts) { |v, key| v[key] if v.is_a?(Hash) }
  def to_hash = @facts
  def method_missing(*) = nil
  def respond_to_missing?(*) = true
end

FACTER = FileFacter.new
FACTER.facts = JSON.parse(File.read(File.join(__dir__, 'facts', 'debian.json')))
require 'facter'
Facter.define_singleton_method(:value) { |name| FACTER.value(name) }
Puppet.runtime[:facter] = FACTER

def compile(job, facts)
  env = Puppet.lookup(:environments).get!('production')
  trusted = Puppet::Context::TrustedInformation.new('local', job['node'], {})
  Puppet.override(current_environment: env, trusted_information: trusted, rich_data: true) do
    node = Puppet::Node.new(job['node'], environment: env)
    node.fact_merge(Puppet::Node::Facts.new(job['node'], facts))
    node.add_server_facts('serverversion' => Puppet.version)
    catalog = Puppet::Parser::Compiler.compile(node).filter(&:virtual?)
    JSON.parse(catalog.to_json).slice('tags', 'classes', 'resources', 'edges')
  end
end

def run(job)
  facts = -> { JSON.parse(File.read(job['facts'])) }
  FACTER.facts = facts.call
  Puppet.initialize_settings(job['flags'], true, true, facter: FACTER)
  logs = []
  Puppet::Util::Log.newdestination(Puppet::Test::LogCollector.new(logs))
  catalog = compile(job, facts.call)
  notices = logs.select { |l| l.level == :notice && l.source.start_with?('Scope(') }.map(&:message)
  { catalog: catalog, notices: notices, stable: catalog == compile(job, facts.call) }
rescue StandardError, ScriptError, SystemStackError => e
  { error: e.message.scrub }
end

%w[file exec package service user group notify stage tidy schedule].each { |t| Puppet::Type.type(t) }
Puppet::Pops::Parser::EvaluatingParser.new.parse_string('class a (String $b = "${c}") { }')

answers = $stdout.dup
answers.sync = true
$stdout.reopen($stderr)
$stdin.each_line do |line|
  child = fork do
    answers.puts JSON.generate(run(JSON.parse(line)))
    exit!(0)
  end
  Process.wait(child)
  answers.puts JSON.generate(error: 'the reference crashed', stable: false) unless $CHILD_STATUS.success?
end
