// Reading values out of a string, as Ruby's scanf library does.

#include "compiler/functions/helpers.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// A conversion with the space before it, or a run of other text.
constexpr std::string_view kScanDirective =
    R"((?<space>\s*)%(?:%|(?<skip>\*?)(?<width>\d*)(?<kind>\[\[:\w+:\]\]|\[[^\]]*\]|(?i:[diuxofegsca])))|[^%\s]+)";
constexpr std::string_view kScannedFloat =
    R"([-+]?(?:0[xX](?:\.\h+|\h+(?:\.\h*)?)[pP][-+]?\d+|\d+(?![\d.])|\d*\.\d*(?:[eE][-+]?\d+)?))";

struct ScanDirective {
  std::string pattern;
  char kind = '\0';  ///< NUL for text that only has to be there.
  size_t width = std::string_view::npos;
  bool skips_space = true;
  bool kept = false;
};

bool scans_float(char kind) { return contains("aefg", std::string(1, to_lower(kind))); }

/// Empty for a letter that is not a conversion.
std::string scan_pattern(std::string_view kind, bool has_width) {
  switch (kind[0]) {
    case '[': return std::string(kind) + "+";
    case 'c': return has_width ? ".+" : ".";
    case 's': return R"(\S+)";
    case 'd':
    case 'u': return R"([-+]?\d+)";
    case 'o': return "[-+]?[0-7]+";
    case 'x':
    case 'X': return R"([-+]?(?:0[xX])?\h+)";
    case 'i': return has_width ? R"([-+]?(?:0[0-7]+|0[xX]\h+|[1-9]\d+)|\d)" : R"([-+]?(?:0[0-7]+|0[xX]\h+|[1-9]\d*))";
    default: return scans_float(kind[0]) ? std::string(kScannedFloat) : "";
  }
}

ScanDirective read_scan_directive(const Match& match) {
  const std::optional<std::string_view> kind = match.named("kind");
  if (!kind) return {.pattern = Regex::escape(match.text().ends_with('%') ? "%" : match.text())};
  const std::string_view width = *match.named("width");
  const std::string pattern = scan_pattern(*kind, !width.empty());
  if (pattern.empty()) return {.pattern = Regex::escape(match.text())};
  const bool kept = match.named("skip")->empty();
  const bool reads_space = (*kind == "c" && match.named("space")->empty()) || (kind->front() == '[' && kept);
  return {.pattern = pattern,
          .kind = kind->front(),
          .width = width.empty() ? std::string_view::npos : static_cast<size_t>(ruby_integer(width, 10).value_or(-1)),
          .skips_space = !reads_space,
          .kept = kept};
}

/// Takes the text that the directive matches from the front of `rest`.
std::optional<std::string_view> scan_field(const ScanDirective& directive, std::string_view& rest) {
  while (directive.skips_space && !rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
  const bool limited = directive.width != std::string_view::npos;
  const std::string_view window = limited ? rest.substr(0, utf8::offset_of(rest, directive.width)) : rest;
  // With a width, a Float need only begin the field, which then runs to the next space.
  const bool loose = limited && scans_float(directive.kind);
  std::optional<Match> match =
      Regex::get("\\A(?:" + directive.pattern + ")", Regex::kMultiline).search(loose ? rest : window);
  if (match && loose) match = Regex::get(R"(\A\S+)").search(window);
  if (!match) return std::nullopt;
  rest.remove_prefix(match->end());
  return match->text();
}

double scanned_float(std::string_view field) {
  if (Regex::get(R"(\A[-+]?0[xX][\h.]+[pP][-+]?\d)").matches(field))
    return std::strtod(std::string(field).c_str(), nullptr);
  return leading_float(Regex::get(R"((?<=\d)\.(?=[eE][-+]\d))").replace_first(field, ""));
}

Value scanned_value(const Call& call, char kind, std::string_view field) {
  if (scans_float(kind)) return Value::floating(scanned_float(field));
  if (kind == 's' || kind == 'c' || kind == '[') return Value::string(field);
  int base = to_lower(kind) == 'x' ? 16 : 10;
  if (kind == 'o') base = 8;
  if (const auto number = ruby_integer(field, kind == 'i' ? 0 : base)) return Value::integer(*number);
  throw bad_argument(call, "read a number that does not fit into an Integer");
}

Value scan_string(Call& call) {
  std::vector<ScanDirective> directives;
  Regex::get(kScanDirective).each_match(call.string(1), [&](const Match& match) {
    directives.push_back(read_scan_directive(match));
  });
  Array values;
  std::string_view rest = call.string(0);
  for (const ScanDirective& directive : directives) {
    const std::optional<std::string_view> field = scan_field(directive, rest);
    if (!field) break;
    if (directive.kept) values.push_back(scanned_value(call, directive.kind, *field));
  }
  return through_block(call, Value::array(std::move(values)));
}

constexpr Builtin kScanBuiltins[] = {
    {"scanf", "String $text, String $format, Callable &$block?", scan_string,
     "The values that a format reads from a string, up to the first that does not fit."},
};

}  // namespace

std::span<const Builtin> scan_builtins() { return kScanBuiltins; }

}  // namespace bunraku
