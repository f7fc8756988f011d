#include "preview/check/yaml_scalars.h"

#include <algorithm>
#include <unordered_set>

#include "classify/python_scalars.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/key_locations.h"
#include "value/yaml.h"

namespace bunraku::preview {
namespace {

/// Stands in a document for such a scalar, so that it can be found again with its location.
class LossyMark final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  LossyMark(std::string_view written, Value read) : text(written), value(std::move(read)) {}
  Kind kind() const override { return kKind; }
  std::string to_string() const override { return text; }

  std::string text;
  Value value;
};

bool changes_meaning(std::string_view text, const Value& value) {
  if (value.is_boolean()) return !equals_ignoring_case(text, display(value));
  if (YamlSymbol::from(value) != nullptr) return text.starts_with("::");
  // Nobody writes these by accident: 0x1F, 1_000, 1.5e+3, .inf.
  if (!value.is_number() || text.find_first_not_of("0123456789+-.,:") != std::string_view::npos) return false;
  return display(value) != text && display(value) != "0" + std::string(text);
}

template <const YamlRules& kRules>
Value resolve_and_mark(const YamlScalar& scalar, const YamlOptions& options) {
  const Value value = kRules.resolve(scalar, options);
  return scalar.tag.empty() && changes_meaning(scalar.text, value) ? Value::make<LossyMark>(scalar.text, value) : value;
}

class ScalarSearch {
 public:
  void visit(const Value& value, Location location) {
    check_stack();
    // An alias leads to what has been seen at its anchor.
    if (value.identity() == nullptr || value.is_string() || !seen_.insert(value.identity()).second) return;
    if (value.is_array()) {
      for (size_t i = 0; i < value.as_array().size(); ++i) visit(value.as_array()[i], locations.of_entry(value, i));
    } else if (value.is_hash()) {
      for (size_t i = 0; i < value.as_hash().size(); ++i)
        visit_entry(value.as_hash().entry(i), locations.of_entry(value, i));
    } else if (const auto* mark = value.get_if<LossyMark>()) {
      const std::string kind = mark->value.is_number()    ? "number"
                               : mark->value.is_boolean() ? "Boolean"
                                                          : "Ruby symbol";
      found.push_back({mark->text, fmt::format("the {} {}", kind, display(mark->value)), "a " + kind, keys_, location});
    }
  }

  KeyLocations locations;
  std::vector<LossyScalar> found;

 private:
  void visit_entry(const Hash::Entry& entry, Location location) {
    visit(entry.key, location);
    keys_.push_back(display(entry.key));
    visit(entry.value, location);
    keys_.pop_back();
  }

  std::unordered_set<const Cell*> seen_;
  std::vector<std::string> keys_;
};

}  // namespace

Error LossyScalar::warning(bool is_secret) const {
  const Regex& suspicious =
      Regex::get(R"(passw|passphrase|secret|token|credential|(\b|_)(pass|pw|pin|key)\z)", Regex::kIgnoreCase);
  is_secret = is_secret || std::ranges::any_of(keys, [&](const std::string& key) { return suspicious.matches(key); });
  const std::string where = keys.empty() ? "" : " in " + join(keys, ".");
  if (is_secret)
    return Error("yaml-scalar", "YAML reads the value{} as {}; put it in quotes if it is text", where, kind)
        .at(location);
  return Error("yaml-scalar", "YAML reads {}{} as {}; put it in quotes if it is text", text, where, meaning)
      .at(location);
}

std::vector<LossyScalar> find_lossy_scalars(const std::string& path, YamlDialect dialect) {
  const bool is_ruby = dialect == YamlDialect::Ruby;
  const YamlRules rules{is_ruby ? resolve_and_mark<kPsychRules> : resolve_and_mark<kPythonRules>,
                        (is_ruby ? kPsychRules : kPythonRules).merge_overrides};
  ScalarSearch search;
  const uint32_t file = add_source(path, read_text_file(path), Quoting::Secret);
  search.visit(parse_yaml_source(
                   file, {.rules = &rules, .symbols = YamlOptions::Symbols::Marked, .locations = &search.locations}),
               {file, 0});
  return std::move(search.found);
}

}  // namespace bunraku::preview
