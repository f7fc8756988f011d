# frozen_string_literal: true

module Bunraku
  # One HTTP exchange, which the program makes. It goes in short steps, between which Ruby's threads and timeouts run.
  class Transfer
    # What the exchange has ended with. `kind` is 'tls', 'timeout' or 'other'.
    class Failure < StandardError
      attr_reader :kind, :sent

      def initialize(message, kind, sent)
        super(message)
        @kind = kind
        @sent = sent
      end
    end

    attr_reader :code, :reason, :headers

    # Yields once the reply's headers are there. `tls` has the keys that src/ruby/http_callbacks.cpp reads, and 'own'.
    def self.open(method, url, headers, body, tls)
      transfer = new(method, url, headers, body, tls)
      transfer.await_head
      yield transfer
    ensure
      transfer&.close
    end

    def initialize(method, url, headers, body, tls)
      @own = tls.fetch('own', false)
      # As with Net::HTTP, a caller that asks for an encoding or a range gets the bytes as they were sent.
      @compressed = headers.keys.none? { |name| %w[accept-encoding range].include?(name.downcase) }
      @id = Native.begin_transfer(@own, method, url, headers, body, @compressed, tls)
    end

    def await_head
      step until @head
      status, *lines = @head.split(/\r?\n/).map { |line| line.force_encoding('UTF-8') }
      _version, code, reason = status.scrub.split(' ', 3)
      @code = code.to_i
      @reason = reason.to_s
      @headers = lines.filter_map { |line| line.scrub.match(/\A([^:\s]+):\s*(.*?)\s*\z/)&.captures }
      @headers.reject! { |name, value| name.casecmp?('content-encoding') && value.casecmp?('gzip') } if @compressed
    end

    def each_piece
      until @done && @piece.empty?
        piece = @piece
        @piece = ''
        piece.empty? ? step : yield(piece)
      end
    end

    def close = Native.end_transfer(@own, @id)

    private

    def step
      Thread.pass
      head, @piece, @done, sent, kind, message = Native.advance_transfer(@own, @id)
      raise Failure.new(message, kind, sent) unless kind.empty?

      @head ||= head if @done || !head.empty?
    end
  end
end
