#pragma once

#include "preview/check/node_checks.h"

namespace bunraku::preview {

// Where the compiles do not show the whole fleet's use, these spare whatever the code may yet turn out to use.

void report_unread_keys(Loader& loader, const Survey& survey, const Usage& usage, Findings& findings);
void report_unused_classes(const Survey& survey, const Usage& usage, Findings& findings);

}  // namespace bunraku::preview
