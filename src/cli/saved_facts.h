#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "store/store.h"

namespace bunraku::cli {

/// The facts of `node` in the directory that `--facts` names, or without that flag in the store. Nothing if the flag
/// names a file, or the store lacks the node. Throws Error if the directory does.
std::optional<NodeFacts> saved_facts_of(const Invocation& invocation, const std::string& node);

/// What `--facts` names, unless that is a directory.
std::optional<std::string> given_facts_file(const Invocation& invocation);

}  // namespace bunraku::cli
