#include "specs/watch.h"

#include <chrono>
#include <thread>

#include "support/child.h"
#include "support/clock.h"
#include "support/directories.h"
#include "support/file_stamp.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/packing.h"
#include "support/text.h"

namespace bunraku::specs {
namespace {

using SpecFiles = std::set<std::string>;

constexpr std::chrono::milliseconds kPollInterval(150);

bool is_spec_file(std::string_view path) { return path.ends_with("_spec.rb"); }

/// Editors keep such files beside the one that is being edited.
bool is_editor_file(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with('.') || name.starts_with('#') || name.ends_with('~');
}

std::string lasting_names(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) { return is_editor_file(path) || is_spec_file(path); });
  std::ranges::sort(paths);
  return join(paths, "\n");
}

std::vector<std::string> paths_below(const std::string& directory) {
  std::vector<std::string> paths;
  walk_tree(directory, [&](const std::string& path, const struct stat& /*status*/) {
    return !paths.emplace_back(join_path(directory, path)).ends_with("spec/fixtures");
  });
  return paths;
}

/// What a run would now learn from an input.
std::string state_of(const std::string& input) {
  const auto kind = static_cast<Input>(input.front());
  const std::string path = input.substr(1);
  return empty_on_error<std::string>([&]() -> std::string {
    if (kind == Input::Glob) return lasting_names(glob_paths(path));
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return "";
    if (kind == Input::Format) return packed(status.st_mode & S_IFMT);
    if (S_ISDIR(status.st_mode))
      return "/" + lasting_names(kind == Input::Contents ? list_directory(path) : paths_below(path));
    // What /proc and devices hold is no edit.
    if (!S_ISREG(status.st_mode) || path.starts_with("/proc/") || path.starts_with("/sys/")) return "special";
    const FileStamp stamp = FileStamp::of(status);
    return packed(stamp.inode, stamp.size, stamp.changed_seconds, stamp.changed_nanoseconds);
  });
}

bool changed_since(const std::string& path, EpochMillis time) {
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  return stamp && (stamp->changed_seconds * 1000) + (stamp->changed_nanoseconds / 1'000'000) > time;
}

SpecFiles find_spec_files() {
  auto paths = empty_on_error<std::vector<std::string>>([] { return paths_below(absolute_path("spec")); });
  std::erase_if(paths, [](const std::string& path) { return !is_spec_file(path) || is_editor_file(path); });
  return {paths.begin(), paths.end()};
}

class Watcher {
 public:
  explicit Watcher(FunctionRef<Suite()> prepare) : prepare_(prepare) {}

  /// Without `only`, all of the suite.
  void run(const std::optional<SpecFiles>& only) {
    const EpochMillis start = epoch_millis();
    spec_files_ = find_spec_files();
    for (auto& [input, state] : states_) state = state_of(input);
    if (!only) inputs_ = {};
    for (const std::string& file : only.value_or(SpecFiles())) inputs_.by_file.erase(file);
    log::attempt([&] { take(SuiteInputs::from_bytes(run_in_child(only))); });
    remember_states(start);
    log::notice("Waiting for an edit; Ctrl-C ends this");
  }

  /// Waits for an edit, and gives the spec files that it reaches; nothing if that is all of them.
  std::optional<SpecFiles> wait() const {
    while (changed_inputs().empty() && find_spec_files() == spec_files_) std::this_thread::sleep_for(kPollInterval);
    // A checkout, or an editor's "save all", goes on for a moment.
    std::this_thread::sleep_for(kPollInterval);
    const Inputs changed = changed_inputs();
    if (!changed.empty()) {
      const std::string path = changed.begin()->substr(1);
      log::notice(fmt::format("{} has changed", real_path_of(path).value_or(path)));
    }
    return files_reached_by(changed);
  }

 private:
  std::string run_in_child(const std::optional<SpecFiles>& only) const {
    const auto work = [&] {
      InputCollector collector;
      log::attempt([&] {
        Suite suite = prepare_();
        suite.collector = &collector;
        if (only) suite.only_files.emplace(only->begin(), only->end());
        run_suite(suite);
      });
      return collector.found.to_bytes();
    };
    return call_in_child("the process that runs the specs", work, {.runs_exit_handlers = true});
  }

  void take(SuiteInputs found) {
    inputs_.common.merge(found.common);
    inputs_.by_file.merge(found.by_file);
  }

  void remember_states(EpochMillis start) {
    Inputs all = inputs_.common;
    for (const auto& [file, inputs] : inputs_.by_file) all.insert(inputs.begin(), inputs.end());
    const std::map<std::string, std::string> before = std::exchange(states_, {});
    const Inputs written_before = std::exchange(written_, {});
    for (const std::string& input : all) {
      states_[input] = state_of(input);
      const std::string path = input.substr(1);
      if (input.front() != static_cast<char>(Input::Contents) || !is_file(path)) continue;
      const auto known = before.find(input);
      if (known != before.end() ? known->second == states_[input] : !changed_since(path, start)) continue;
      // It has changed since the run began. What specs write for themselves changes in every run, or is new each time.
      written_.insert(input);
      if (known != before.end() ? !written_before.contains(input) : is_own_code(path)) states_[input] = "edited";
    }
  }

  static bool is_own_code(const std::string& path) {
    const bool is_code = path.ends_with(".pp") || path.ends_with("rb") || path.ends_with(".epp");
    return is_code && is_within(path, absolute_path("."));
  }

  Inputs changed_inputs() const {
    Inputs changed;
    for (const auto& [input, state] : states_) {
      if (state_of(input) != state) changed.insert(input);
    }
    return changed;
  }

  std::optional<SpecFiles> files_reached_by(const Inputs& changed) const {
    SpecFiles reached;
    for (const std::string& input : changed) {
      if (is_spec_file(input)) {
        reached.insert(input.substr(1));
      } else if (inputs_.common.contains(input)) {
        return std::nullopt;
      }
      for (const auto& [file, inputs] : inputs_.by_file) {
        if (inputs.contains(input)) reached.insert(file);
      }
    }
    // These are new, or were kept from running by an error.
    for (const std::string& file : find_spec_files()) {
      if (!inputs_.by_file.contains(file)) reached.insert(file);
    }
    return reached;
  }

  FunctionRef<Suite()> prepare_;
  SuiteInputs inputs_;
  SpecFiles spec_files_;
  std::map<std::string, std::string> states_;
  Inputs written_;
};

}  // namespace

void watch_suite(FunctionRef<Suite()> prepare) {
  Watcher watcher(prepare);
  for (watcher.run(std::nullopt);;) watcher.run(watcher.wait());
}

}  // namespace bunraku::specs
