# frozen_string_literal: true

module Puppet
  module Util
    # Users and groups by name or number. Each lookup gives nil for an account that does not exist.
    module POSIX
      LOCALE_ENV_VARS = %w[LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME].freeze
      USER_ENV_VARS = %w[HOME LOGNAME USER].freeze

      def self.groups_of(user)
        names = []
        Etc.group { |group| names << group.name if group.mem.include?(user) }
        names.uniq
      end

      module_function

      def uid(user) = get_posix_field(:passwd, :uid, Integer(user, exception: false) || user)
      def gid(group) = get_posix_field(:group, :gid, Integer(group, exception: false) || group)

      def idfield(database) = %i[gr group].include?(database.to_sym) ? :gid : :uid
      def search_posix_field(...) = get_posix_field(...)

      def get_posix_field(database, field, key)
        by_number, by_name = %i[gr group].include?(database.to_sym) ? %i[getgrgid getgrnam] : %i[getpwuid getpwnam]
        (key.is_a?(Integer) ? Etc.send(by_number, key) : Etc.send(by_name, key.to_s))[field]
      rescue ArgumentError, RangeError
        nil
      end
    end
  end
end
