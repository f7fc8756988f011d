# frozen_string_literal: true

# Where modules keep their own code.
module PuppetX; end
