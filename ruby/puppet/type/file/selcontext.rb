# frozen_string_literal: true

require_relative '../../util/selinux'

module Puppet
  # One part of the SELinux context of a resource's `path`, as a parent for properties. The resource has `stat`.
  class SELFileContext < Property
    include Util::SELinux

    def retrieve = @resource.stat ? parse_selinux_context(name, get_selinux_current_context(@resource[:path])) : :absent
    def insync?(current) = !selinux_support? || !selinux_label_support?(@resource[:path]) || super
    def sync = set_selinux_context(@resource[:path], should, name)

    def retrieve_default_context(part)
      return if @resource.class.validattr?(:selinux_ignore_defaults) && @resource[:selinux_ignore_defaults] == :true

      parse_selinux_context(part, get_selinux_default_context(@resource[:path]))
    end
  end
end
