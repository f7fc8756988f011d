# frozen_string_literal: true

module Puppet
  class Resource
    Catalog = Bunraku::Agent::Catalog
  end
end
