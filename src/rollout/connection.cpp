#include "rollout/connection.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "rollout/node_scripts.h"
#include "rollout/progress.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// The count, and then each on a line as `printf %b` reads it.
std::string script_input(std::string_view script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), fmt::format("{}{}", kScriptPrelude, script));
  std::string input = fmt::format("{}\n", arguments.size());
  for (const std::string& argument : arguments) {
    input += replace_all(replace_all(argument, "\\", "\\\\"), "\n", "\\n") + "\n";
  }
  return input;
}

/// The names that a caller acts on come through; an Error cannot own any other.
const char* name_of_failure(const Message& failure) {
  for (const char* name : {"timed-out", "ruby-missing", "node-disabled"}) {
    if (failure.get("name") == name) return name;
  }
  return "node-failed";
}

}  // namespace

std::vector<std::string> transport_command(const ConnectionOptions& access, const std::string& node) {
  if (access.transport == Transport::Local) {
    std::vector<std::string> command{"sh", "-c", std::string(kScriptLoader)};
    if (access.sudo) command.insert(command.begin(), {"sudo", "-n", "--"});
    return command;
  }
  check_host_name(node);
  // Many connections cannot share one terminal for prompts. All else is the user's own configuration.
  std::vector<std::string> command{"ssh", "-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"};
  if (!access.ssh_config.empty()) command.insert(command.end(), {"-F", access.ssh_config});
  if (!access.user.empty()) command.insert(command.end(), {"-l", access.user});
  command.insert(command.end(),
                 {"--", node, fmt::format("{}sh -c '{}'", access.sudo ? "sudo -n -- " : "", kScriptLoader)});
  return command;
}

Connection::Connection(const ConnectionOptions& access, const std::string& node, std::string_view script,
                       const std::vector<std::string>& arguments) {
  start(transport_command(access, node));
  channel_->send_bytes(script_input(script, arguments));
  await_answer(access.connect_timeout);
}

Connection::Child::~Child() {
  // We may not signal a local sudo, and must then not wait for it.
  if (id > 0 && kill(id, SIGKILL) == 0) TEMP_FAILURE_RETRY(waitpid(id, nullptr, 0));
}

void Connection::start(const std::vector<std::string>& command) {
  const std::optional<std::string> program = which(command.front());
  if (!program) throw Error("process-not-started", "cannot run {}: it is not in the search path", command.front());
  std::vector<std::string> texts = command;
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  Pipe outward = Pipe::open();
  Pipe inward = Pipe::open();
  Pipe errors = Pipe::open();
  // Nobody reads it while we send or compile, and a child that waited to write there would stop taking our input.
  for (const Descriptor* end : {&errors.reader, &errors.writer}) fcntl(end->get(), F_SETFL, O_NONBLOCK);
  child_.id = fork();
  if (child_.id < 0) throw system_failure("start", command.front());
  if (child_.id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)std::signal(SIGPIPE, SIG_DFL);
    dup2(outward.reader.get(), STDIN_FILENO);
    dup2(inward.writer.get(), STDOUT_FILENO);
    dup2(errors.writer.get(), STDERR_FILENO);
    execv(program->c_str(), pointers.data());
    _exit(127);
  }
  channel_.emplace(std::move(inward.reader), std::move(outward.writer));
  channel_->watch_errors(std::move(errors.reader));
}

void Connection::await_answer(double seconds) {
  channel_->set_deadline(monotonic_seconds() + seconds);
  try {
    if (!channel_->receive()) throw Error("unreachable", "no session{}", complaints());
  } catch (const Error& error) {
    if (error.name() != "timed-out") throw;
    throw Error("unreachable", "no answer within {}{}", format_seconds(seconds), complaints());
  }
  channel_->set_deadline(0);
}

std::string Connection::complaints() {
  const std::string_view said = trim(channel_->last_errors());
  return said.empty() ? "" : ": " + replace_all(said, "\r", "");
}

Message Connection::receive() {
  for (;;) {
    std::optional<Message> message = channel_->receive();
    if (!message) throw Error("connection-lost", "the connection ended early{}", complaints());
    if (message->is("failed")) {
      throw Error(name_of_failure(*message), "{}{}", message->text("message"),
                  message->get("see_errors").truthy() ? complaints() : "");
    }
    if (!message->is("log")) return std::move(*message);
    if (holds_log_) {
      held_log_.push_back(LogRelay::entry_in(*message));
    } else {
      log::write(LogRelay::entry_in(*message));
    }
  }
}

Message Connection::expect(std::string_view kind) {
  Message message = receive();
  if (!message.is(kind)) throw Error("node-failed", "the node said '{}' where '{}' was due", message.text("is"), kind);
  return message;
}

CommandResult await_command(Connection& connection) {
  constexpr int64_t kStatusOfTimeout = 124;
  const int64_t status = connection.expect("exited").number("status");
  return {static_cast<int>(status), status == kStatusOfTimeout, connection.channel().receive_rest()};
}

}  // namespace bunraku::rollout
