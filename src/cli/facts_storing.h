#pragma once

#include "cli/command.h"

// The actions of `facts` that write the store. The action's word has been taken.
namespace bunraku::cli {

int upload_facts(const Invocation& invocation);
int import_facts(const Invocation& invocation);

}  // namespace bunraku::cli
