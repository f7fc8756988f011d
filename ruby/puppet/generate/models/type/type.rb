# frozen_string_literal: true

module Puppet
  module Generate
    module Models
      module Type
        # A suite's support files require this for one example, and would otherwise keep all the others from loading.
        class Type
          def initialize(_type)
            raise Bunraku::Specs::MissingAPI, self.class.name
          end
        end
      end
    end
  end
end
