#include "facts/unresolved.h"

#include "support/text.h"

namespace bunraku::facts {

Error unresolved_fact(std::string_view name) {
  Error error("fact-unresolved", "the fact '{}' needs a cloud's metadata service, which the node has not read", name);
  error.note("set cloud_facts on the node: true asks the service, and false leaves such facts undef");
  if (name == "ec2_userdata") error.note("user data often holds secrets, so it needs cloud_user_data as well");
  return error.note("if that is done, the node's log says what went wrong; saved facts must be gathered again");
}

void refuse_unresolved(const Value& container, const Value& key) {
  // Facts are frozen, and to look into any other hash might mean comparing it with its twin in Ruby.
  if (!key.is_string() || !container.is_hash() || !container.frozen()) return;
  const Value* names = container.as_hash().find(kUnresolvedFacts);
  if (names != nullptr && contains(names->array_or_empty(), key) && !container.as_hash().contains(key))
    throw unresolved_fact(key.as_string());
}

}  // namespace bunraku::facts
