// What Puppet adds to an exception on its way out of a compile.

#include "compiler/puppet_wording.h"
#include "compiler/wording/messages.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "syntax/tree.h"

namespace bunraku {
namespace {

bool ends_in_location(std::string_view message) {
  return Regex::get(R"(\bline: \d+(?:, column: \d+)?\)\z)").matches(utf8::scrub(message));
}

/// Whether the evaluator lets it pass as it is.
bool is_finished(const PuppetException& exception) {
  const std::string& name = exception.ruby_class;
  if (name == wording::kPreformatted || name == wording::kLookupError) return true;
  return (name == wording::kParseError || name == wording::kParseErrorWithIssue) && ends_in_location(exception.message);
}

std::string label_of_expression(const ast::Node& node) {
  switch (node.kind) {
    case ast::NodeKind::Call: return node.as<ast::Call>().is_method ? "a Method call" : "a Function Call";
    case ast::NodeKind::Resource: return "a Resource Statement";
    case ast::NodeKind::ResourceDefaults: return "a Resource Defaults Expression";
    case ast::NodeKind::ResourceOverride: return "a Resource Override";
    case ast::NodeKind::Collector: return node.as<ast::Collector>().exported ? "an Exported Query" : "a Virtual Query";
    case ast::NodeKind::Operation:
      return fmt::format("a '{}' expression", ast::operator_text(node.as<ast::Operation>().op));
    case ast::NodeKind::Access: return "a '[]' expression";
    case ast::NodeKind::Assignment: return "a '=' expression";
    case ast::NodeKind::Variable: return "a Variable";
    default: return "an expression";
  }
}

PuppetException while_evaluating(std::string_view label, std::string_view message, std::string_view where) {
  return {wording::kPreformatted,
          fmt::format("Evaluation Error: Error while evaluating {}, {}{}", label, message, where)};
}

}  // namespace

PuppetException puppet_exception(const Error& error) {
  auto attached = attached_exception(error);
  return attached ? std::move(*attached) : wording::derive_exception(error, nullptr);
}

std::string puppet_message(const Error& error) {
  const PuppetException exception = puppet_exception(error);
  const bool lacks_location = exception.ruby_class == wording::kResourceError && !ends_in_location(exception.message);
  return lacks_location ? exception.message + line_suffix(error.location()) : exception.message;
}

std::string puppet_class(const Error& error) { return puppet_exception(error).ruby_class; }

void wording::leave_expression(Error& error, const ast::Node& node) {
  if (!uses_puppet_wording()) return;
  const auto attached = attached_exception(error);
  if (attached && is_finished(*attached)) return;
  const PuppetException exception = attached ? *attached : derive_exception(error, &node);
  attach_exception(error, is_finished(exception) ? exception
                                                 : while_evaluating(label_of_expression(node), exception.message,
                                                                    column_suffix(node.location)));
}

void wording::leave_defined_type(Error& error, Location declared) {
  if (!uses_puppet_wording()) return;
  attach_exception(error,
                   while_evaluating("a Resource Statement", puppet_exception(error).message, line_suffix(declared)));
}

void wording::leave_erb_template(Error& error, std::string_view name, std::string_view path) {
  if (!uses_puppet_wording()) return;
  const std::string detail = puppet_exception(error).message;
  if (path.empty()) {
    // A location at the end of the detail must not pass for the ParseError's own.
    return attach_exception(
        error, {ends_in_location(detail) ? kError : kParseError, "Failed to parse inline template: " + detail});
  }
  const auto* inside = find_where(error.notes(), [&](const Error::Note& note) { return note.location.path() == path; });
  const std::string line = inside != nullptr ? std::to_string(inside->location.line()) : "";
  attach_exception(error, {kParseError, fmt::format("Failed to parse template {}:\n  Filepath: {}\n  Line: {}\n"
                                                    "  Detail: {}\n",
                                                    name, path, line, detail)});
}

void wording::leave_compile(Error& error) {
  if (!uses_puppet_wording()) return;
  PuppetException exception = puppet_exception(error);
  constexpr std::string_view kKept[] = {kPreformatted, kParseErrorWithIssue, kLookupError};
  if (!contains(kKept, exception.ruby_class)) exception.ruby_class = kError;
  attach_exception(error, exception);
}

}  // namespace bunraku
