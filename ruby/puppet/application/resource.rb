# frozen_string_literal: true

# Modules require this for Puppet::Resource.indirection.
require_relative '../application'
require_relative '../resource'
