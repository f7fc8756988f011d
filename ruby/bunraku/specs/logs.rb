# frozen_string_literal: true

module Bunraku
  module Specs
    # The log's destinations, which only specs may add. They get what Ruby logs, and what manifests do.
    module Logs
      # The methods of the class Puppet::Util::Log.
      module Destinations
        def newdestination(destination) = Logs.add(destination)
        def close(destination) = Logs.remove(destination)
        def close_all = Logs.destinations.dup.each { |destination| Logs.remove(destination) }
        def destinations = Logs.destinations.to_h { |destination| [destination, destination] }

        def with_destination(destination)
          return yield if Logs.destinations.include?(destination)

          begin
            newdestination(destination)
            yield
          ensure
            close(destination)
          end
        end
      end

      # Its instances.
      module Entry
        private

        def write
          Logs.take_from_program
          super
          # The program's copy tells that the level lets it through.
          Logs.deliver(self) if Native.spec_take_log.any?
        end
      end

      # An entry that the program has written already.
      class Written < Puppet::Util::Log
        private

        def write = Logs.deliver(self)
      end

      @destinations = []

      class << self
        attr_reader :destinations

        def add(destination)
          destination = :console if destination == 'console'
          unless destination == :console || destination.is_a?(Puppet::Test::LogCollector)
            raise MissingAPI, "the log destination #{destination.is_a?(Symbol) ? destination : destination.class}"
          end

          change { @destinations |= [destination] }
        end

        def remove(destination) = change { @destinations -= [destination, (:console if destination == 'console')] }
        def deliver(entry) = @destinations.each { |one| one == :console ? show(entry) : one << entry }

        def take_from_program
          Native.spec_take_log.each do |level, source, message|
            Written.new(level:, message:, source: (source unless source.empty?)) if @destinations.any?
          end
        end

        def start = @outer = [@destinations, Puppet::Util::Log.level]

        def finish
          return unless @outer

          change { @destinations, Puppet::Util::Log.level = @outer }
          Puppet::Util::Warnings.forget
          @outer = nil
        end

        private

        # Through Ruby's streams, which the matcher `output` replaces.
        def show(entry)
          stream = %i[debug info notice].include?(entry.level) ? $stdout : $stderr
          label = { err: 'Error', crit: 'Critical', emerg: 'Emergency' }.fetch(entry.level, entry.level.capitalize)
          stream.puts([label, (entry.source unless entry.source == 'Puppet'), entry.message].compact.join(': '))
        end

        def change
          take_from_program
          yield
          nil
        end
      end

      Puppet::Util::Log.singleton_class.prepend(Destinations)
      Puppet::Util::Log.prepend(Entry)
      # The first call starts the keeping.
      Native.spec_take_log
    end
  end
end
