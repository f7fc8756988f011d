# frozen_string_literal: true

module Puppet
  module HTTP
    # A reply. Its subclasses have `body`, `read_body`, `[]` and `each_header`.
    class Response
      attr_reader :url, :code, :reason

      def initialize(url, code, reason)
        @url = url
        @code = code
        @reason = reason
      end

      def success? = code.between?(200, 299)
      def drain = body.then { true }
    end

    # A reply whose body is read from the network when it is asked for.
    class StreamedResponse < Response
      LARGEST_BODY = 1 << 30

      def initialize(url, transfer, bodiless: false)
        super(url, transfer.code, transfer.reason)
        @transfer = transfer
        @headers = transfer.headers.group_by { |name, _| name.downcase }
        @bodiless = bodiless || [204, 304].include?(code)
      end

      def [](name) = @headers[name.to_s.downcase]&.map(&:last)&.join(', ')
      def each_header = block_given? ? @headers.each_key { |name| yield name, self[name] } : enum_for(__method__)
      def inspect = "#<Puppet::HTTP::Response #{code} #{reason}>"

      def body
        return @body if @read

        whole = String.new
        read_body do |piece|
          raise HTTPError, "the reply is larger than #{LARGEST_BODY} bytes" if (whole << piece).bytesize > LARGEST_BODY
        end
        @body = (whole unless @bodiless)
      end

      def read_body(&)
        raise ArgumentError, 'A block is required' unless block_given?
        raise IOError, 'the body has been read already; give the request a block to read it in pieces' if @read

        @read = true
        url.to_s.include?('/pdb/query/') ? each_piece_of_rows(&) : @transfer.each_piece(&)
      end

      private

      # The compile must learn if the store has withheld a secret from them. The mark may lie across two pieces.
      def each_piece_of_rows
        tail = ''
        @transfer.each_piece do |piece|
          text = tail + piece.b
          Bunraku::Native.note_query_answer(text)
          tail = text[-[text.size, 64].min..]
          yield piece
        end
      end
    end

    # A reply of Net::HTTP's.
    class ResponseNetHTTP < Response
      def initialize(url, nethttp)
        super(url, nethttp.code.to_i, nethttp.message)
        @nethttp = nethttp
      end

      def body = @nethttp.body
      def read_body(&) = @nethttp.read_body(&)
      def [](name) = @nethttp[name]
      def each_header(&) = @nethttp.each_header(&)
    end
  end
end
