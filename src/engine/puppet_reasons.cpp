// Why Puppet's core types reject a value. tests/data/rspec/wording has each reason as Puppet 8.10 gave it.

#include "engine/puppet_reasons.h"

#include "catalog/parameter_values.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/type.h"

namespace bunraku::engine {
namespace {

/// The first row that fits counts.
struct PuppetReason {
  std::string_view type;
  std::string_view attribute;
  /// {0} is the element at fault, {1} that element as Ruby inspects it, and {2} the name of its class.
  std::string_view reason;
  /// A pattern that finds the element at fault.
  std::string_view faulty = "";
  /// What our own reason must contain.
  std::string_view ours = "";
};

constexpr PuppetReason kPuppetReasons[] = {
    {"Exec", "command", "Command must be a String or Array<String>, got value of class {2}", "", "expected"},
    {"Exec", "cwd", "cwd must be a fully qualified path"},
    {"Exec", "creates", "creates must be a fully qualified path"},
    {"Exec", "environment", "Invalid environment setting '{0}'", R"(\A(?!.*\w=))"},
    {"Exec", "timeout", "Munging failed for value {1} in class timeout: The timeout must be a number."},
    {"Exec", "tries", "Munging failed for value {1} in class tries: Tries must be an integer >= 1", R"(\A-?\d+\z)"},
    {"Exec", "umask", "The umask specification is invalid: {1}"},
    {"File", "backup", "Invalid backup type {1}", "", "expected false"},
    {"File", "group", "Invalid group name '{1}'"},
    {"File", "mode", "The file mode specification must be a string, not '{2}'", "", "must be a string"},
    {"File", "mode", "The file mode specification is invalid: {1}"},
    {"File", "recurse", "Invalid recurse value {1}"},
    {"File", "recurselimit", "Invalid value {1}. Valid values match /^[0-9]+$/."},
    {"File", "source", "Cannot use URLs of type '{0}' as source for fileserving",
     R"(\A(?!(?:file|puppet|https?):)\w+(?=:/))"},
    {"File", "source", "Cannot use relative URLs '{0}'", R"(\A(?!/|\w+:).*)"},
    {"Group", "gid", "Invalid GID {0}"},
    {"Package", "ensure",
     "Invalid value {1}. Valid values are present, absent, purged, disabled, latest. Valid values match /./.",
     R"(\A\z)"},
    {"Package", "name", "Name must be a String not {2}", R"(\A(?!-))", "expected a string"},
    {"Service", "enable", "Invalid value {1}. Valid values are true, false, manual, mask, delayed.", "", "expected"},
    {"Service", "ensure", "Invalid value {1}. Valid values are stopped, running."},
    {"Service", "hasrestart", "Invalid value {1}. Valid values are true, false."},
    {"Service", "hasstatus", "Invalid value {1}. Valid values are true, false."},
    {"Tidy", "age", "Invalid tidy age {0}"},
    {"User", "groups", "Group names must be provided, not GID numbers.", R"(\A\d+\z)"},
    {"User", "groups", "Group names must be provided as an array, not a comma-separated list.", ","},
    {"User", "groups", R"(Group names must not be empty. If you want to specify "no groups" pass an empty array)",
     R"(\A\z)"},
    {"User", "managehome", "Munging failed for value {1} in class managehome: expected a boolean value"},
    {"User", "password", "Passwords cannot include ':'", ":"},
    {"User", "purge_ssh_keys", "Paths to keyfiles must be absolute, not {0}", R"(\A(?!/|~/|%h/).*)"},
};

std::optional<std::string> listed_reason(const PuppetReason& row, const Value& value) {
  for (const Value& item : items_of(value)) {
    const std::string text = utf8::scrub(ruby_to_s(item));
    const auto match = Regex::get(row.faulty).search(text);
    if (!match) continue;
    // A pattern that takes up text says which part to show.
    const std::string_view shown = match->text().empty() ? std::string_view(text) : match->text();
    return fmt::format(fmt::runtime(row.reason), shown, ruby_inspect(item), type_name_of(item));
  }
  return std::nullopt;
}

std::string valid_words(const Attribute& row) {
  if (row.values == Attribute::Values::Boolean) return "true, false, yes, no";
  std::vector<std::string> words;
  const std::string all = fmt::format("{} {}", row.words, row.foreign_words);
  for (const std::string_view word : split(all, " ")) {
    if (!word.empty() && !contains(word, '=')) words.emplace_back(word);
  }
  return join(words, ", ");
}

std::string reason_in_puppet(const CatalogResource& resource, std::string_view attribute, const Attribute* row,
                             std::string_view ours) {
  const Value value = unwrapped_parameter(resource, attribute);
  for (const PuppetReason& listed : kPuppetReasons) {
    if (resource.type != listed.type || attribute != listed.attribute || !contains(ours, listed.ours)) continue;
    if (auto reason = listed_reason(listed, value)) return std::move(*reason);
  }
  if (row != nullptr && !row->words.empty() && row->expected_instead_of(value)) {
    const Array items = items_of(value);
    return fmt::format("Invalid value {}. Valid values are {}.", ruby_inspect(items.empty() ? value : items.front()),
                       valid_words(*row));
  }
  return replace_all(ours, "Give its full path, or set 'path'", "Please qualify the command or specify a path.");
}

}  // namespace

PuppetException rejected_in_puppet(const CatalogResource& resource, std::string_view attribute, const Attribute* row,
                                   std::string_view our_reason) {
  const std::string reason = reason_in_puppet(resource, attribute, row, our_reason);
  // Puppet finds an exec's command once all its attributes are set.
  const bool of_whole = attribute == "command" && contains(reason, "is not qualified");
  return {"Puppet::ResourceError",
          of_whole ? fmt::format("Validation of {} failed: {}", resource.reference(), reason)
                   : fmt::format("Parameter {} failed on {}: {}", attribute, resource.reference(), reason)};
}

}  // namespace bunraku::engine
