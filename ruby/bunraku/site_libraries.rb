# frozen_string_literal: true

module Bunraku
  # The libraries and gems that a site has installed beside Puppet. src/environment/site_ruby.h finds them.
  module SiteLibraries
    InstalledGem = Struct.new(:name, :directory, :specification, :obstacle)

    # What Puppet's directories may supply below `puppet`: the rest there is Puppet's own.
    ADDITIONS = %r{\A(?:puppet_x/|puppet/reports/(?!(?:http|log|store|puppetdb)\.rb\z))}

    # RubyGems lists installed gems through this method.
    module Filtering
      def gemspec_stubs_in(*) = super.select { |stub| SiteLibraries.usable?(stub.loaded_from) }
    end

    # A processor in Puppet's own directory would reach Puppet's code by a relative path.
    module RelativeRequiring
      private

      def require_relative(path)
        from = caller_locations(1, 1).first
        require SiteLibraries.feature_at(File.expand_path(path, File.dirname(from.absolute_path || from.path)))
      end
    end

    class << self
      def directories = found[0]
      def homes = found[1]
      def gems = @gems ||= found[2].map { |fields| InstalledGem.new(*fields) }

      # Called once RubyGems has loaded.
      def add_gems
        return if homes.empty?

        Gem::Specification.singleton_class.prepend(Filtering)
        Gem.paths = { 'GEM_HOME' => Gem.dir, 'GEM_PATH' => (Gem.path | homes).join(':') }
      end

      def usable?(specification)
        return true unless homes.include?(File.dirname(specification, 2))

        gems.any? { |gem| gem.specification == specification && !gem.obstacle }
      end

      # A file whose path begins as Puppet's do, or nil.
      def find_addition(file)
        return if file.split('/').include?('..')

        libraries = gems.reject(&:obstacle).reverse.map { |gem| "#{gem.directory}/lib" }
        libraries = directories + libraries if ADDITIONS.match?(file)
        libraries.map { |library| "#{library}/#{file}" }.find { |path| File.file?(path) }
      end

      def require_processor(path)
        Object.include(RelativeRequiring)
        require path
      end

      def feature_at(path)
        library = directories.find { |directory| path.start_with?("#{directory}/") }
        feature = library && path.delete_prefix("#{library}/")
        Libraries::OURS.match?(feature) ? feature : path
      end

      # Raises a LoadError that names the gem, if `error` is for want of one that is installed but cannot load.
      def explain(error)
        gem = gems.select(&:obstacle).find { |candidate| wanted?(candidate, error) } or return
        raise LoadError, "#{error.message.lines.first.chomp} (the gem #{File.basename(gem.directory)} in " \
                         "#{File.dirname(gem.directory, 2)} #{gem.obstacle}; #{advice_for(gem)})"
      end

      private

      def advice_for(gem)
        own = Native.own_runtime_path('bin/gem')
        return "install it with `#{own} install #{gem.name}`" if own

        "install it for the system's Ruby #{RUBY_VERSION}, with `gem install #{gem.name}` or its package"
      end

      def found = @found ||= Native.site_ruby

      def wanted?(gem, error)
        return gem.name == error.name if error.respond_to?(:requirement)

        error.path && %w[.rb .so .jar].any? { |ending| File.file?("#{gem.directory}/lib/#{error.path}#{ending}") }
      end
    end
  end
end
