# Reads a path a line, and answers with a line of JSON: null if Puppet validates that file, or else its messages.
require 'json'
require 'puppet'
require 'puppet/face'

Puppet.initialize_settings([])
Puppet.push_context(Puppet.base_context(Puppet.settings))
logs = []
Puppet::Util::Log.newdestination(Puppet::Test::LogCollector.new(logs))

def refusal(path)
  if path.end_with?('.epp')
    Puppet::Pops::Parser::EvaluatingParser::EvaluatingEppParser.new.parse_file(path)
    return
  end
  Puppet.override(current_environment: Puppet::Node::Environment.create(:production, [])) do
    Puppet::Face[:parser, :current].validate(path).values.first&.to_s
  end
rescue StandardError, ScriptError => e
  e.to_s
end

$stdin.each_line(chomp: true) do |path|
  logs.clear
  message = refusal(path)
  puts JSON.generate(message && [*logs.select { |entry| entry.level == :err }, message].join("\n").scrub)
end
