#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/non_copyable.h"
#include "support/process.h"
#include "value/value.h"

namespace bunraku::engine {

/// Sets variables for every program that is run until the end of the scope, a module's Ruby included.
class ScopedToolVariables : NonCopyable {
 public:
  /// Each is NAME=value.
  explicit ScopedToolVariables(const std::vector<std::string>& assignments);
  ~ScopedToolVariables();

 private:
  size_t first_;
};

/// How providers run programs: without HOME, USER and LOGNAME, and with errors merged into an excerpt of the output.
ProcessOptions command_options();
/// The same in the C locale and with all of the output, which is to be parsed.
ProcessOptions tool_options();

/// Runs a program and returns its output. Throws Error "tool-failed", quoting the arguments and the output, unless it
/// succeeds. A secret belongs in `options.input`.
std::string run_tool(const std::vector<std::string>& arguments, const ProcessOptions& options = tool_options());

/// Lets a module's child of a native provider run that provider's tools. It gives the output, or else nothing, and then
/// the arguments are run as it leaves them. Tools that are given input are not offered.
using ToolDelegate = std::function<std::optional<std::string>(std::vector<std::string>&, const ProcessOptions&)>;
/// The one that `run_tool` asks; empty but for the length of a call from such a child.
ToolDelegate& tool_delegate();

/// The program that a command starts, which is a string or an array of arguments.
std::string program_of(const Value& command);
/// Throws Error unless `program` can be run, by its absolute path or from `search_path`. `shown` is its name in errors.
void require_program(const std::string& program, std::string_view search_path, std::string_view shown);

/// The arguments for a command that a manifest wrote as one string, chosen as Ruby's `exec` does: its words if they
/// mean the same to a shell, otherwise /bin/sh -c and the string.
std::vector<std::string> command_arguments(std::string_view command);

/// A program's output as lines for the log, without empty ones at the end.
std::vector<std::string_view> output_lines(std::string_view output);

}  // namespace bunraku::engine
