# frozen_string_literal: true

require_relative 'core_attribute'

# `require`, `subscribe`, `before` and `notify`.
class Puppet::Type::RelationshipMetaparam < Puppet::Parameter
  class << self
    attr_accessor :direction, :events, :callback
  end

  def munge(references)
    [references].flatten.map { |other| other.is_a?(Puppet::Resource) ? other : Puppet::Resource.new(other.to_s) }
  end

  def to_edges
    label = { event: self.class.events, callback: self.class.callback } if self.class.callback
    value.map do |reference|
      other = @resource.catalog.resource(reference.to_s) or raise Puppet::Error, "Could not find #{reference}"
      Puppet::Relationship.new(*(self.class.direction == :in ? [other, @resource] : [@resource, other]), label)
    end
  end
end

# The engine acts on metaparameters. They are declared here too, because types read them and pass them on.
Puppet::Type.class_eval do
  newmetaparam(:noop) do
    newvalues(:true, :false)
    munge { |value| @resource.noop = value.to_s == 'true' }
  end

  newmetaparam(:schedule)

  newmetaparam(:audit) do
    munge do |given|
      type = @resource.class
      names = Array(given).map(&:to_sym)
      names = type.validproperties if names == [:all]
      unknown = names.find { |name| !type.validattr?(name) }
      raise Puppet::Error, "#{type.name} has no attribute '#{unknown}' to audit" if unknown

      names.select { |name| !type.validproperty?(name) || @resource.newattr(name) }
    end
  end

  newmetaparam(:loglevel) do
    row = Bunraku::Types::CoreAttribute.metaparameters[:loglevel]
    newvalues(*row.own_words.map(&:to_sym))
    row.aliases.each { |word, meaning| aliasvalue(word.to_sym, meaning.to_sym) }
    defaultto row.default.to_sym
  end

  newmetaparam(:alias) { munge { |names| [names].flatten } }
  newmetaparam(:tag) { munge { |tags| [tags].flatten.each { |tag| @resource.tag(tag) } } }

  Bunraku::Types::Relations::KINDS.each do |kind|
    refresh = %i[subscribe notify].include?(kind)
    attributes = { direction: %i[require subscribe].include?(kind) ? :in : :out,
                   events: refresh ? :ALL_EVENTS : :NONE, callback: (:refresh if refresh) }
    newmetaparam(kind, parent: Puppet::Type::RelationshipMetaparam, attributes:)
  end

  newmetaparam(:stage)
end
