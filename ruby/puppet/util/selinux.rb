# frozen_string_literal: true

module Puppet
  module Util
    # SELinux labels, read and set as the file type does. Where there are none, each method gives nil.
    module SELinux
      COMPONENTS = %i[seluser selrole seltype selrange].freeze
      S_IFREG = 0o100000
      S_IFDIR = 0o040000
      S_IFLNK = 0o120000
      KINDS = { present: S_IFREG, file: S_IFREG, directory: S_IFDIR, link: S_IFLNK }.freeze
      TRANSLATIONS = '/etc/selinux/%s/setrans.conf'

      def self.selinux_support? = File.exist?('/sys/fs/selinux/enforce')
      def selinux_support? = SELinux.selinux_support?

      def get_selinux_current_context(path)
        Bunraku::Native.selinux_label(File.expand_path(path)) if selinux_support?
      end

      def get_selinux_default_context(path, resource_ensure = nil)
        return unless selinux_label_support?(path)

        kind = File.symlink?(path) || File.exist?(path) ? File.lstat(path).mode : KINDS.fetch(resource_ensure, 0)
        Bunraku::Native.selinux_default_label(File.expand_path(path), kind)
      end

      def get_selinux_default_context_with_handle(path, _handle, *kind) = get_selinux_default_context(path, *kind)

      def parse_selinux_context(component, context)
        return if context.nil? || context == 'unlabeled'

        parts = context.split(':', 4)
        raise Puppet::Error, "'#{context}' is no SELinux context" if parts.size < 3

        parts[position_of(component)]
      end

      def set_selinux_context(path, value, component = false)
        current = get_selinux_current_context(path) or return
        parts = (component ? current : value).split(':', 4)
        parts[position_of(component)] = value if component
        Bunraku::Native.set_selinux_label(File.expand_path(path), parts)
        true
      rescue Puppet::Error => e
        Puppet.warning(e.message)
        false
      end

      def set_selinux_default_context(path, resource_ensure = nil)
        wanted = get_selinux_default_context(path, resource_ensure)
        wanted.tap { set_selinux_context(path, wanted) } if wanted && wanted != get_selinux_current_context(path)
      end

      # The raw form of a level that the policy has a name for.
      def selinux_category_to_label(category)
        policy = File.read('/etc/selinux/config')[/^SELINUXTYPE=(\w+)/, 1]
        lines = File.readlines(format(TRANSLATIONS, policy)).grep_v(/\A\s*#/)
        pairs = lines.map { |line| line.gsub(/\s/, '').split('=', 2) }
        pairs.rassoc(category)&.first || category
      end

      private

      def position_of(part) = COMPONENTS.index(part) || raise(Puppet::Error, "a context has no part #{part.inspect}")

      def selinux_label_support?(path)
        nearest = Pathname(path).expand_path.ascend.find { |ancestor| ancestor.symlink? || ancestor.exist? }
        !get_selinux_current_context(nearest.to_s).nil?
      end
    end
  end
end
