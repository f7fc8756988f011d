# frozen_string_literal: true

require_relative 'core_attribute'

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

  %i[require subscribe before notify].each do |relationship|
    newmetaparam(relationship) do
      def munge(references)
        [references].flatten.map { |other| other.is_a?(Puppet::Resource) ? other : Puppet::Resource.new(other.to_s) }
      end
    end
  end

  newmetaparam(:stage)
end
