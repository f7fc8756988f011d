# frozen_string_literal: true

module Puppet
  module Util
    # Acting as another user.
    module SUIDManager
      %i[uid gid euid egid groups].product(['', '=']).map(&:join).each do |accessor|
        define_method(accessor) { |*value| Process.send(accessor, *value) }
        module_function accessor # rubocop:disable Style/AccessModifierDeclarations
      end

      def self.root? = Process.uid.zero?

      module_function

      # Runs the block with other effective ids. Only root can; for anyone else it just runs the block.
      def asuser(user = nil, group = nil)
        return yield unless SUIDManager.root? && (user || group)

        before = [Process.euid, Process.egid, Process.groups]
        begin
          change_privileges(user, group)
          yield
        ensure
          Process.euid, Process.egid = before
          Process.groups = before.last if Process.euid.zero?
        end
      end

      # Without a group, the user's own is taken.
      def change_privileges(user = nil, group = nil, permanently = false)
        return unless user || group

        change_group(group || Etc.getpwuid(convert_xid(:uid, user)).gid, permanently)
        change_user(user, permanently) if user
      end

      def change_group(group, permanently = false)
        id = convert_xid(:gid, group)
        return if id == Process.egid && (!permanently || id == Process.gid)

        permanently ? Process::GID.change_privilege(id) : Process.egid = id
      end

      def change_user(user, permanently = false)
        id = convert_xid(:uid, user)
        return if id == Process.euid && (!permanently || id == Process.uid)

        Process.euid = 0 if SUIDManager.root?
        initgroups(id)
        permanently ? Process::UID.change_privilege(id) : Process.euid = id
      end

      def initgroups(uid) = Etc.getpwuid(uid).then { |account| Process.initgroups(account.name, account.gid) }

      def convert_xid(kind, id)
        return id if id.is_a?(Integer)

        Util.send(kind, id) or raise Error, "there is no #{kind == :uid ? 'user' : 'group'} '#{id}'"
      end
    end
  end
end
