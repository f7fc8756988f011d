#include "pipeline/node_context.h"

#include "catalog/core_types.h"
#include "catalog/schema.h"
#include "compiler/loading/type_loader.h"
#include "ruby/agent/facts.h"
#include "support/child.h"
#include "support/error.h"
#include "support/ranges.h"
#include "value/display.h"

namespace bunraku {

NodeContext::NodeContext(const Settings& settings, Options options)
    : settings_(settings),
      options_(std::move(options)),
      store_(open_store(settings, StoreAccess::Read)),
      classifier_(settings, *store_),
      request_{.role = options_.role,
               .node = options_.node,
               .environment = options_.environment.empty() ? settings.string("environment") : options_.environment,
               .facts = &facts_,
               .classifier = &classifier_.current(),
               .classification = Classification(),
               .store = store_.get()} {
  const bool classifies = options_.classify && rules_of(role()).classifier != roles::Unasked;
  if (request_.node.empty()) request_.node = own_name(classifies && settings.string("node_terminus") != "plain");
  if (classifies) classify();
  load_environment(request_.classification->environment);
  settle_clientcert(request_);
  std::vector<Classification::Class>& classes = request_.classification->classes;
  auto position = classes.begin();
  for (const std::string& name : options_.classes) position = classes.insert(position, {.name = name}) + 1;
}

std::string NodeContext::own_name(bool may_move) {
  const std::string fact = settings_.string("node_name_fact");
  if (fact.empty()) return settings_.string("node_name_value");
  const auto resolve = [&] {
    load_environment("");
    const Value* name = facts_.find(fact);
    if (name == nullptr) throw Error("node-name-fact", "node_name_fact names the fact '{}', which has no value", fact);
    return display(*name);
  };
  // The fact is that of the environment which the node starts in, whose Ruby must not stay if the node moves.
  return may_move ? call_in_child("the process that resolves node_name_fact", resolve) : resolve();
}

void NodeContext::classify() {
  Classification& classification = *request_.classification;
  // Only an inventory reads facts, and it chooses the environment without them.
  classification = request_.classifier->classify(request_.node, [&] {
    load_environment(request_.classifier->inventory()->chosen_environment(request_.node));
    settle_clientcert(request_);
    return &facts_;
  });
  if (options_.classified_classes) return;
  classification.classes.clear();
  classification.unlisted = false;
}

/// Only the first call counts. An empty `chosen` leaves the node in the environment that it asks for.
void NodeContext::load_environment(const std::string& chosen) {
  if (code_ != nullptr) return;
  if (!chosen.empty()) request_.environment = chosen;
  code_ = std::make_unique<LoadedEnvironment>(settings_, request_.environment, options_.code);
  if (options_.saved_facts) {
    facts_ = Facts::from_value(options_.saved_facts->facts);
    request_.facts_are = NodeRequest::FactsAre::Saved;
    request_.trusted = options_.saved_facts->trusted;
  } else if (options_.facts_file.empty()) {
    custom_facts_ = ruby::make_custom_facts(environment());
    facts_ = Facts::live(environment(), custom_facts_.get());
    request_.facts_are = NodeRequest::FactsAre::Fresh;
  } else {
    facts_ = Facts::from_file(options_.facts_file);
  }
  for (const auto& [fact, value] : options_.added_facts) facts_.set(display(fact), value);
}

CompiledNode NodeContext::compile(Store* writer) {
  request_.writer = writer;
  request_.noop = settings_.boolean("noop");
  return std::get<CompiledNode>(compile_node(settings_, request_, [&]() -> auto& { return *code_; }));
}

std::vector<std::string> NodeContext::resource_type_names() {
  std::vector<std::string> names = loader().types().ruby_types().names();
  for (const CoreType& core : core_types()) {
    if (!core.doc.empty()) names.emplace_back(core.name);
  }
  sort_unique(names);
  return names;
}

}  // namespace bunraku
