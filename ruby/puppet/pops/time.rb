# frozen_string_literal: true

module Puppet
  module Pops
    module Time
      NSECS_PER_SEC = 1_000_000_000

      # A count of nanoseconds.
      class TimeData < Numeric
        include Bunraku::Crossing

        attr_reader :nsecs

        def initialize(nsecs)
          super()
          @nsecs = nsecs
        end

        def to_i = nsecs / NSECS_PER_SEC
        alias to_int to_i
        def to_f = nsecs.fdiv(NSECS_PER_SEC)
        def to_r = Rational(nsecs, NSECS_PER_SEC)
        def <=>(other) = (to_r <=> other.to_r if other.instance_of?(self.class) || plain_number?(other))
        def ==(other) = (self <=> other)&.zero? || false
        def eql?(other) = other.instance_of?(self.class) && nsecs == other.nsecs
        def hash = nsecs.hash
        def to_s = Bunraku::Native.text(self)
        alias inspect to_s

        private

        def plain_number?(other) = other.is_a?(Numeric) && !other.is_a?(TimeData)
        def nanoseconds_in(other) = (other.to_r * NSECS_PER_SEC).to_i
      end

      # A length of time.
      class Timespan < TimeData
        def self.parse(text, *format) = Types::PTimespanType::DEFAULT.create(text, *(format - [:default]))
        def self.from_hash(fields) = Types::PTimespanType::DEFAULT.create(fields)

        def self.from_fields(negative, *parts)
          names = %w[days hours minutes seconds milliseconds microseconds nanoseconds]
          from_hash(names.zip(parts).to_h.compact.merge('negative' => negative))
        end

        def +(other) = other.is_a?(Timestamp) ? other + self : Timespan.new(nsecs + nanoseconds_in(other))
        def -(other) = Timespan.new(nsecs - nanoseconds_in(other))
        def -@ = Timespan.new(-nsecs)
        def *(other) = Timespan.new((nsecs * other).to_i)
        def /(other) = other.is_a?(Timespan) ? nsecs.fdiv(other.nsecs) : Timespan.new(nsecs.div(other))
        def format(pattern) = Bunraku::Native.format_time(self, pattern)
        def native_form = ['timespan', *nsecs.divmod(NSECS_PER_SEC)]

        def negative? = nsecs.negative?
        def total_nanoseconds = nsecs
        def total_microseconds = nsecs / 1000
        def total_milliseconds = nsecs / 1_000_000
        def total_seconds = to_i
        def total_minutes = to_i / 60
        def total_hours = to_i / 3600
        def total_days = to_i / 86_400
        alias days total_days
        def hours = total_hours % 24
        def minutes = total_minutes % 60
        def seconds = total_seconds % 60
        def milliseconds = total_milliseconds % 1000
        def nanoseconds = nsecs % NSECS_PER_SEC
      end

      # A moment, counted from the start of 1970.
      class Timestamp < TimeData
        def self.from_hash(fields) = Types::PTimestampType::DEFAULT.create(fields)
        def self.now = from_time(::Time.now)
        def self.from_time(time) = new((time.to_r * NSECS_PER_SEC).to_i)
        def self.parse(text, *format_and_zone) = Types::PTimestampType::DEFAULT.create(text, *format_and_zone.compact)

        def +(other) = Timestamp.new(nsecs + nanoseconds_in(other))
        def -(other) = (other.is_a?(Timestamp) ? Timespan : Timestamp).new(nsecs - nanoseconds_in(other))
        def format(pattern, zone = nil) = Bunraku::Native.format_time(self, pattern, zone)
        def to_time = ::Time.at(to_r).utc
        def native_form = ['timestamp', *nsecs.divmod(NSECS_PER_SEC)]
      end
    end
  end
end
