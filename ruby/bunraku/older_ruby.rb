# frozen_string_literal: true

# What Ruby 3.2 removed, and modules written for Puppet 7 still use: that ran on Ruby 2.7 to 3.1.
module Kernel
  def =~(_other) = nil
  def tainted? = false
  def untrusted? = false

  %i[taint untaint trust untrust].each { |name| define_method(name) { self } }
end

%i[Fixnum Bignum].each { |name| Object.const_set(name, Integer) }
