#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "store/store.h"

namespace bunraku::cli {

/// The facts of `node` in the folder that `--facts` names, or without that flag in the store. Nothing if the flag names
/// a file, or the store lacks the node. Throws Error if the folder does.
std::optional<NodeFacts> saved_facts_of(const Invocation& invocation, const std::string& node);

/// What `--facts` names, unless that is a folder.
std::optional<std::string> given_facts_file(const Invocation& invocation);

}  // namespace bunraku::cli
