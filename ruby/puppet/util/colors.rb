# frozen_string_literal: true

module Puppet
  module Util
    # Colours for a terminal.
    module Colors
      NAMES = %w[black red green yellow blue magenta cyan white].freeze
      CODES = { '' => '0;3', 'h' => '1;3', 'bg_' => '0;4', 'bg_h' => '1;4' }.flat_map do |prefix, start|
        NAMES.map.with_index { |name, number| [:"#{prefix}#{name}", "#{start}#{number}"] }
      end.to_h.merge(debug: '0;37', info: '0;32', notice: '0;36', warning: '0;33', err: '0;35', alert: '0;31',
                     emerg: '1;31', crit: '1;35', reset: '0').freeze

      def colorize(color, text) = %w[true ansi yes].include?(Puppet[:color].to_s) ? console_color(color, text) : text

      def console_color(color, text)
        start = "\e[#{CODES.fetch(color)}m"
        "#{start}#{text.gsub("\e[0m", start)}\e[0m"
      end
    end
  end
end
