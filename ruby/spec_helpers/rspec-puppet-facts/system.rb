# frozen_string_literal: true

module RspecPuppetFacts
  # One release of an operating system that a module supports, on one kind of hardware. The release may be nil, for any.
  System = Struct.new(:name, :release, :hardware) do
    def self.list(supported, hardware_models)
      supported.flat_map do |entry|
        unless entry['operatingsystem']
          RspecPuppetFacts.report_missing(["#{entry} (which has no key 'operatingsystem')"])
          next []
        end

        releases = entry['operatingsystemrelease'] ? Array(entry['operatingsystemrelease']).map(&:to_s) : [nil]
        releases.product(hardware_models).map { |release, hardware| new(entry['operatingsystem'], release, hardware) }
      end
    end

    def to_s = [name, release, ("on #{hardware}" unless hardware == 'x86_64')].compact.join(' ')

    # Whether its label, such as debian-12-x86_64, could begin so. This spares reading its facts.
    def may_start_with?(prefix)
      start = "#{name.downcase}-"
      return start.start_with?(prefix) unless prefix.start_with?(start)

      asked = prefix.delete_prefix(start)[/\A\d+/]
      own = release && !name.match?(/aix|windows/i) && release[/\A\d+/]
      !asked || !own || asked.start_with?(own) || own.start_with?(asked)
    end

    # The facts from that version of Facter, or else from the newest that is of no later release. Nil if there are none.
    def facts(facter_version)
      wanted = FacterDB::Files.numbers(facter_version)
      filter = FacterDB::Filter.new(terms)
      found = passing(FacterDB.external_fact_files, filter, wanted) + from_gem(filter, wanted)
      exact = found.select { |facts| version_of(facts).first(wanted.size) == wanted }
      best = (exact.empty? ? found : exact).reverse.max_by { |facts| version_of(facts) }
      if best && exact.empty? && RspecPuppetFacts.spec_facts_strict?
        raise ArgumentError, "SPEC_FACTS_STRICT is set, and there are no facts of Facter #{facter_version} for #{self}"
      end

      best || own_facts
    end

    private

    # One of bunraku's fact sets, chosen as by `check --os`.
    def own_facts
      found = FacterDB.own_fact_sets.select do |facts|
        next false unless facts.dig('os', 'hardware') == hardware

        Bunraku::Native.describes_release?(facts.slice('os'), name, release || facts.dig('os', 'release', 'major').to_s)
      end
      found.max_by { |facts| FacterDB::Files.numbers(facts.dig('os', 'release', 'full')) }
    end

    def version_of(facts) = FacterDB::Files.numbers(facts['facterversion'])
    def eligible?(version, wanted) = (version.first(2) <=> wanted.first(2)) <= 0
    def plain(text) = text.downcase.delete('^a-z0-9')

    def passing(paths, filter, wanted)
      paths.map { |path| FacterDB::Files.read(path) }
           .select { |facts| filter.match?(facts) && eligible?(version_of(facts), wanted) }
    end

    # The gem's files are facts/RELEASE/SYSTEM-*.facts, so few of its hundreds need be read.
    def from_gem(filter, wanted)
      return [] unless FacterDB.use_defaultdb?

      own = plain(name)
      FacterDB::Files.of_gem('facterdb').each do |version, paths|
        next unless eligible?(version, wanted)

        found = passing(paths.select { |path| plain(File.basename(path)[/\A[^-]*/]) == own }, filter, wanted)
        return found unless found.empty?
      end
      []
    end

    # Some systems have names of their own for a release or for the usual hardware.
    def terms
      usual = { 'os.name' => name, 'os.hardware' => hardware }
      return usual unless release

      usual['os.release.full'] = /\A#{Regexp.escape(release.split.first.to_s)}/
      usual.merge(
        case name
        when /bsd/i then { 'os.hardware' => 'amd64' }
        when /solaris/i then { 'os.hardware' => 'i86pc' }
        when /aix/i then { 'os.hardware' => /\AIBM,/, 'os.release.full' => aix_release }
        when /windows/i
          { 'os.name' => name.downcase, 'os.hardware' => 'x86_64', 'os.release.full' => release.sub(/\Aserver /i, '') }
        when /amazon/i then release == '2' ? { 'os.release.full' => '2' } : {}
        else {}
        end
      )
    end

    def aix_release = /\A#{Regexp.escape(release.sub(/\A(\d+)\.(\d+)\z/) { "#{release.delete('.')}00" })}-/
  end
end
