#include <unistd.h>

#include "cli/command.h"
#include "cli/validation.h"
#include "environment/environment.h"
#include "support/files.h"

namespace bunraku::cli {
namespace {

constexpr Flag kEppFlags[] = {
    {"continue_on_error", "", "For validate: go on to the next template after a faulty one"},
};

/// `name` is MODULE/FILE or a path.
std::string locate_template(const Environment& environment, const std::string& name) {
  std::string path = environment.find_template(name).value_or(name);
  if (!is_file(path)) throw Error("file-missing", "there is no template {}, as a file or in a module", name);
  return path;
}

std::string template_from_input(const Invocation& invocation) {
  if (isatty(STDIN_FILENO) != 0) throw invocation.usage_error("name a template, or give one on standard input");
  return read_all(STDIN_FILENO, "standard input");
}

int validate_templates(const Invocation& invocation) {
  const ast::ParseOptions options = validation_options(invocation.settings);
  if (invocation.words.empty()) {
    ast::parse_epp_string(template_from_input(invocation), "<stdin>", options);
    return 0;
  }
  const Environment environment(invocation.settings);
  bool valid = true;
  for (const std::string& name : invocation.words) {
    valid = passes([&] { ast::parse_epp_file(locate_template(environment, name), options); }) && valid;
    if (!valid && !invocation.has("continue_on_error")) break;
  }
  return valid ? 0 : 1;
}

int run_epp(Invocation& invocation) {
  invocation.take_action({"validate"});
  return validate_templates(invocation);
}

}  // namespace

constexpr Command kEppCommand{
    .name = "epp",
    .summary = "Check or render EPP templates",
    .usage = "epp validate [TEMPLATE...]",
    .example = "epp validate ntp/ntp.conf.epp",
    .flags = kEppFlags,
    .run = run_epp,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
