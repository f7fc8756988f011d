#include <algorithm>

#include "preview/check/survey.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// The class that a key would be a parameter of.
struct KeyOwner {
  std::string name;
  const Definition* definition = nullptr;
  bool is_broken = false;               ///< Its file does not parse, so nothing is known of its parameters.
  std::vector<std::string> parameters;  ///< As keys.
};

KeyOwner owner_of(Loader& loader, const std::string& key) {
  const size_t separator = key.rfind("::");
  if (separator == std::string::npos || separator == 0) return {};
  KeyOwner owner{.name = key.substr(0, separator)};
  if (!succeeds([&] { owner.definition = loader.find_class(owner.name); })) owner.is_broken = true;
  for (const ast::Parameter& parameter : owner.definition != nullptr ? owner.definition->parameters : ast::Parameters())
    owner.parameters.push_back(fmt::format("{}::{}", owner.definition->name, parameter.name));
  return owner;
}

class UnreadKeys {
 public:
  UnreadKeys(Loader& loader, const Survey& survey, const Usage& usage)
      : loader_(loader), survey_(survey), usage_(usage), real_keys_(survey.parameters) {
    real_keys_.insert(real_keys_.end(), usage.keys.begin(), usage.keys.end());
    real_keys_.insert(real_keys_.end(), survey.named_keys.begin(), survey.named_keys.end());
  }

  /// Why nothing reads the key; empty if something does, or may. The same key is in many files.
  const std::string& reason(const Survey::Name& key) {
    const auto [entry, is_new] = reasons_[key.is_module_default ? 1 : 0].try_emplace(key.name);
    if (is_new && !is_read(key.name)) entry->second = explain(key);
    return entry->second;
  }

 private:
  bool is_read(const std::string& key) const {
    if (usage_.keys.contains(key) || survey_.named_keys.contains(key)) return true;
    const auto covers = [&](const std::string& glob) { return glob_matches(glob, ascii_lower(key)); };
    return !usage_.is_whole() && (survey_.is_mentioned(key) || std::ranges::any_of(survey_.key_globs, covers));
  }

  std::string explain(const Survey::Name& key) const {
    const KeyOwner owner = owner_of(loader_, key.name);
    if (owner.is_broken) return "";
    const std::string unread = fmt::format("nothing reads the key '{}'", key.name);
    if (contains(owner.parameters, key.name)) {
      if (!usage_.is_whole() || key.is_module_default) return "";
      return unread + (usage_.classes.contains(owner.name) ? ": every declaration of its class sets that parameter"
                                                           : ": no node has its class");
    }
    std::optional<std::string> nearest = nearest_parameter(key.name, owner);
    if (!nearest) nearest = nearest_name(key.name, real_keys_);
    if (nearest) return fmt::format("{}; did you mean '{}'?", unread, *nearest);
    return owner.definition != nullptr ? fmt::format("{}: the class {} has no such parameter", unread, owner.name)
                                       : unread;
  }

  /// Within one class, a name that only adds or drops a word is near enough: `server` and `server_list`.
  static std::optional<std::string> nearest_parameter(const std::string& key, const KeyOwner& owner) {
    if (auto nearest = nearest_name(key, owner.parameters)) return nearest;
    constexpr size_t kShortestWord = 4;
    for (const std::string& parameter : owner.parameters) {
      const std::string_view given = std::string_view(key).substr(owner.name.size() + 2);
      const std::string_view real = std::string_view(parameter).substr(parameter.rfind("::") + 2);
      if (std::min(given.size(), real.size()) >= kShortestWord && (contains(given, real) || contains(real, given)))
        return parameter;
    }
    return std::nullopt;
  }

  Loader& loader_;
  const Survey& survey_;
  const Usage& usage_;
  std::vector<std::string> real_keys_;
  StringMap<std::string> reasons_[2];
};

bool may_be_included(std::string_view name, const Survey& survey) {
  const size_t separator = name.find("::");
  return survey.is_mentioned(name) ||
         (separator != std::string_view::npos && survey.main_arguments.contains(name.substr(separator + 2)));
}

}  // namespace

void report_unread_keys(Loader& loader, const Survey& survey, const Usage& usage, Findings& findings) {
  UnreadKeys unread_keys(loader, survey, usage);
  for (const Survey::Name& key : survey.keys) {
    if (const std::string& reason = unread_keys.reason(key); !reason.empty())
      findings.add(Severity::Warning, Error("unread-key", "{}", reason).at(key.location), key.name);
  }
}

/// A file that is misnamed, such as `common.yml`, is passed over in silence by every lookup.
void report_unread_files(const CodeTree& tree, const Survey& survey, const Usage& usage, Findings& findings) {
  for (const std::string& path : survey.unlisted_files) {
    // A function such as `loadyaml` may read it.
    if (usage.backend_files.contains(tree.relative(path)) || survey.mentions.contains(ascii_lower(base_name(path))))
      continue;
    findings.add(Severity::Warning,
                 Error("unread-file", "nothing reads this file: no level of the hierarchy has its path")
                     .at(location_at_line(path, 1)));
  }
}

void report_unused_classes(const Survey& survey, const Usage& usage, Findings& findings) {
  if (!usage.covers_fleet) return;
  for (const Survey::Name& defined : survey.classes) {
    if (usage.classes.contains(defined.name) || (!usage.is_whole() && may_be_included(defined.name, survey))) continue;
    findings.add(Severity::Warning,
                 Error("unused-class", "no node uses the class {}", defined.name)
                     .at(location_at_line(defined.location.path(), defined.location.line())),
                 defined.name);
  }
}

}  // namespace bunraku::preview
