#pragma once

#include <string_view>

#include "support/error.h"
#include "value/value.h"

/// A fact is unresolved if the node has it, as far as can be told, and its value was not gathered. Code that reads one
/// fails, since undef would give a wrong catalog. The names travel with the other facts, to a server, a store or a
/// file.
namespace bunraku::facts {

/// The fact that lists them. It is absent if there are none.
constexpr std::string_view kUnresolvedFacts = "bunraku_unresolved_facts";

Error unresolved_fact(std::string_view name);

/// For a key that `container` lacks: throws if that is `$facts`, and lists the key as unresolved.
void refuse_unresolved(const Value& container, const Value& key);

}  // namespace bunraku::facts
