// Built-ins that call other functions or leave the code that is running.

#include "compiler/call.h"
#include "compiler/compiler.h"
#include "compiler/deferred.h"
#include "support/error.h"

namespace bunraku {
namespace {

Value call_by_name(Call& call) {
  return call.scope.call(call.string(0), call.arguments.subspan(1), call.block, call.location);
}

Value call_deferred(Call& call) { return resolve_deferred(call.arg(0), call.compiler().top_scope()); }

Value jump_break(Call& call) { throw BreakJump{call.location}; }

Value jump_next(Call& call) { throw NextJump{call.arg(0), call.location}; }

Value jump_return(Call& call) { throw ReturnJump{call.arg(0), call.location}; }

Value reject_import(Call& /*call*/) {
  throw Error("import-removed", "import was removed in Puppet 4")
      .note(
          "put the files in the manifests directory, where every .pp file is read, or move their classes into modules");
}

constexpr Builtin kControlBuiltins[] = {
    {"break", "", jump_break, "Ends the innermost iteration."},
    {"call", "String $function_name, Any *$arguments, Callable &$block?", call_by_name, "Calls a function by name."},
    {"call", "Deferred $deferred", call_deferred},
    {"import", "Any *$patterns", reject_import, "An error: every file of the manifests directory is read without it."},
    {"next", "Any $value?", jump_next, "Ends this turn of a lambda with a value."},
    {"return", "Any $value?", jump_return, "Leaves a function, class or defined type."},
};

}  // namespace

std::span<const Builtin> control_builtins() { return kControlBuiltins; }

}  // namespace bunraku
