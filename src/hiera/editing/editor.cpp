#include "hiera/editing/editor.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace bunraku::eyaml {
namespace {

std::string chosen_editor() {
  for (const char* variable : {"EDITOR", "VISUAL"}) {
    if (std::string given = environment_variable(variable).value_or(""); !trim(given).empty()) return given;
  }
  for (const std::string_view name : {"editor", "vim", "vi"}) {
    if (const std::optional<std::string> path = which(name)) return *path;
  }
  throw Error("eyaml-editor", "there is no editor: name one in EDITOR");
}

/// A user's settings may send swap, undo and backup files, and what was yanked, to the home directory.
std::vector<std::string> flags_against_copies(std::string_view program, const std::string& directory) {
  // `vi` and `editor` are links.
  const std::string path = real_path_of(which(program).value_or("")).value_or(std::string(program));
  const std::string_view name = base_name(path);
  if (name.starts_with("vim") || name.starts_with("nvim") || name.starts_with("gvim")) {
    return {"-n", "-i", "NONE", "-c", "silent! set nobackup nowritebackup noundofile"};
  }
  if (name == "nano") return {"--backupdir=" + directory};
  if (name.starts_with("emacs") && !name.starts_with("emacsclient")) {
    return {"--eval", "(setq make-backup-files nil auto-save-default nil)"};
  }
  return {};
}

std::vector<std::string> editor_command(const std::string& path) {
  const std::string editor = chosen_editor();
  const bool is_program = which(editor).has_value();
  // By convention EDITOR is a shell's command, with flags and quotes. The file's name stays an argument.
  std::vector<std::string> command{editor};
  if (!is_program) command = {"/bin/sh", "-c", fmt::format(R"(exec env {} "$@")", editor), "sh"};
  const std::string_view program = is_program ? std::string_view(editor) : split(trim(editor), " ").front();
  for (std::string& flag : flags_against_copies(program, std::string(parent_path(path)))) {
    command.push_back(std::move(flag));
  }
  command.push_back(path);
  return command;
}

}  // namespace

// `run_process` would put the editor in a session of its own, without the terminal.
ExitStatus run_editor(const std::string& path) {
  std::vector<std::string> command = editor_command(path);
  // The terminal sends these to the editor too, which gives them its own meaning.
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  const auto on_quit = std::signal(SIGQUIT, SIG_IGN);
  const auto become_editor = [&]() -> int {
    for (const int number : {SIGINT, SIGQUIT, SIGPIPE}) (void)std::signal(number, SIG_DFL);
    setenv("TMPDIR", std::string(parent_path(path)).c_str(), 1);
    umask(077);
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments.front(), arguments.data());
    throw system_failure("run", command.front());
  };
  // SIGTERM lets it restore the terminal.
  const ExitStatus status = Child(become_editor, {.death_signal = SIGTERM}).wait();
  (void)std::signal(SIGINT, on_interrupt);
  (void)std::signal(SIGQUIT, on_quit);
  return status;
}

}  // namespace bunraku::eyaml
