# Plugin sync also sends this module to Puppet 7's agents, which have Ruby 2.7.
inherit_from: ../../.rubocop.yml
AllCops:
  TargetRubyVersion: 2.7
