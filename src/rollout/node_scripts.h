#pragma once

#include <string_view>

// All the shell code that runs on a node, for any POSIX sh. A script talks in the messages of channel.h.
namespace bunraku::rollout {

/// Reads a script and its arguments from standard input, and runs it. It passes through the user's login shell in
/// single quotes, so it has no newline, single quote, backslash or `!`.
extern const std::string_view kScriptLoader;
/// Stands before each script, and says "connected".
extern const std::string_view kScriptPrelude;

/// SECONDS NODE PROGRAM [ARGUMENT...]: says "exited" with a status, and then the program's output.
extern const std::string_view kCommandScript;
/// SECONDS PROGRAM [FLAG...]: the same for `agent`. An empty PROGRAM stands for bunraku, or else puppet.
extern const std::string_view kAgentScript;
/// PROGRAM PROTOCOL SYSTEM DIGEST [FLAG...]: becomes `bunraku receive`. If PROGRAM is empty and the node has none that
/// speaks PROTOCOL, nor the copy of DIGEST, it says "wants_program" and reads a line with a size, and a tar archive.
extern const std::string_view kReceiveScript;

}  // namespace bunraku::rollout
