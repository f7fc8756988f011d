# frozen_string_literal: true

module Puppet
  module Generate
    module Models
      module Type
        # A suite's support files require this for one example, and would otherwise keep all the others from loading.
        class Type
          def initialize(_type)
            raise NotImplementedError, "#{self.class} is not provided: bunraku generates no types"
          end
        end
      end
    end
  end
end
