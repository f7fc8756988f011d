#include "deploy/puppetfile.h"

#include <algorithm>

#include "deploy/git_url.h"
#include "deploy/puppetfile_calls.h"
#include "deploy/release.h"
#include "environment/lock_file.h"
#include "support/files.h"
#include "support/path_map.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku {
namespace {

using CallArgument = PuppetfileCall::Argument;
using ModuleSource = DeclaredModule::Source;

constexpr std::string_view kEveryModuleOptions = "type version install_path exclude_spec local";
constexpr std::string_view kGitModuleOptions = "git source ref tag commit branch default_branch";
constexpr std::string_view kForeignModuleOptions = "svn rev revision path github_tarball tarball";

bool among_words(std::string_view words, std::string_view word) { return contains(split(words, " "), word); }

const std::string& string_argument(const CallArgument& argument, std::string_view what) {
  if (argument.type != CallArgument::Type::String || argument.text.empty() || contains(argument.text, {"\0", 1})) {
    throw Error("puppetfile-value", "{} must be a string that is not empty", what).at(argument.location);
  }
  return argument.text;
}

/// `path` from `root` if it is inside, otherwise absolute.
std::string directory_from_root(const std::string& path, const std::string& root) {
  const std::string whole = moved_path(absolute_path(path, root));
  return whole == root ? "." : std::string(without_prefix(whole, join_path(root, "")));
}

/// Reads and validates one `mod`.
class ModuleReader {
 public:
  ModuleReader(const PuppetfileCall& call, const std::string& root, const std::string& moduledir)
      : call_(call), root_(root), module_{.directory = moduledir, .location = call.location} {}

  DeclaredModule read() {
    read_name();
    module_.source = read_source();
    for (const CallArgument& argument : call_.arguments) {
      if (!argument.key.empty()) check_option(argument);
    }
    if (const CallArgument* path = option("install_path")) read_install_path(*path);
    if (const CallArgument* exclude = option("exclude_spec")) module_.exclude_spec = exclude->text != "false";
    if (module_.source == ModuleSource::Forge) {
      read_version();
    } else if (call_.arguments.size() > 1 && call_.arguments[1].key.empty()) {
      throw Error("puppetfile-value", "only a Forge module takes a version here").at(call_.arguments[1].location);
    }
    if (module_.source == ModuleSource::Git) read_repository();
    return std::move(module_);
  }

 private:
  /// The last one counts, as in any Ruby hash. One that is nil is not there.
  const CallArgument* option(std::string_view key) const {
    const auto found = std::find_if(call_.arguments.rbegin(), call_.arguments.rend(),
                                    [&](const CallArgument& argument) { return argument.key == key; });
    return found == call_.arguments.rend() || found->type == CallArgument::Type::Nil ? nullptr : &*found;
  }

  void read_name() {
    if (call_.arguments.empty() || !call_.arguments[0].key.empty()) {
      throw Error("puppetfile-name", "'mod' needs the module's name first");
    }
    const std::string& given = string_argument(call_.arguments[0], "a module's name");
    module_.title = replace_all(given, "/", "-");
    if (!is_forge_name(module_.title) && !std::ranges::all_of(given, is_word)) {
      throw Error("puppetfile-name", "'{}' cannot be a module's name: write 'name' or 'author/name'", given);
    }
    module_.name = short_module_name(module_.title);
  }

  ModuleSource read_source() const {
    const CallArgument* type = option("type");
    if (type != nullptr && !among_words("forge git local", type->text)) {
      throw Error("puppetfile-unsupported", "modules of type '{}' are not supported: use forge, git or local",
                  type->text)
          .at(type->location);
    }
    const CallArgument* local = option("local");
    if (option("git") != nullptr || (type != nullptr && type->text == "git")) return ModuleSource::Git;
    const bool is_local = (local != nullptr && local->text != "false") || (type != nullptr && type->text == "local");
    return is_local ? ModuleSource::Local : ModuleSource::Forge;
  }

  void check_option(const CallArgument& argument) const {
    const std::string& key = argument.key;
    const bool for_git = among_words(kGitModuleOptions, key);
    if (among_words(kEveryModuleOptions, key) || key == "source") return;
    if (for_git && (module_.source != ModuleSource::Forge || argument.type == CallArgument::Type::Nil)) return;
    if (for_git) {
      throw Error("puppetfile-option", "module '{}' has the option '{}' but no 'git'", module_.name, key)
          .at(argument.location);
    }
    if (among_words(kForeignModuleOptions, key)) {
      throw Error("puppetfile-unsupported", "the option '{}' is not supported: use the Forge, git or a local module",
                  key)
          .at(argument.location);
    }
    std::vector<std::string> known;
    for (const std::string_view words : {kEveryModuleOptions, kGitModuleOptions}) {
      for (const std::string_view word : split(words, " ")) known.emplace_back(word);
    }
    throw Error("puppetfile-option", "module '{}' has the unknown option '{}'", module_.name, key)
        .at(argument.location)
        .suggest(key, known);
  }

