#include <unistd.h>

#include "cli/command.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/definition_loader.h"
#include "pipeline/loaded_environment.h"
#include "support/files.h"
#include "support/log.h"
#include "support/saved_text.h"

namespace bunraku::cli {
namespace {

/// Parses a file, or standard input if `path` is empty, and loads its definitions so that a repeated one is found.
bool validate_manifest(LoadedEnvironment& base, const std::string& path) {
  return log::attempt([&] {
    Loader loader(base.environment(), base.loader().ruby(), MainManifest::none());
    CodeCache& code = loader.code();
    const ast::Program& program = path.empty() ? code.parse_code(read_text_input()) : code.manifest(path);
    loader.definitions().add_all(program, "");
  });
}

/// A directory stands for the manifests below it, each on its own.
bool validate_path(LoadedEnvironment& base, Environment& environment, const std::string& path) {
  if (is_file(path)) return validate_manifest(base, absolute_path(path));
  if (!path_exists(path)) {
    log::error("there is no file or directory " + path);
    return false;
  }
  environment.set_manifest(absolute_path(path));
  bool valid = true;
  for (const std::string& file : environment.manifest_files()) valid = validate_manifest(base, file) && valid;
  return valid;
}

int run_parser(Invocation& invocation) {
  invocation.take_action({"validate"});
  LoadedEnvironment base(invocation.settings, invocation.settings.string("environment"));
  if (invocation.words.empty() && isatty(STDIN_FILENO) == 0) return validate_manifest(base, "") ? 0 : 1;
  // Apart from that of `base`, in which a module's file must not count as the main manifest.
  Environment environment(invocation.settings);
  if (invocation.words.empty()) {
    log::notice("No manifest is named, so validating " + environment.manifest());
    invocation.words.push_back(environment.manifest());
  }
  bool valid = true;
  for (const std::string& path : invocation.words) valid = validate_path(base, environment, path) && valid;
  return valid ? 0 : 1;
}

}  // namespace

constexpr Command kParserCommand{
    .name = "parser",
    .summary = "Check the syntax of manifests",
    .usage = "parser validate [FILE|DIRECTORY...]",
    .example = "parser validate site.pp modules/ntp/manifests",
    .run = run_parser,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
