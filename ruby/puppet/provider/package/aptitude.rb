# frozen_string_literal: true

Puppet::Type.type(:package).provide(:aptitude, parent: :apt, source: :dpkg) do
  desc 'As apt, with aptitude in place of apt-get.'
  has_feature :versionable
  commands aptitude: '/usr/bin/aptitude'

  def aptget(*words)
    words = words.flatten - %w[-q --force-yes --allow-downgrades --allow-change-held-packages]
    words = words.map { |word| word == 'remove' ? 'purge' : word } if words.delete('--purge')
    # aptitude succeeds even then.
    aptitude(*words).tap { |output| raise Puppet::Error, output if output.include?("Couldn't find any package") }
  end
end
