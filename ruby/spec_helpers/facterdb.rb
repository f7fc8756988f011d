# frozen_string_literal: true

require 'json'
require 'bunraku/fact_sets'
require_relative 'facterdb/files'
require_relative 'facterdb/filter'

# The facterdb gem's interface. If that gem is installed its data files are read, but its code is never run.
module FacterDB
  module Errors
    class InvalidFilter < RuntimeError; end
  end

  class << self
    # Every fact set that passes the filter. Ours answer only if no file does.
    def get_facts(filter = nil, _cache = true, symbolize_keys: true)
      test = Filter.new(filter)
      found = facterdb_fact_files.map { |path| Files.read(path) }.select { |facts| test.match?(facts) }
      found = own_fact_sets.select { |facts| test.match?(facts) } if found.empty?
      found.map { |facts| Marshal.load(Marshal.dump(symbolize_keys ? facts.transform_keys(&:to_sym) : facts)) }
    end

    def valid_filters?(filter)
      !Filter.new(filter).nil?
    rescue Errors::InvalidFilter
      false
    end

    def use_defaultdb? = !ENV.key?('FACTERDB_SKIP_DEFAULTDB')
    def inject_source? = ENV.key?('FACTERDB_INJECT_SOURCE')
    def default_fact_files = use_defaultdb? ? Files.of_gem('facterdb').values.flatten : []
    def external_fact_files(paths = ENV.fetch('FACTERDB_SEARCH_PATHS', '')) = Files.below(paths.to_s)
    def facterdb_fact_files = external_fact_files | default_fact_files
    def own_fact_sets = use_defaultdb? ? (@own_fact_sets ||= Bunraku::FactSets.all) : []
    def cleanup = Files.forget
  end
end
