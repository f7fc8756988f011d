#include "pipeline/node_context.h"

#include <algorithm>

#include "catalog/core_docs.h"
#include "catalog/schema.h"
#include "compiler/loading/type_loader.h"
#include "compiler/node_variables.h"
#include "ruby/agent/facts.h"
#include "support/error.h"
#include "value/display.h"

namespace bunraku {

NodeContext::NodeContext(const Settings& settings, Options options)
    : options_(std::move(options)),
      store_(open_store(settings, StoreAccess::Read)),
      saved_facts_(settings, *store_),
      classifier_(settings) {
  classifier_.use_saved_facts(&saved_facts_);
  if (options_.environment.empty()) options_.environment = settings.string("environment");
  const bool name_needs_facts = options_.node.empty() && !settings.string("node_name_fact").empty();
  if (name_needs_facts) open_environment(settings, options_.environment);
  if (options_.node.empty()) options_.node = own_name(settings);
  if (options_.classify) {
    // The modules that define facts are those of the environment that the node starts in.
    classification_ = classifier_.classify(options_.node, [&] {
      if (code_ == nullptr) open_environment(settings, options_.environment);
      return &facts_;
    });
  }

  const std::string wanted = classification_.environment.empty() ? options_.environment : classification_.environment;
  if (code_ == nullptr || environment().name() != wanted) open_environment(settings, wanted);
}

NodeContext::~NodeContext() = default;

void NodeContext::open_environment(const Settings& settings, std::string_view name) {
  code_ =
      std::make_unique<LoadedEnvironment>(settings, name, LoadedEnvironment::Options{options_.manifest, options_.code});
  if (options_.stored_facts) {
    facts_ = Facts::from_value(options_.stored_facts->facts);
  } else if (options_.facts_file.empty()) {
    custom_facts_ = ruby::make_custom_facts(environment());
    facts_ = Facts::live(environment(), custom_facts_.get());
    facts_.add_client_facts(settings);
  } else {
    facts_ = Facts::from_file(options_.facts_file);
  }
  for (const auto& [fact, value] : options_.added_facts) facts_.set(display(fact), value);
}

std::string NodeContext::own_name(const Settings& settings) {
  const std::string fact = settings.string("node_name_fact");
  if (fact.empty()) return settings.string("node_name_value");
  const Value* name = facts_.find(fact);
  if (name == nullptr) throw Error("node-name-fact", "node_name_fact names the fact '{}', which has no value", fact);
  return display(*name);
}

std::vector<std::string> NodeContext::resource_type_names() {
  std::vector<std::string> names = loader().types().ruby_types().names();
  for (std::string& core : core_type_names()) {
    if (find_core_docs(core)) names.push_back(std::move(core));
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::unique_ptr<Compiler> NodeContext::make_compiler() {
  Classification classification = classification_;
  if (!options_.classified_classes) {
    classification.classes.clear();
    classification.unlisted = false;
  }
  auto place = classification.classes.begin();
  for (const std::string& name : options_.classes) place = classification.classes.insert(place, {.name = name}) + 1;
  NodeData node = classified_node(environment().settings(), options_.node, facts_, classification);
  if (!options_.as_server) {
    node.server_facts = {};
    if (const Value* certname = facts_.find("clientcert")) node.trusted = local_trusted_data(display(*certname));
  }
  if (options_.stored_facts) node.trusted = options_.stored_facts->trusted;
  node.store = store_.get();
  return std::make_unique<Compiler>(loader(), std::move(node));
}

}  // namespace bunraku
