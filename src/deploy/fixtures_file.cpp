#include "deploy/fixtures_file.h"

#include "deploy/git_url.h"
#include "deploy/release.h"
#include "environment/lock_file.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

std::optional<std::string> simple_value(std::string_view code, const std::string& root) {
  if (code == "source_dir" || code == "Dir.pwd") return root;
  for (const char quote : {'\'', '"'}) {
    const std::string start = fmt::format("ENV[{}", quote);
    const std::string end = fmt::format("{}]", quote);
    if (!code.starts_with(start)) continue;
    const std::string name(without_suffix(without_prefix(code, start), end));
    if (code.ends_with(end) && consists_of(name, is_word)) return environment_variable(name).value_or("");
  }
  return std::nullopt;
}

std::optional<std::string> joined_path(std::string_view arguments, const std::string& root) {
  std::vector<std::string> parts;
  for (const std::string& argument : comma_list(arguments)) {
    const bool quoted = argument.size() > 1 && contains("'\"", argument[0]) &&
                        argument.find_first_of("'\"\\#", 1) == argument.size() - 1;
    const auto part = quoted ? argument.substr(1, argument.size() - 2) : simple_value(argument, root);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  return join(parts, "/");
}

/// The value of Ruby between `#{` and `}`, for the forms that need no Ruby.
std::optional<std::string> interpolated_value(std::string_view code, const std::string& root) {
  constexpr std::string_view kJoin = "File.join(";
  if (!code.starts_with(kJoin) || !code.ends_with(')')) return simple_value(code, root);
  return joined_path(without_suffix(without_prefix(code, kJoin), ")"), root);
}

/// Reads one entry of `symlinks`, `repositories` or `forge_modules`.
class FixtureReader {
 public:
  FixtureReader(const std::string& name, ConfigValue entry, ConfigValue defaults, const std::string& root)
      : entry_(std::move(entry)), defaults_(std::move(defaults)), root_(root) {
    if (!entry_.value().is_string() && !entry_.value().is_hash()) throw entry_.must_be("a string or a map");
    if (name.empty() || name.starts_with('.') || contains(name, '/') || !is_git_word(name)) {
      throw entry_.error("a fixture's name must be a plain file name");
    }
    fixture_.module.name = fixture_.module.title = name;
    fixture_.module.location = entry_.location();
  }

  bool applies_to(std::string_view puppet_version) const {
    const ConfigValue wanted = option("puppet_version");
    if (!wanted.truthy()) return true;
    const std::optional<VersionRange> range = VersionRange::parse(wanted.scalar_string());
    if (!range) throw wanted.must_be("a range of versions");
    return range->includes(puppet_version);
  }

  Fixture read(DeclaredModule::Source source) {
    fixture_.module.source = source;
    read_target();
    const ConfigValue given = entry_.value().is_string() ? entry_ : entry_["repo"];
    const std::string origin = interpolated(given);
    if (source == DeclaredModule::Source::Local) fixture_.link = origin;
    if (source == DeclaredModule::Source::Git) read_repository(given, origin);
    if (source == DeclaredModule::Source::Forge) read_release(given, origin);
    return std::move(fixture_);
  }

 private:
  ConfigValue option(std::string_view key) const {
    return entry_.value().is_hash() && entry_[key] ? entry_[key] : defaults_[key];
  }

  ConfigValue ref() const { return option("ref").truthy() ? option("ref") : option("tag"); }

  void refuse(const ConfigValue& value, std::string_view what) {
    fixture_.unsupported =
        Error("fixture-unsupported", "fixture '{}': {}", fixture_.module.name, what)
            .at(value.location())
            .note(fmt::format("change the entry, or put the module in {} yourself", kFixtureModules));
  }

  std::string interpolated(const ConfigValue& value) {
    const std::string text = value.scalar_string();
    std::string result;
    size_t done = 0;
    for (size_t start = 0; (start = text.find("#{", done)) != std::string::npos;) {
      const size_t end = text.find('}', start);
      if (end == std::string::npos) throw value.error("this '#{' has no '}'");
      const auto part = interpolated_value(trim(std::string_view(text).substr(start + 2, end - start - 2)), root_);
      if (!part) refuse(value, "the only Ruby that is supported here is source_dir, ENV['NAME'] and File.join");
      result += text.substr(done, start - done) + part.value_or("");
      done = end + 1;
    }
    return result + text.substr(done);
  }

  void read_target() {
    const ConfigValue target = option("target");
    fixture_.module.directory = absolute_path(target.truthy() ? interpolated(target) : kFixtureModules, root_);
    // A link on the way may lead out too.
    std::string existing = fixture_.module.directory;
    while (target.truthy() && !path_exists(existing)) existing = std::string(parent_path(existing));
    if (!is_within(fixture_.module.directory, root_) ||
        (target.truthy() && !is_within(require_real_path(existing), root_)))
      refuse(target, "its target is outside this directory");
  }

  std::vector<std::string> flags() const { return comma_list(replace_all(option("flags").string_or(), "=", " "), " "); }

  static std::string checked_for_git(const ConfigValue& given, std::string word) {
    if (!is_git_word(word)) throw given.error("this may not be empty, start with '-' or hold control characters");
    return word;
  }

  void read_repository(const ConfigValue& given, const std::string& url) {
    DeclaredModule& module = fixture_.module;
    module.url = fixture_.unsupported ? url : checked_for_git(given, url);
    const ConfigValue chosen = ref().truthy() ? ref() : option("branch");
    module.ref_option = ref().truthy() ? "ref" : "branch";
    // The Rake task looks a ref up in a clone, where the branches are under origin/.
    module.ref = chosen.truthy()
                     ? checked_for_git(chosen, std::string(without_prefix(chosen.scalar_string(), "origin/")))
                     : "HEAD";
    if (const ConfigValue subdir = option("subdir"); subdir.truthy()) {
      const std::string inside = absolute_path(join_path("/top", without_prefix(subdir.scalar_string(), "/")));
      if (!is_within(inside, "/top")) throw subdir.must_be("a directory of the repository");
      fixture_.subdir = without_prefix(without_prefix(inside, "/top"), "/");
    }
    if (option("scm").string_or("git") != "git") refuse(option("scm"), "only git repositories are supported");
    // Other flags change how git clones, and not which files there are.
    if (std::ranges::any_of(flags(), [](const std::string& flag) {
          return flag.starts_with("--recurs") || flag == "-b" || flag == "--branch";
        })) {
      refuse(option("flags"), "flags that choose a branch or fetch submodules are not supported");
    }
  }

  void read_release(const ConfigValue& given, const std::string& title) {
    DeclaredModule& module = fixture_.module;
    if (fixture_.unsupported) return;
    module.title = replace_all(title, "/", "-");
    if (!is_forge_name(module.title)) throw given.must_be("a Forge module's name, such as puppetlabs/stdlib");
    // The module tool names the directory, whatever the entry's key is.
    module.name = short_module_name(module.title);
    if (ref().truthy()) module.version = ref().scalar_string();
    if (!VersionRange::parse(module.version)) throw ref().must_be("a version or a range of versions");
    const std::vector<std::string> words = flags();
    const auto flag = std::ranges::find(words, "--module_repository");
    if (flag != words.end() && flag + 1 != words.end()) fixture_.forge = flag[1];
  }

  ConfigValue entry_;
  ConfigValue defaults_;
  const std::string& root_;
  Fixture fixture_;
};

}  // namespace

