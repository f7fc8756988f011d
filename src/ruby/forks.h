#pragma once

#include <sys/types.h>

/// For a process whose children are not to boot Ruby: a server's fork server, and the runner of specs.
namespace bunraku::ruby {

/// Boots Ruby and loads the usual parts of `ruby/`, but no module's code. Ruby then lies dormant: `booted` stays false,
/// its signal handlers are taken out, and it wakes in the child that first needs it. Does nothing the second time, or
/// without Ruby, or if Ruby would start a thread, which a child's confinement would miss.
void boot_for_children();

/// `fork`, after which a dormant or running Ruby works in the child. Every child that may need Ruby must come from
/// this.
pid_t fork_with_ruby();

}  // namespace bunraku::ruby
