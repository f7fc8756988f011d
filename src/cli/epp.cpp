#include <unistd.h>

#include "cli/command.h"
#include "compiler/epp.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/limits.h"
#include "compiler/loading/code_cache.h"
#include "pipeline/node_context.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/log.h"
#include "support/saved_text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/sensitive.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kEppFlags[] = {
    {"continue_on_error", "", "For validate: go on to the next template after an invalid one"},
    {"e", "TEXT", "For render: the template itself", 'e'},
    {"values", "HASH", "For render: the template's parameters, as Puppet code"},
    {"values_file", "FILE", "For render: the same from a .yaml, .json or .pp file; --values overrides it"},
    {"facts", "FILE", "For render: facts, as JSON or YAML, on top of this machine's"},
    {"node", "NAME", "For render: the node's name"},
    {"header", "", "For render: name each template before its text if there are several (the default)"},
    {"no-header", "", "For render: leave those names out"},
};

/// `name` is MODULE/FILE or a path.
std::string locate_template(const Environment& environment, const std::string& name) {
  std::string path = environment.find_template(name).value_or(name);
  if (!is_file(path)) throw Error("file-not-found", "there is no template {}, as a file or in a module", name);
  return path;
}

std::string template_from_input(const Invocation& invocation) {
  if (isatty(STDIN_FILENO) != 0) throw invocation.usage_error("name a template, or give one on standard input");
  return read_text_input();
}

/// A directory stands for the templates below it.
std::vector<std::string> templates_named(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    if (!is_directory(word)) {
      names.push_back(word);
      continue;
    }
    walk_tree(word + "/.", [&](const std::string& path, const struct stat& /*status*/) {
      if (path.ends_with(".epp")) names.push_back(absolute_path(join_path(word, path)));
      return true;
    });
  }
  return names;
}

int validate_templates(const Invocation& invocation) {
  const Environment environment(invocation.settings);
  const ast::ParseOptions options = parse_options_for(environment);
  if (invocation.words.empty()) {
    ast::parse_epp_string(template_from_input(invocation), "<stdin>", options);
    return 0;
  }
  bool valid = true;
  for (const std::string& name : templates_named(invocation.words)) {
    valid = log::attempt([&] { ast::parse_epp_file(locate_template(environment, name), options); }) && valid;
    if (!valid && !invocation.has("continue_on_error")) break;
  }
  return valid ? 0 : 1;
}

void add_values(Hash& all, const Value& values, std::string_view source) {
  if (values.is_undef()) return;
  if (!values.is_hash()) throw Error(errors::kUsage, "{} must give a Hash, not {}", source, a_type_label(values));
  for (const auto& [name, value] : values.as_hash()) all.set(name, value);
}

Value read_values_file(Compiler& compiler, const std::string& path) {
  if (path.ends_with(".json")) return read_json_file(path);
  if (path.ends_with(".yaml") || path.ends_with(".yml")) return read_yaml_file(path);
  if (!path.ends_with(".pp"))
    throw Error(errors::kUsage, "--values_file takes a .yaml, .json or .pp file, not {}", path);
  return evaluate(*compiler.loader().code().manifest(path).body, compiler.top_scope());
}

Value template_values(const Invocation& invocation, Compiler& compiler) {
  Hash all;
  if (const auto path = invocation.value("values_file")) add_values(all, read_values_file(compiler, *path), *path);
  if (const auto code = invocation.value("values")) {
    add_values(all, evaluate(*compiler.loader().code().parse_code(*code).body, compiler.top_scope()), "--values");
  }
  return Value::hash(std::move(all));
}

/// Whoever renders a template by hand wants its text, secrets included.
std::string rendered_text(const Value& result) {
  const auto* secret = result.get_if<Sensitive>();
  return display(secret != nullptr ? secret->unwrap() : result);
}

std::string render_files(const Invocation& invocation, Compiler& compiler, const Value& values) {
  const bool headers = invocation.words.size() > 1 && !invocation.has("no-header");
  std::string text;
  for (const std::string& name : invocation.words) {
    if (headers) text += fmt::format("{}--- {}\n", text.empty() ? "" : "\n", name);
    const std::string path = absolute_path(locate_template(compiler.environment(), name));
    text += rendered_text(render_epp_file(compiler.top_scope(), path, values));
  }
  return text;
}

int render_templates(const Invocation& invocation) {
  std::optional<std::string> source = invocation.value("e");
  if (!source && invocation.words.empty()) source = template_from_input(invocation);
  NodeContext context(
      invocation.settings,
      {.role = Role::Lookup, .node = invocation.value("node").value_or(""), .code = {.main = MainManifest::none()}});
  if (const auto path = invocation.value("facts")) {
    Facts given = Facts::from_file(*path);
    for (const auto& [name, value] : given.all().as_hash()) context.facts().set(name.as_string(), value);
  }
  const std::unique_ptr<Compiler> compiler = context.make_compiler();
  std::string text;
  within_compile_limits(invocation.settings, [&] {
    const Value values = template_values(invocation, *compiler);
    text = source ? rendered_text(render_epp_text(compiler->top_scope(), *source, values))
                  : render_files(invocation, *compiler, values);
  });
  print_line(text);
  return finish(0);
}

int run_epp(Invocation& invocation) {
  const bool renders = invocation.take_action({"validate", "render"}) == "render";
  return renders ? render_templates(invocation) : validate_templates(invocation);
}

}  // namespace

constexpr Command kEppCommand{
    .name = "epp",
    .summary = "Check or render EPP templates",
    .usage = "epp validate [TEMPLATE|DIRECTORY...]\nepp render [--values HASH] [--facts FILE] [-e TEXT | TEMPLATE...]",
    .example = "epp validate ntp/ntp.conf.epp\nepp render site/motd.epp --values '{owner => \"Ada\"}'",
    .flags = kEppFlags,
    .run = run_epp,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
