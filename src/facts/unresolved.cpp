#include "facts/unresolved.h"

#include "facts/cloud/cloud_facts.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::facts {

Error unresolved_fact(std::string_view name) {
  Error error("fact-unresolved", "the fact '{}' needs a cloud's metadata service, which the node has not read", name);
  // The facts may be another machine's, so its settings are not known here.
  if (name == "ec2_userdata") {
    error.note(
        "if cloud_user_data is not set on the node, set it: true reads user data, which often holds secrets, "
        "and false leaves the fact undef");
  }
  error.note("if the node has asked the service, its log says what went wrong");
  error.note("if cloud_facts is not set there, set it: true asks the service, and false leaves such facts undef");
  if (!contains(cloud_fact_names(), name)) error.note("a custom fact that reads user data needs cloud_user_data too");
  return error.note("saved facts must then be gathered again");
}

void refuse_unresolved(const Value& container, const Value& key) {
  // Facts are frozen, and to look into any other hash might mean comparing it with its twin in Ruby.
  if (!key.is_string() || !container.is_hash() || !container.frozen()) return;
  const Value* names = container.as_hash().find(kUnresolvedFacts);
  if (names != nullptr && contains(names->array_or_empty(), key) && !container.as_hash().contains(key))
    throw unresolved_fact(key.as_string());
}

}  // namespace bunraku::facts
