#include "cli/command.h"
#include "environment/environment.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

constexpr Flag kGenerateFlags[] = {{"format", "FORMAT", "Accepted for Puppet's sake"}, {"force", "", "Likewise"}};

int run_generate(Invocation& invocation) {
  invocation.take_action({"types"});
  if (!invocation.words.empty()) throw invocation.usage_error("'generate types' takes no arguments");
  const Environment environment(invocation.settings);
  log::notice(fmt::format("Generating types is not needed: '{}' has its types loaded in processes of its own",
                          environment.name()));
  return 0;
}

}  // namespace

constexpr Command kGenerateCommand{
    .name = "generate",
    .summary = "Do nothing, for scripts that generate types after a deploy",
    .usage = "generate types",
    .example = "generate types --environment production",
    .flags = kGenerateFlags,
    .run = run_generate,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
