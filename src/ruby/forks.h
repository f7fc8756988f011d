#pragma once

#include <sys/types.h>

/// For a server's fork server, whose children then need not boot Ruby.
namespace bunraku::ruby {

/// Boots Ruby and loads the usual parts of `ruby/`, but no module's code. Ruby then lies dormant: `booted` stays false,
/// its signal handlers are taken out, and it wakes in the child that first needs it. Does nothing the second time, or
/// without Ruby, or if Ruby would start a thread, which a child's confinement would miss.
void boot_for_children();

/// `fork`, after which a dormant Ruby works in the child. Every child that may need Ruby must come from this.
pid_t fork_with_dormant_ruby();

}  // namespace bunraku::ruby
