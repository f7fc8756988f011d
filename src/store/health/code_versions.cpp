#include "store/health/code_versions.h"

#include <algorithm>

#include "environment/lock_file.h"
#include "store/store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::health {
namespace {

/// Enough for a deploy every half hour of each working day for which reports are kept by default.
constexpr size_t kMostNotes = 200;
constexpr std::string_view kNotesPrefix = "commits-1 ";

/// The shared value has a line for each note, "TIME COMMIT", the latest first. A later form needs another name.
std::string name_of_notes(std::string_view producer, std::string_view environment) {
  return fmt::format("{}{} {}", kNotesPrefix, environment, producer);
}

CodeLabel label_in_note(std::string_view line) {
  const size_t space = std::min(line.find(' '), line.size());
  return {std::string(trim(line.substr(space))), plain_integer(line.substr(0, space)).value_or(0)};
}

std::string trimmed_file(const std::string& path) { return std::string(trim(read_file_if_present(path).value_or(""))); }

std::string commit_of_branch(const std::string& directory) {
  const std::string git = join_path(directory, ".git");
  const std::string head = trimmed_file(git + "/HEAD");
  if (!head.starts_with("ref: refs/") || contains(head, "..")) return "";
  const std::string_view ref = without_prefix(head, "ref: ");
  if (std::string loose = trimmed_file(join_path(git, ref)); !loose.empty()) return loose;
  const std::string packed = trimmed_file(git + "/packed-refs");
  for (const std::string_view line : split(packed, "\n")) {
    const size_t space = line.find(' ');
    if (line.substr(space + 1) == ref) return std::string(line.substr(0, space));
  }
  return "";
}

/// r10k and g10k leave these, which outlast a copy without `.git`.
std::string commit_of_deploy(const std::string& directory) {
  for (const char* name : {".r10k-deploy.json", ".g10k-deploy.json"}) {
    if (const auto text = read_file_if_present(join_path(directory, name)))
      return parse_json(*text).get("signature").string_or();
  }
  return "";
}

/// Puppet's default for `configuration_version`, in seconds.
std::optional<EpochMillis> time_of_compile(const Run& run) {
  constexpr size_t kDigits = 10;
  if (run.configuration_version.size() != kDigits) return std::nullopt;
  const std::optional<int64_t> seconds = plain_integer(run.configuration_version);
  return seconds ? std::optional((*seconds * 1000) + 999) : std::nullopt;
}

}  // namespace

std::string CodeLabel::brief() const { return is_commit_id(version) ? version.substr(0, 10) : version; }

std::string commit_in(const std::string& directory) {
  if (directory.empty()) return "";
  for (const auto read : {checked_out_commit, commit_of_branch, commit_of_deploy}) {
    try {
      if (std::string commit = read(directory); is_commit_id(commit)) return commit;
    } catch (const Error&) {
      continue;  // The server's account may be unable to read `.git`.
    }
  }
  return "";
}

void note_code_version(Store& store, std::string_view producer, std::string_view environment, std::string_view commit,
                       EpochMillis now) {
  const std::string name = name_of_notes(producer, environment);
  const auto is_noted = [&](std::string_view notes) {
    return label_in_note(notes.substr(0, notes.find('\n'))).version == commit;
  };
  if (is_noted(store.find_shared(name).value_or(""))) return;
  store.update_shared(name, [&](const std::optional<std::string>& stored) {
    std::string notes = stored.value_or("");
    if (is_noted(notes)) return notes;
    std::vector<std::string> lines = comma_list(notes, "\n");
    lines.insert(lines.begin(), fmt::format("{} {}", now, commit));
    lines.resize(std::min(lines.size(), kMostNotes));
    return join(lines, "\n");
  });
}

void drop_code_versions(Database& database, const std::vector<std::string>& environments,
                        const std::vector<std::string>& producers) {
  if (environments.empty() && producers.empty()) return;
  const StringSet gone_environments(environments.begin(), environments.end());
  const StringSet gone_producers(producers.begin(), producers.end());
  const std::string sql = fmt::format("SELECT name FROM shared_values WHERE name LIKE '{}%'", kNotesPrefix);
  for (const Database::Row& name : database.rows(sql)) {
    const std::string_view rest = without_prefix(name.front().as_string(), kNotesPrefix);
    const size_t space = rest.find(' ');
    if (gone_environments.contains(rest.substr(0, space)) || gone_producers.contains(rest.substr(space + 1)))
      database.change("DELETE FROM shared_values WHERE name = $1", name);
  }
}

CodeLabel code_of(Store& store, const Run& run) {
  // The report of a run that fell back describes the cached catalog.
  const std::optional<EpochMillis> compiled = run.fell_back ? std::nullopt : time_of_compile(run);
  const std::string notes = store.find_shared(name_of_notes(run.producer, run.environment)).value_or("");
  CodeLabel noted;
  for (const std::string_view line : split(notes, "\n")) {
    CodeLabel label = label_in_note(line);
    if (label.first_compiled > std::min(run.time, compiled.value_or(run.time))) continue;
    noted = std::move(label);
    break;
  }
  if (run.fell_back) return noted;
  const std::string own = !run.code_id.empty() ? run.code_id : compiled ? "" : run.configuration_version;
  return own.empty() || own == noted.version ? noted : CodeLabel{own};
}

}  // namespace bunraku::health
