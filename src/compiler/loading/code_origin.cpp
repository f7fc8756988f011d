#include "compiler/loading/code_origin.h"

#include <utility>
#include <vector>

#include "compiler/loader.h"
#include "support/input_log.h"
#include "syntax/type_expression.h"

namespace bunraku {

TypeRef CodeOrigin::find_type(std::string_view name) {
  TypeRef type = loader_.find_type(name);
  add_mention(name);
  return type;
}

TypeRef CodeOrigin::parse(std::string_view text) { return parse_type(text, this); }

void CodeOrigin::note_use() {
  uint64_t& noted_in = InputLog::for_ruby() ? noted_for_ruby_in_ : noted_in_;
  if (!InputLog::active() || std::exchange(noted_in, loader_.generation()) == loader_.generation()) return;
  if (!path_.empty()) InputLog::note_passing(Input::Contents, path_);
  // A copy, because finding one may add another.
  for (const std::string& name : std::vector(mentions_.begin(), mentions_.end())) loader_.find_type(name);
}

}  // namespace bunraku