  void read_install_path(const CallArgument& path) {
    const bool here = path.type == CallArgument::Type::String && path.text.empty();
    module_.directory = directory_from_root(here ? "." : string_argument(path, "install_path"), root_);
    module_.placed = true;
    if (module_.directory.starts_with('/')) {
      throw Error("puppetfile-outside", "install_path '{}' is outside the Puppetfile's directory", path.text)
          .at(path.location);
    }
  }

  void read_version() {
    if (!is_forge_name(module_.title)) {
      throw Error("puppetfile-name",
                  "a Forge module is named 'author/{}'; any other needs git: or local:", module_.name);
    }
    std::vector<std::string> parts;
    for (size_t i = 1; i < call_.arguments.size(); ++i) {
      const CallArgument& argument = call_.arguments[i];
      if ((!argument.key.empty() && argument.key != "version") || argument.type == CallArgument::Type::Nil) continue;
      const bool latest = argument.type == CallArgument::Type::Symbol && argument.text == "latest";
      parts.push_back(latest ? argument.text : string_argument(argument, "a version other than :latest"));
    }
    module_.version = join(parts, " ");
    if (module_.version != "latest" && !VersionRange::parse(module_.version)) {
      throw Error("puppetfile-version", "'{}' is not a version, a range of versions or :latest", module_.version);
    }
  }

  void read_repository() {
    const CallArgument* url = option("git") != nullptr ? option("git") : option("source");
    if (url == nullptr) throw Error("puppetfile-option", "module '{}' needs a 'source'", module_.name);
    module_.url = checked_for_git(*url);
    if (const CallArgument* fallback = option("default_branch")) module_.default_branch = checked_for_git(*fallback);
    // As in r10k, the last of these wins.
    for (const CallArgument& argument : call_.arguments) {
      if (!among_words("ref tag commit branch version", argument.key) || argument.type == CallArgument::Type::Nil) {
        continue;
      }
      module_.control_branch = argument.type == CallArgument::Type::Symbol && argument.text == "control_branch";
      module_.ref_option = argument.key == "version" ? "ref" : argument.key;
      module_.ref = module_.control_branch ? "" : checked_for_git(argument);
    }
  }

  static const std::string& checked_for_git(const CallArgument& argument) {
    if (!is_git_word(string_argument(argument, fmt::format("'{}'", argument.key)))) {
      throw Error("puppetfile-value", "'{}' may not start with '-' or hold control characters", argument.key)
          .at(argument.location);
    }
    return argument.text;
  }

  const PuppetfileCall& call_;
  const std::string& root_;
  DeclaredModule module_;
};

const std::string& only_argument(const PuppetfileCall& call) {
  if (call.arguments.size() != 1 || !call.arguments[0].key.empty()) {
    throw Error("puppetfile-value", "'{}' takes one string", call.name);
  }
  return string_argument(call.arguments[0], fmt::format("the argument of '{}'", call.name));
}

std::vector<PuppetfileCall> puppetfile_calls(const PuppetfileSource& source) {
  std::string text = read_text_file(source.path);
  const Quoting quoting = holds_url_password(text) ? Quoting::Secret : Quoting::Allowed;
  const uint32_t file =
      add_source(source.shown_path.empty() ? source.path : source.shown_path, std::move(text), quoting);
  // Ruby would take such a file for one line, and after a comment for one that asks for no modules.
  if (contains(trim(source_text(file)), "\r") && !contains(source_text(file), "\r\n")) {
    throw Error("puppetfile-line-ends", "the lines of this file end in CR alone; save it with LF or CRLF")
        .at({file, 0});
  }
  auto plain = read_plain_calls(file);
  return plain ? std::move(*plain) : evaluate_calls(file, source.path);
}

}  // namespace

std::string DeclaredModule::path_from(const std::string& root) const {
  return absolute_path(join_path(directory, name), root);
}

Puppetfile read_puppetfile(const PuppetfileSource& source, std::vector<Error>& problems) {
  const std::string root = absolute_path(source.root);
  Puppetfile puppetfile{.moduledir = directory_from_root(source.moduledir, root)};
  std::vector<PuppetfileCall> calls;
  try {
    calls = puppetfile_calls(source);
  } catch (const Error& error) {
    problems.push_back(error);
  }
  StringMap<Location> declared;
  for (const PuppetfileCall& call : calls) {
    try {
      if (call.name == "forge") puppetfile.forge = only_argument(call);
      if (call.name == "moduledir") puppetfile.moduledir = directory_from_root(only_argument(call), root);
      if (call.name != "mod") continue;
      DeclaredModule module = ModuleReader(call, root, puppetfile.moduledir).read();
      if (const auto [earlier, added] = declared.emplace(module.name, call.location); !added) {
        throw Error("puppetfile-duplicate", "module '{}' is declared twice", module.name)
            .note("the first one is here", earlier->second);
      }
      puppetfile.modules.push_back(std::move(module));
    } catch (Error& error) {
      problems.push_back(error.at(call.location));
    }
  }
  return puppetfile;
}

Puppetfile read_puppetfile(const PuppetfileSource& source) {
  std::vector<Error> problems;
  Puppetfile puppetfile = read_puppetfile(source, problems);
  if (!problems.empty()) throw Error(problems.front());
  return puppetfile;
}

}  // namespace bunraku