std::string find_fixtures_file(const std::string& root) {
  const std::string named = environment_variable("FIXTURES_YML").value_or("");
  if (!named.empty()) return absolute_path(named, root);
  for (const std::string_view name : {".fixtures.yml", ".fixtures.yaml"}) {
    if (path_exists(join_path(root, name))) return join_path(root, name);
  }
  return "";
}

std::vector<Fixture> read_fixtures_file(const std::string& path, const std::string& root,
                                        std::string_view puppet_version) {
  std::string text = read_text_file(path);
  const Quoting quoting = holds_url_password(text) ? Quoting::Secret : Quoting::Allowed;
  const uint32_t file = add_source(path, std::move(text), quoting);
  KeyLocations locations;
  const Value data = parse_yaml_source(file, {.locations = &locations});
  if (!data.truthy()) return {};
  const ConfigValue top(data, "this file", {"fixtures-invalid"}, {file, 0}, std::move(locations));
  if (!top["fixtures"]) throw top["fixtures"].must_be("a map");

  if (!top["fixtures"].truthy()) return {};
  for (const auto& [name, section] : top["fixtures"].entries()) {
    if (name == "symlinks" || name == "repositories" || name == "forge_modules") continue;
    log::warning(fmt::format("ignoring '{}': fixtures are under repositories, forge_modules or symlinks", name),
                 section.location());
  }

  using enum DeclaredModule::Source;
  std::vector<Fixture> fixtures;
  for (const auto& [key, source] : {std::pair{"symlinks", Local}, {"repositories", Git}, {"forge_modules", Forge}}) {
    const ConfigValue section = top["fixtures"][key];
    if (!section.truthy()) continue;
    for (const auto& [name, entry] : section.entries()) {
      if (!entry.truthy()) continue;
      FixtureReader reader(name, entry, top["defaults"][key], root);
      if (reader.applies_to(puppet_version)) fixtures.push_back(reader.read(source));
    }
  }
  return fixtures;
}

}  // namespace bunraku
