#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace bunraku::engine {

/// How providers run programs: without HOME, USER and LOGNAME, and with errors merged into an excerpt of the output.
ProcessOptions command_options();
/// The same in the C locale and with all of the output, which is to be parsed.
ProcessOptions tool_options();

/// Runs a program and returns its output. Throws Error "tool-failed", quoting the arguments and the output, unless it
/// succeeds. A secret belongs in `options.input`.
std::string run_tool(const std::vector<std::string>& arguments, const ProcessOptions& options = tool_options());

/// The arguments for a command that a manifest wrote as one string, chosen as Ruby's `exec` does: its words if they
/// mean the same to a shell, otherwise /bin/sh -c and the string.
std::vector<std::string> command_arguments(std::string_view command);

/// A program's output as lines for the log, without empty ones at the end.
std::vector<std::string_view> output_lines(std::string_view output);

}  // namespace bunraku::engine
