# frozen_string_literal: true

module Puppet
  PUPPETVERSION = version
end
