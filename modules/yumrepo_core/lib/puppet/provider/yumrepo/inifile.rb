# frozen_string_literal: true

require_relative '../../../puppet_x/bunraku/repo_file'

# Nothing is prefetched: packages and `file` resources write the same files during a run, and a write from an earlier
# reading would undo theirs.
Puppet::Type.type(:yumrepo).provide(:inifile) do
  desc 'Edits /etc/yum.conf, /etc/dnf/dnf.conf and the `.repo` files of each `reposdir`.'

  class << self
    def read(path)
      PuppetX::Bunraku::RepoFile.read(path)
    end

    def main_files
      ['/etc/yum.conf', '/etc/dnf/dnf.conf'].select { |path| File.file?(path) }
    end

    # The values of `reposdir` that exist.
    def directories
      given = main_files.filter_map { |path| read(path).settings('main')['reposdir'] }.first
      named = given ? given.scan(/[^\s,]+/) : ['/etc/yum.repos.d', '/etc/yum/repos.d']
      named.map { |path| File.absolute_path(path) }.select { |path| File.directory?(path) }
    end

    # Each file once, though /etc/yum.conf is often a link to dnf's.
    def files
      paths = directories.flat_map { |top| Dir.glob('*.repo', base: top).sort.map { |name| File.join(top, name) } }
      paths = (main_files + paths).select { |path| File.file?(path) }.uniq { |path| File.realpath(path) }
      paths.map { |path| read(path) }
    end

    def instances
      (files.flat_map(&:sections).uniq - ['main']).map { |name| new(name: name, ensure: :present) }
    end
  end

  (resource_type.validproperties - [:ensure]).each do |property|
    define_method(property) { settings.fetch(key_of(property), :absent) }
    define_method(:"#{property}=") do |value|
      raise Puppet::Error, "both #{holders[0].path} and #{holders[1].path} define '#{name}'" if holders.size > 1

      changes[key_of(property)] = value
    end
  end

  # With a `target`, a repository that is elsewhere has yet to be created there.
  def exists?
    @holders = @settings = nil
    return holders.any? unless targeted?

    here, elsewhere = holders.partition { |file| at_target?(file) }
    here.any? && (elsewhere.empty? || resource[:ensure] == :absent)
  end

  # The new file is written before the old, so a stopped move loses nothing and the next run completes it.
  def create
    here, elsewhere = holders.partition { |file| at_target?(file) }
    moved = elsewhere.map { |file| file.remove(name) }.first
    home = here.first || self.class.read(target_path).tap { |file| file.add(name, moved) }
    resource.properties.each { |property| changes[key_of(property.name)] = property.should if property.name != :ensure }
    write_changes(home, elsewhere.reduce(0o644) { |mode, file| mode & File.stat(file.path).mode })
    elsewhere.each { |file| save(file) }
  end

  def destroy
    holders.select { |file| !targeted? || at_target?(file) }.each do |file|
      file.remove(name)
      save(file)
    end
  end

  def flush
    write_changes(holders.fetch(0)) unless changes.empty?
  ensure
    @holders = @settings = @changes = nil
  end

  private

  def key_of(property)
    property == :descr ? 'name' : property.to_s
  end

  def changes
    @changes ||= {}
  end

  # The files that have this repository.
  def holders
    @holders ||= self.class.files.select { |file| file.section?(name) }
  end

  def settings
    @settings ||= holders.first&.settings(name) || {}
  end

  def targeted?
    resource && resource[:target] != :absent
  end

  def at_target?(file)
    File.identical?(file.path, target_path)
  end

  def target_path
    directories = self.class.directories
    return self.class.main_files.first || '/etc/yum.conf' if directories.empty?

    given = targeted? ? "#{resource[:target].delete_suffix('.repo')}.repo" : "#{name}.repo"
    directories.include?(File.dirname(given)) ? given : File.join(directories.last, File.basename(given))
  end

  def write_changes(file, mode = 0o644)
    changes.each { |key, value| file.set(name, key, value == :absent ? nil : value) }
    changes.clear
    save(file, mode)
  end

  # `mode` is for a new file. An old one keeps its own, which may be guarding a password.
  def save(file, mode = 0o644)
    return File.unlink(file.path) if file.sections.empty? && file.path.end_with?('.repo')

    Puppet::Util.replace_file(File.realdirpath(file.path), mode) { |output| output.binmode.write(file.bytes) }
  end
end
