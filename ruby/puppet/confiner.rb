# frozen_string_literal: true

require_relative 'confine_collection'

module Puppet
  # The conditions under which a provider can work. They belong to one class and are not inherited.
  module Confiner
    def confine(conditions)
      @suitable = false
      place = caller_locations(1, 1).first if conditions.keys.intersect?(%i[true false any])
      confine_collection.confine(conditions, place && "#{place.path}:#{place.lineno}")
    end

    def confine_collection = @confine_collection ||= ConfineCollection.new(to_s)

    # Asked several times for each resource, so a yes is remembered. A no is not: the run may install what is missing.
    def suitable?(short = true)
      return confine_collection.summary unless short

      @suitable ||= defect.nil? && confine_collection.valid?
    rescue ScriptError, NameError => e
      @defect = "its confines cannot be tried: #{Bunraku::Failures.summary(e)}"
      @defect_cause = e
      false
    end

    def why_unsuitable = defect || confine_collection.reasons.join('; ')

    # Why it can never work here, or nil. Unlike a confine, that passes to its children.
    attr_writer :defect
    # The exception behind the defect, or the name of the part of Puppet that is missing.
    attr_writer :defect_cause

    def defect = @defect || (superclass.defect if is_a?(Class) && superclass.is_a?(Confiner))
    def defect_cause = @defect_cause || (superclass.defect_cause if is_a?(Class) && superclass.is_a?(Confiner))
  end
end
