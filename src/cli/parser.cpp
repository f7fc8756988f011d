#include <unistd.h>

#include "cli/command.h"
#include "cli/validation.h"
#include "environment/environment.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

/// A folder stands for the manifests below it.
bool validate_manifests(Environment& environment, const std::string& path, const ast::ParseOptions& options) {
  if (!path_exists(path)) return passes([&] { throw Error("file-missing", "there is no file {}", path); });
  environment.set_manifest(absolute_path(path));
  bool valid = true;
  for (const std::string& file : environment.manifest_files()) {
    valid = passes([&] { ast::parse_file(file, options); }) && valid;
  }
  return valid;
}

int run_parser(Invocation& invocation) {
  invocation.take_action({"validate"});
  const ast::ParseOptions options = validation_options(invocation.settings);
  if (invocation.words.empty() && isatty(STDIN_FILENO) == 0) {
    ast::parse_string(read_all(STDIN_FILENO, "standard input"), "", options);
    return 0;
  }
  Environment environment(invocation.settings);
  if (invocation.words.empty()) {
    log::notice("No manifest is named, so validating " + environment.manifest());
    invocation.words.push_back(environment.manifest());
  }
  bool valid = true;
  for (const std::string& path : invocation.words) valid = validate_manifests(environment, path, options) && valid;
  return valid ? 0 : 1;
}

}  // namespace

constexpr Command kParserCommand{
    .name = "parser",
    .summary = "Check the syntax of manifests",
    .usage = "parser validate [FILE|FOLDER...]",
    .example = "parser validate site.pp modules/ntp/manifests",
    .run = run_parser,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
