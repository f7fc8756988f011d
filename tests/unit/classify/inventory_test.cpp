#include "classify/inventory.h"

#include <unistd.h>

#include "classify/classification.h"
#include "facts/facts.h"
#include "scratch_directory.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr auto kNoFacts = []() -> Facts* { return nullptr; };

std::string parameter_of(Inventory& inventory, std::string_view node, std::string_view key) {
  return to_json(inventory.node(node, kNoFacts).parameters.as_hash().get(key));
}

std::string places_of(const std::vector<InventoryNode::Origin>& origins) {
  std::string text;
  for (const auto& [name, location] : origins)
    text += fmt::format("{}={}:{} ", name, base_name(location.path()), location.line());
  return text;
}

struct OneAddress final : SavedFacts {
  Facts* facts_of(std::string_view node) override { return node == "db" ? &facts : nullptr; }
  Facts facts = Facts::from_value(parse_json(R"({"ip": "10.0.0.1"})"));
};

}  // namespace

TEST_CASE("a kept inventory sees edits after a refresh, and only then") {
  const ScratchDirectory directory;
  directory.put("classes/base.yml", "parameters: {port: 1}");
  directory.put("nodes/web.yml", "classes: [base]");
  Inventory inventory(directory.path());
  CHECK(parameter_of(inventory, "web", "port") == "1");

  directory.put("classes/base.yml", "parameters: {port: 2}");
  directory.put("nodes/more/db.yml");
  CHECK(parameter_of(inventory, "web", "port") == "1");
  inventory.refresh();
  CHECK(parameter_of(inventory, "web", "port") == "2");
  CHECK(inventory.node_names() == std::vector<std::string>{"db", "web"});

  directory.put("classes/base.yml", "parameters: {port: 3");
  inventory.refresh();
  CHECK(thrown_name([&] { parameter_of(inventory, "web", "port"); }) == "yaml-syntax");
  REQUIRE(unlink(directory.path("classes/base.yml").c_str()) == 0);
  inventory.refresh();
  CHECK(thrown_name([&] { parameter_of(inventory, "web", "port"); }) == "inventory-class-not-found");
  directory.put("reclass-config.yml", "{ignore_class_notfound: true, ignore_class_notfound_warning: false}");
  inventory.refresh();
  CHECK(parameter_of(inventory, "web", "port") == "null");
}

TEST_CASE("kept answers to queries follow other nodes' files and saved facts") {
  const ScratchDirectory directory;
  directory.put("nodes/web.yml", "parameters: {peers: '$[ exports:ip ]'}");
  directory.put("nodes/db.yml", "exports: {ip: fixed}");
  Inventory inventory(directory.path());
  OneAddress saved;
  inventory.use_saved_facts(&saved);
  CHECK(parameter_of(inventory, "web", "peers") == R"({"db":"fixed"})");

  directory.put("nodes/db.yml", "exports: {ip: '${facts:ip}'}");
  inventory.refresh();
  CHECK(parameter_of(inventory, "web", "peers") == R"({"db":"10.0.0.1"})");
  saved.facts.set("ip", Value::string("10.0.0.2"));
  inventory.refresh();
  CHECK(parameter_of(inventory, "web", "peers") == R"({"db":"10.0.0.2"})");
  directory.put("nodes/cache.yml", "exports: {ip: new}");
  inventory.refresh();
  CHECK(parameter_of(inventory, "web", "peers") == R"({"cache":"new","db":"10.0.0.2"})");
}

TEST_CASE("facts are asked for only when a file reads them") {
  const ScratchDirectory directory;
  directory.put("nodes/plain.yml", "parameters: {a: '${b}', b: 1}");
  directory.put("nodes/curious.yml", "parameters: {a: '${facts:ip}'}");
  Inventory inventory(directory.path());
  OneAddress saved;
  int asked = 0;
  const auto facts = [&] {
    ++asked;
    return &saved.facts;
  };
  CHECK_FALSE(inventory.node("plain", facts).reads_facts);
  CHECK_FALSE(inventory.membership("curious", facts).reads_facts);
  CHECK(asked == 0);
  CHECK(inventory.node("curious", facts).reads_facts);
}

TEST_CASE("a fingerprint changes with the node's file, any class and the configuration, and with nothing else") {
  const ScratchDirectory directory;
  directory.put("nodes/web.yml", "classes: [base]");
  directory.put("classes/base.yml");
  Inventory inventory(directory.path());
  const auto changes_with = [&](std::string_view file, std::string_view text) {
    const std::string before = inventory.fingerprint("web");
    directory.put(file, text);
    inventory.refresh();
    return inventory.fingerprint("web") != before;
  };
  CHECK_FALSE(changes_with("nodes/db.yml", "classes: [base]"));
  CHECK_FALSE(changes_with("nodes/web.yml", "classes: [base]"));
  CHECK(changes_with("nodes/web.yml", "classes: []"));
  CHECK(changes_with("classes/base.yml", "applications: [a]"));
  CHECK(changes_with("classes/new.yml", ""));
  CHECK(changes_with("reclass-config.yml", "class_mappings: ['* base']"));
}

TEST_CASE("origins lead from a class or a parameter to its lines") {
  const ScratchDirectory directory;
  directory.put("classes/unix.yml", "applications:\n- motd@zurich\nparameters:\n  motd::text: a\n");
  directory.put("classes/debian.yml", "\nclasses: [unix]\n");
  directory.put("nodes/web.yml", "classes: [debian]\nparameters:\n  ~motd::text: b\n");
  const InventoryNode node = Inventory(directory.path()).node("web", kNoFacts);
  CHECK(places_of(node.origins_of_puppet_class("motd::zurich")) == "unix=unix.yml:2 debian=debian.yml:2 =web.yml:1 ");
  CHECK(places_of(node.origins_of_parameter("motd::text")) == "=web.yml:3 unix=unix.yml:4 ");
  CHECK(node.origins_of_puppet_class("motd").empty());

  Classification classification = classification_of(node);
  classification.overlay(Hash().set("extra", Value()), Hash().set("motd::text", Value::string("c")));
  CHECK(classification.classes.back().name == "extra");
  CHECK(classification.keys.back().value == "c");
}

TEST_CASE("validation finds each fault once, in unused classes too") {
  const ScratchDirectory directory;
  directory.put("classes/shared.yml", "parameters: {a: '${absent}'}");
  directory.put("classes/unused.yml", "classes: ['by.${role}', gone]");
  directory.put("classes/broken.yml", "classes: [");
  directory.put("nodes/one.yml", "classes: [shared]");
  directory.put("nodes/two.yml", "classes: [shared]");
  directory.put("nodes/unseen.yml", "classes: ['${facts:role}']");
  std::string names;
  for (const Error& fault : Inventory(directory.path()).validate()) names += fmt::format("{} ", fault.name());
  CHECK(names == "inventory-missing-reference yaml-syntax inventory-class-not-found ");
}

}  // namespace bunraku
