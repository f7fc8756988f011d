# frozen_string_literal: true

require_relative '../confine'

Puppet::Provider::Confine = Puppet::Confine
