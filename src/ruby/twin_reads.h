#pragma once

#include <cstdint>

#include "ruby/twins.h"
#include "value/twinned.h"

/// How native code sees what Ruby has changed.
///
/// CRuby cannot report a write: a method of our own on a twin is passed by when C code writes (StringIO, `pack` with a
/// buffer, a bound method), and shows in Marshal. So twins are plain objects that nothing watches, and a container is
/// compared with its twin when it is read, one level at a time. A call into Ruby compares nothing.
namespace bunraku::ruby {

/// A number that changes whenever Ruby code may have run.
uint64_t ruby_turn();
/// For each place where control comes back from Ruby.
void note_ruby_ran();

/// Whether Ruby runs on behalf of a read, which refers to a twin meanwhile.
bool is_reading_twin();

const TwinReader& twin_reader();

/// Makes the container's own elements, or keys and values, those of its twin. Throws Error if it would contain itself.
void refresh_twin(Twin& twin);

}  // namespace bunraku::ruby
