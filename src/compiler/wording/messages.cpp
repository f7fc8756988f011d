// Puppet's messages, by the names of our errors. tests/data/rspec/wording has each as Puppet 8.10 gave it.

#include "compiler/wording/messages.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/declaration.h"
#include "compiler/names.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "syntax/tree.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/type.h"

namespace bunraku::wording {
namespace {

/// The first row that fits an error counts.
struct Rewording {
  std::string_view name;
  /// kIssue is for what Puppet's evaluator itself reports. Such a row fits only when an expression fails.
  const char* ruby_class;
  /// A pattern for the whole of our message, in which `.` matches a line break too.
  std::string_view ours = "(.*)";
  /// Besides the groups of `ours` it may hold <line> for the error's location, <column> for the same with its column,
  /// <first> for that of the first note, and <operator>.
  std::string_view theirs = R"(\1)";
};

constexpr const char* kIssue = nullptr;

constexpr Rewording kRewordings[] = {
    // Names.
    {"unknown-variable", kIssue, "(Unknown variable: '[^']*').*", R"(\1.)"},
    {"variable-reassigned", kIssue},
    {"reserved-variable", kIssue, "cannot assign to the reserved variable (.*)",
     R"(Attempt to assign to a reserved variable name: \1)"},
    {errors::kUnknownFunction, kIssue, "(.*)", R"(\1.)"},
    {errors::kUnknownFunction, kArgumentError},
    {"unknown-type", kIssue},
    {"unknown-resource-type", kArgumentError},
    {"bad-class-name", kArgumentError, ".*got an empty String", "Cannot use empty string as a class name"},
    {"bad-class-name", kArgumentError, ".*got (?:an )?[Uu]ndef.*", "Cannot use undef as a class name"},
    {"syntax-error", kParseErrorWithIssue, "(Syntax error at (?:'.+?'|end of input)).*", R"(\1<column>)"},
    {"syntax-error", kParseErrorWithIssue, "(.*)", R"(\1<column>)"},

    // Resources.
    {"unknown-parameter", kParseError, "(.*): has (no parameter named .*)", R"(\2<line> on \1<line>)"},
    {"unknown-parameter", kIssue, R"((.*?)\[(.*)\] has no parameter named (.*))",
     R"(The resource \1['\2'] does not have a parameter called \3)"},
    {"unknown-resource", kIssue},
    {"title-repeated", kIssue, "the title (.*) appears twice in this declaration",
     R"(The title \1 has already been used in this resource expression)"},
    {"attribute-repeated", kIssue, "the attribute (.*) is set twice", R"(The attribute \1 has already been set)"},
    {"splat-needs-hash", kIssue, ".*got an? (.*)", R"(Expected value of type Hash, got \1)"},
    {"invalid-tag", kParseError, "invalid tag (.*)", R"(Invalid tag \1<line>)"},
    {"stage-on-resource", kArgumentError, ".*?, not (.*)",
     R"(Only classes can set 'stage'; normal resources like \1 cannot change run stage)"},
    {"default-repeated", kParseError, "this scope already has a default for (.*)",
     R"(Default already defined for \1; cannot redefine<line>)"},
    {"override-not-allowed", kParseError, ".*", "Only subclasses can override parameters<line>"},
    {"parameter-already-set", kParseError, "(.*); cannot redefine", R"(\1<first>; cannot redefine<line>)"},
    {"missing-dependency", kParseError, "(.* in parameter '[a-z]+') of .*", R"(\1<line>)"},
    {"not-a-reference", kParseError, "'(.*)' is not a resource reference.*",
     R"(No title provided and "\1" is not a valid resource reference<line>)"},
    {"bad-relationship-operand", kIssue, ".*?, not (.*)",
     R"(Illegal relationship operand, can not form a relationship with \1. A Catalog type is required.)"},
    {"parameter-invalid", kResourceError},
    {"resource-invalid", kResourceError},

    // Functions.
    {"fail", kParseError},
    {"template-not-found", kParseError},
    {"file-not-found", kParseError, "'file' found no file named (.*) or (.*)",
     R"(Could not find any files from \1, \2)"},
    {"file-not-found", kParseError, "'file' found no file named (.*)", R"(Could not find any files from \1)"},
    {errors::kHieraNotFound, kLookupError, R"((?:lookup|hiera\w*)\(\) found no value for any of (.*))",
     R"(Function lookup() did not find a value for any of the names [\1])"},
    {errors::kHieraNotFound, kLookupError, R"((?:lookup|hiera\w*)\(\) found no value for (.*))",
     R"(Function lookup() did not find a value for the name \1)"},
    {"missing-parameter", kIssue, "lambda: expects a value for parameter '(.*)'",
     R"(Parameter $\1 is required but no value was given)"},
    {"new-arguments", kArgumentError, "the string (.*) cannot be converted to Integer",
     R"('new' The string \1 cannot be converted to Integer)"},
    {"new-arguments", kArgumentError, "the string (.*) cannot be converted to Boolean",
     R"('new_boolean' The string \1 cannot be converted to Boolean)"},
    {"new-arguments", kArgumentError, "the string (.*) cannot be converted to Numeric",
     R"('new_numeric' The string \1 cannot be converted to Numeric)"},
    {"new-arguments", kArgumentError, "the string (.*) cannot be converted to Float",
     R"('new_float' The string \1 cannot be converted to Float)"},
    {"new-arguments", kArgumentError},
    {errors::kBadArguments, kArgumentError},
    {errors::kRubyArgument, kArgumentError},
    {errors::kDeferredUnresolved, "Bunraku::Failures::Unresolved"},

    // Operators.
    {"operator-not-applicable", kIssue, R"('\[\]' cannot be applied to undef)",
     "Operator '[]' is not applicable to an Undef Value."},
    {"operator-not-applicable", kIssue, "('.+?') cannot be applied to (.*?)(?: and .*)?",
     R"(Operator \1 is not applicable to \2.)"},
    {"operator-not-applicable", kArgumentError, "only a Hash or an Array.*", "Can only append Array or Hash to a Hash"},
    {"division-by-zero", kIssue, ".*", "Division by 0"},
    {"not-comparable", kIssue, "cannot compare an? (Integer|Float) with an? (.*)",
     R"(Comparison of: \1 <operator> \2, is not possible. Caused by 'A Numeric is not comparable to non Numeric'.)"},
    {"not-comparable", kIssue, "cannot compare a String with an? (.*)",
     R"(Comparison of: String <operator> \1, is not possible. Caused by 'A String is not comparable to a non String'.)"},
    {"not-comparable", kIssue, "cannot compare an Undef with an? (.*)",
     R"(Comparison of: Undef Value <operator> \1, is not possible. )"
     "Caused by 'Only Strings, Numbers, Timespans, Timestamps, and Versions are comparable'."},
    {"not-comparable", kIssue, "cannot compare an? (.*) with an? (.*)",
     R"(Comparison of: \1 <operator> \2, is not possible. )"
     "Caused by 'Only Strings, Numbers, Timespans, Timestamps, and Versions are comparable'."},
    {"match-needs-string", kIssue, ".*?, not an Undef",
     "Left match operand must result in a String value. Got an Undef Value."},
    {"match-needs-string", kIssue, ".*?, not (.*)", R"(Left match operand must result in a String value. Got \1.)"},
    {"match-needs-pattern", kIssue, ".*?, not an? (.*)",
     R"(Can not convert right match operand to a regular expression. Caused by 'no implicit conversion of \1 into String'.)"},
    {"index-count", kIssue, "an? (.*) takes one or two indexes, not (.*)",
     R"(\1 supports [] with one or two arguments. Got \2)"},
    {"index-type", kIssue, "the index of a String must be an Integer, not (.*)",
     R"(A substring operation does not accept \1 as a character index. Expected an Integer)"},
    {"selector-unmatched", kIssue, "no entry of the selector matches (.*)",
     R"(No matching entry for selector parameter with value \1)"},
    {"assignment-count", kIssue, R"(cannot assign (\d+) values to (\d+) variables)",
     R"(Mismatched number of assignable entries and values, expected \2, got \1)"},
    {"assignment-key-missing", kIssue, "the hash has no key (.*) to assign from",
     R"(No value for required key \1 in assignment to variables from hash)"},
};

PuppetException evaluation_issue(std::string_view message, Location location) {
  return {kPreformatted, fmt::format("Evaluation Error: {}{}", message, column_suffix(location))};
}

std::string at_line(Location location) { return location.known() ? " at" + line_suffix(location) : ""; }

std::string fill_in(std::string_view form, const Error& error, const ast::Node* node) {
  const auto* operation = node != nullptr ? node->get_if<ast::Operation>() : nullptr;
  const std::pair<std::string_view, std::string> fields[] = {
      {"<line>", line_suffix(error.location())},
      {"<column>", column_suffix(error.location())},
      {"<first>", error.notes().empty() ? "" : at_line(error.notes().front().location)},
      {"<operator>", operation != nullptr ? std::string(ast::operator_text(operation->op)) : ""},
  };
  std::string text(form);
  for (const auto& [field, value] : fields) text = replace_all(text, field, replace_all(value, "\\", "\\\\"));
  return text;
}

/// In the order of the attributes' names.
Array key_values_of(const Declaration& resource) {
  std::vector<Symbol> keys =
      resource.schema() != nullptr ? resource.schema()->key_attributes : std::vector{names().name};
  const Symbol namevar = resource.schema() != nullptr ? resource.schema()->namevar() : names().name;
  std::ranges::sort(keys, {}, &Symbol::view);
  const SymbolMap<Value> parameters = resource.parameters();
  return vector_of<Value>(keys, [&](Symbol key) {
    const Value* value = parameters.find(key);
    if (value != nullptr) return *value;
    return key == namevar ? Value::string(resource.title()) : Value();
  });
}

}  // namespace

std::string column_suffix(Location location) { return location.known() ? " " + location.describe() : ""; }

PuppetException derive_exception(const Error& error, const ast::Node* node) {
  const std::string ours = utf8::scrub(error.message());
  for (const Rewording& row : kRewordings) {
    if (row.name != error.name() || (row.ruby_class == kIssue && node == nullptr)) continue;
    const auto match = Regex::get(fmt::format(R"(\A(?m:{})\z)", row.ours)).search(ours);
    if (!match) continue;
    std::string theirs;
    match->expand(theirs, fill_in(row.theirs, error, node));
    return row.ruby_class == kIssue ? evaluation_issue(theirs, error.location())
                                    : PuppetException{row.ruby_class, theirs};
  }
  return {kError, ours};
}

PuppetException not_numeric(const Value& value, Location location) {
  return evaluation_issue(fmt::format("The value '{}' cannot be converted to Numeric.", ruby_to_s(value)), location);
}

PuppetException coerced_to_number(const Value& text, const Value& number, Location location) {
  return evaluation_issue(fmt::format("The string '{}' was automatically coerced to the numerical value {}",
                                      text.as_string(), display(number)),
                          location);
}

PuppetException bad_title(const Value& titles, size_t position, Location location) {
  const auto issue = [&](std::string_view message) { return evaluation_issue(message, location); };
  if (titles.is_undef()) return issue("Missing title. The title expression resulted in undef");
  const Value title = flatten(titles).at(position);
  if (title.is_undef())
    return issue(fmt::format("Missing title at index {}. The title expression resulted in an undef title", position));
  if (title.is_string())
    return issue(
        fmt::format("Empty string title at {}. Title strings must have a length greater than zero.", position));
  return issue(fmt::format("Illegal title type at index {}. Expected String, got {}", position,
                           infer_generalized(title)->to_string()));
}

PuppetException class_not_found(std::string_view name, std::string_view node) {
  name = without_prefix(name, "::");
  if (node.empty()) return {kArgumentError, fmt::format("Could not find declared class {}", ascii_lower(name))};
  return {kError, fmt::format("Could not find class ::{} for {}", name, node)};
}

PuppetException declared_twice(const Declaration& resource, const Declaration& earlier) {
  return {"Puppet::Resource::Catalog::DuplicateResourceError",
          fmt::format("Duplicate declaration: {} is already declared{}; cannot redeclare{}", resource.reference(),
                      at_line(earlier.location), line_suffix(resource.location))};
}

PuppetException name_taken(const Declaration& resource, const Declaration& holder, std::string_view name) {
  const bool is_alias = contains(flatten(resource.get(names().alias)), Value::string(name));
  Array key = is_alias ? Array{Value::string(name)} : key_values_of(resource);
  const std::string shown = ruby_inspect(is_alias ? key[0] : Value::array(key));
  key.insert(key.begin(), Value::string(resource.type().view()));
  return {kArgumentError, fmt::format("Cannot alias {} to {}{}; resource {} already declared{}", resource.reference(),
                                      shown, at_line(resource.location), ruby_inspect(Value::array(std::move(key))),
                                      line_suffix(holder.location))};
}

}  // namespace bunraku::wording
