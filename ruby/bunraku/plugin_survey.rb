# frozen_string_literal: true

module Bunraku
  # For `doctor`: runs modules' files, and reads them for what would fail only when it is called.
  module PluginSurvey
    REQUIRE = %r{\A\s*require[\s(]+['"]([\w./-]+)['"]}
    CONSTANT = /(?<![\w:])(?:::)?((?:Puppet|Facter|Hiera)(?:::[A-Z]\w*)+)/
    # Code that names these runs only on Windows, or under JRuby.
    OTHER_SYSTEMS = /windows|win32|\Ajava\z|Puppet::Server/i

    class << self
      def run_file(path)
        require path
        nil
      end

      # Each with `message`, `file` and `line`. `theirs` are the library directories of the installed Puppet and of
      # its gems: a name that they lack too is no difference.
      def gaps(files, theirs)
        known = {}
        required = Libraries.required_from_modules.select { |file| file.start_with?(*Modules.lib_dirs) }
        (files | required).flat_map do |file|
          names_in(file).filter_map do |name, line|
            message = known.fetch(name) { known[name] = gap(name, theirs) }
            { 'message' => message, 'file' => file, 'line' => line } if message
          end
        end
      end

      private

      # The libraries and the constants that a file names, each with its first line.
      def names_in(file)
        ruby_in(file).each_line.with_index(1).with_object({}) do |(line, number), names|
          code = line.sub(/(?:\A|\s)#(?!\{).*/, '')
          (code.scan(REQUIRE) + code.scan(CONSTANT)).each { |(name)| names[name] ||= number }
        end
      end

      # A template's text is left out, but for its line ends.
      def ruby_in(file)
        text = File.read(file, encoding: 'UTF-8').scrub
        return text unless file.end_with?('.erb')

        text.gsub(/(?:\A|%>).*?(?:<%(?!%)[-=]?|\z)/m) { |prose| " #{prose.delete("^\n")}" }
      end

      def gap(name, theirs)
        return if OTHER_SYSTEMS.match?(name)

        name.include?('::') ? constant_gap(name, theirs) : library_gap(name, theirs)
      end

      def library_gap(name, theirs)
        require name if puppet_has?(theirs, name)
        nil
      rescue ScriptError, StandardError => e
        "the library #{name} does not load: #{e.message}"
      end

      def constant_gap(name, theirs)
        Object.const_get(name)
        nil
      rescue NameError, LoadError
        words = Puppet::Util::ConstantInflector.constant2file(name)
        "#{name} is not provided" if puppet_has?(theirs, words) || puppet_has?(theirs, words.delete('_'))
      end

      def puppet_has?(theirs, feature) = theirs.any? { |lib| File.file?("#{lib}/#{feature.delete_suffix('.rb')}.rb") }
    end
  end
end
