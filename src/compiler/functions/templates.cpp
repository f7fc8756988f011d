// Built-ins that render EPP and ERB.

#include "compiler/call.h"
#include "compiler/compiler.h"
#include "compiler/epp.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/module_files.h"
#include "compiler/puppet_wording.h"
#include "compiler/ruby_host.h"
#include "environment/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

std::string require_template(const Call& call, std::string_view name) {
  const InputLog::Passing passing;
  if (name.starts_with('/')) {
    if (std::string path(name); path_exists(path)) return path;
  } else if (const std::string* path = call.compiler().loader().code().module_template(name)) {
    return *path;
  }
  throw template_not_found(call.compiler().environment(), name);
}

/// Adds the location of the call to an error whose own location is inside the template.
template <class Render>
Value rendering(const Call& call, const Render& render) {
  try {
    return render();
  } catch (Error& error) {
    if (error.location().known() && error.location() != call.location)
      error.note("in a template that is rendered here", call.location);
    throw;
  }
}

Value epp_from_file(Call& call) {
  const std::string path = require_template(call, epp_file_name(call.string(0)));
  return rendering(call, [&] { return render_epp_file(call.scope, path, call.arg(1)); });
}

Value epp_from_string(Call& call) {
  return rendering(call, [&] { return render_epp_text(call.scope, call.string(0), call.arg(1)); });
}

/// Several ERB templates are rendered one after another, and joined.
template <class Render>
Value render_each(const Call& call, const Render& render) {
  std::string text;
  bool binary = false;
  for (const Value& argument : call.arguments) {
    const Value part = rendering(call, [&] { return render(argument.is_undef() ? "" : argument.as_string()); });
    binary = binary || is_byte_string(part);
    text += ruby_to_s(part);
  }
  return binary ? byte_string(text) : Value::string(text);
}

/// Where an ERB template first names a legacy fact.
struct LegacyFactUse {
  std::string name;
  bool in_facts;  ///< As `@facts['name']`, and not as a variable.
  int line;
};

std::vector<LegacyFactUse> legacy_facts_in(std::string_view source) {
  std::vector<LegacyFactUse> uses;
  Regex::get(R"((?<![\w.])@(?:facts\[['"](\w+)['"]\]|(\w+)))").each_match(source, [&](const Match& match) {
    const std::string_view name = match.group(1).value_or(match.group(2).value_or(""));
    const bool in_facts = match.group(1).has_value();
    const auto is_same = [&](const LegacyFactUse& use) { return use.name == name && use.in_facts == in_facts; };
    if (std::ranges::any_of(uses, is_same) || !legacy_fact_replacement(name, FactSyntax::Erb)) return;
    const auto line = 1 + std::ranges::count(source.substr(0, match.begin()), '\n');
    uses.push_back({std::string(name), in_facts, static_cast<int>(line)});
  });
  return uses;
}

/// Those that the node lacks, which are nil in the template.
void each_missing_legacy_fact(const Call& call, const std::vector<LegacyFactUse>& uses,
                              FunctionRef<void(int line, const std::string& hint)> visit) {
  std::vector<std::string_view> seen;
  for (const auto& [name, in_facts, line] : uses) {
    if ((in_facts ? call.compiler().fact(name) : call.scope.find(Symbol(name))) != nullptr) continue;
    const auto hint = call.compiler().hint_for_legacy_fact(name, FactSyntax::Erb);
    if (!hint || contains(seen, name)) continue;
    seen.emplace_back(name);
    visit(line, *hint);
  }
}

/// Ruby's error for a use of nil does not name the fact.
void note_legacy_facts(Error& error, const Call& call, std::string_view source) {
  each_missing_legacy_fact(call, legacy_facts_in(source), [&](int, const std::string& hint) { error.note(hint); });
}

/// The template has rendered, with a gap where the fact was. Each file is searched only once.
void warn_of_legacy_facts(const Call& call, const std::string& path) {
  static auto* const searched = new StringMap<std::vector<LegacyFactUse>>();
  const Compiler& compiler = call.compiler();
  if (compiler.settings().compat() < 8) return;
  const InputLog::Passing passing;
  const auto& uses = find_or_make(*searched, path, [&] { return legacy_facts_in(utf8::scrub(read_file(path))); });
  each_missing_legacy_fact(call, uses, [&](int line, const std::string& hint) {
    compiler.warn_of_legacy_fact("this is nil; " + hint, location_at_line(path, line));
  });
}

Value erb_from_files(Call& call) {
  return render_each(call, [&](std::string_view name) {
    const std::string path = require_template(call, name);
    try {
      Value text = call.compiler().loader().ruby().render_file(call, path);
      warn_of_legacy_facts(call, path);
      return text;
    } catch (Error& error) {
      wording::leave_erb_template(error, name, path);
      // The file may be unreadable, or not UTF-8.
      const InputLog::Passing passing;
      succeeds([&] { note_legacy_facts(error, call, read_file(path)); });
      throw;
    }
  });
}

Value erb_from_string(Call& call) {
  return render_each(call, [&](std::string_view text) {
    try {
      return call.compiler().loader().ruby().render_text(call, text);
    } catch (Error& error) {
      wording::leave_erb_template(error, "", "");
      succeeds([&] { note_legacy_facts(error, call, text); });
      throw;
    }
  });
}

constexpr Builtin kTemplateBuiltins[] = {
    {"epp", R"(String $path, Hash[Pattern[/^\w+$/], Any] $parameters?)", epp_from_file,
     "Renders an EPP template file."},
    {"inline_epp", R"(String $template, Hash[Pattern[/^\w+$/], Any] $parameters?)", epp_from_string,
     "Renders a string of EPP."},
    {"inline_template", "Optional[String] +$templates", erb_from_string, "Renders a string of ERB."},
    {"template", "Optional[String] +$paths", erb_from_files, "Renders ERB template files."},
};

}  // namespace

std::span<const Builtin> template_builtins() { return kTemplateBuiltins; }

}  // namespace bunraku
