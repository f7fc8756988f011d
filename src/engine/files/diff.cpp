#include "engine/files/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/files/staged_file.h"
#include "engine/tools.h"
#include "environment/settings.h"
#include "support/redactor.h"
#include "support/scratch.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// A manifest may unwrap a secret into content that is not Sensitive. Where a line with a secret comes, the lines that
/// go hold the secret before it, which nothing tells us.
std::string without_secrets(const std::string& diff) {
  const std::string redacted = known_secrets().redact(diff);
  if (redacted == diff) return diff;
  const std::vector<std::string_view> lines = split(redacted, "\n");
  const bool adds_secret = std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
    return (line.starts_with('+') || line.starts_with('>')) && contains(line, Redactor::kRedacted);
  });
  std::vector<std::string> shown;
  for (const std::string_view line : lines) {
    const bool is_removed =
        (line.starts_with('-') || line.starts_with('<')) && !(shown.empty() && line.starts_with("--- "));
    shown.push_back(adds_secret && is_removed ? line.front() + std::string(Redactor::kRedacted) : std::string(line));
  }
  return join(shown, "\n");
}

}  // namespace

std::string diff_files(const Settings& settings, const std::string& before, const std::string& after) {
  std::vector<std::string> command{settings.string("diff")};
  if (command.front().empty()) return "";
  const std::string options = settings.string("diff_args");
  for (const std::string_view option : split(options, " ")) {
    if (!option.empty()) command.emplace_back(option);
  }
  command.insert(command.end(), {before, after});
  ProcessOptions process = tool_options();
  process.output = Stream::Excerpt;
  process.errors = Stream::Discard;
  return without_secrets(run_process(command, process).output);
}

std::string diff_with_contents(const Settings& settings, const PathHandle& file, FunctionRef<void(ByteSink)> produce) {
  const auto fill = [](StagedFile& copy, FunctionRef<void(ByteSink)> source) {
    source([&](std::string_view piece) { copy.write(piece); });
    copy.seal({.mode = S_IRUSR, .durable = false});
  };
  const PathHandle scratch = PathHandle::require(join_path(temporary_directory(), "before"), {});
  StagedFile before(scratch);
  fill(before, [&](ByteSink sink) { read_pieces(file.open_file().get(), file.path(), sink); });
  StagedFile after(scratch.sibling("after"));
  fill(after, produce);
  std::string text = diff_files(settings, before.handle().path(), after.handle().path());
  if (utf8::find_invalid(text)) return fmt::format("Binary files {0} and {0} differ", file.path());
  for (const StagedFile* copy : {&before, &after}) text = replace_all(text, copy->handle().path(), file.path());
  return text;
}

}  // namespace bunraku::engine
