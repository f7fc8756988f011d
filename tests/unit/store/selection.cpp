#include "store/selection.h"

#include "environment/settings.h"
#include "scratch_store.h"
#include "store/memberships.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// Three nodes in the store, of which the inventory lists one, and two more that only the inventory knows.
struct SelectionSite {
  SelectionSite() {
    store.put_facts("web1", R"({"os": {"family": "Debian"}, "cores": 4, "roles": ["web", "cache"], "virtual": true})");
    store.put_facts("web2", R"({"os": {"family": "RedHat"}, "cores": 8})");
    store.put_facts("db1", R"({"os": {"family": "Debian"}})");
    Catalog catalog = sample_catalog("db1", {sample_resource("Class", "Postgresql::Server")});
    catalog.environment = "staging";
    store->put_catalog(catalog);
    store.directory.put("inventory/classes/unix.yml", "applications: [ntp, motd@zurich]");
    store.directory.put("inventory/classes/Debian.yml", "classes: [unix]");
    store.directory.put("inventory/nodes/web1.yml", "classes: ['${facts:os:family}']");
    store.directory.put("inventory/nodes/new.yml", "classes: [unix]\nenvironment: testing\napplications: ['~ntp']");
    store.directory.put("inventory/nodes/bare.yml", "{}");
    settings.set("inventory", store.directory.path("inventory"));
  }

  std::string select(std::string_view yaml, const std::string& facts_directory = "") const {
    return join(
        KnownNodes(settings, *store, facts_directory).select(NodeSelection::from_data(parse_yaml(yaml, "plan"))), " ");
  }

  ScratchStore store;
  Settings settings;
};

}  // namespace

TEST_CASE("nodes are selected by name, fact, class and environment") {
  const SelectionSite site;
  constexpr std::pair<const char*, const char*> kCases[] = {
      {"{}", "bare db1 new web1 web2"},
      {"[web*, 'db?', '!*2']", "db1 web1"},
      {"not: web*", "bare db1 new"},
      {"fact: os.family=Debian", "db1 web1"},
      {"fact: {os.family: Debian, cores: 4}", "web1"},
      {"{name: web*, fact: os.family!=Debian}", "web2"},
      {"fact: [roles=cache, roles.0=web, virtual=true]", "web1"},
      {"fact: cores", "web1 web2"},
      {"fact: os.family=Red*", "web2"},
      {"fact: trusted.certname=db1", "db1"},
      {"class: unix", "new web1"},
      {"class: Debian", "web1"},
      {"class: ntp", "web1"},
      {"class: [motd@zurich, 'motd::zurich']", "new web1"},
      {"class: 'Postgresql::Server'", "db1"},
      {"not: {class: [unix, 'postgresql::server']}", "bare web2"},
      {"environment: [staging, testing]", "db1 new"},
      {"not: {environment: production}", "db1 new"},
  };
  for (const auto& [selector, expected] : kCases) {
    CHECK_MESSAGE(site.select(selector) == expected, std::string(selector));
  }
  site.store->deactivate("web1");
  CHECK(site.select("web*") == "web2");
}

TEST_CASE("the store alone selects by a fact, in order, and not a node that is deactivated") {
  const SelectionSite site;
  const auto select = [&](std::string_view yaml) {
    const Settings settings;
    return join(KnownNodes(settings, *site.store).select(NodeSelection::from_data(parse_yaml(yaml, "plan"))), " ");
  };
  CHECK(select("fact: os.family=Debian") == "db1 web1");
  CHECK(select("fact: [cores, os.family=Debian]") == "web1");
  CHECK(select("{fact: cores, name: '*2'}") == "web2");
  CHECK(select("fact: cores!=4") == "db1 web2");
  CHECK(select("not: {fact: cores}") == "db1");
  site.store->deactivate("web1");
  CHECK(select("fact: os.family=Debian") == "db1");
}

TEST_CASE("a selector that is malformed is refused, and does not mean every node") {
  const SelectionSite site;
  for (const char* yaml : {"class: []", "class:", "[]", "fact: '=x'", "name: ''", "class: {a: b}"}) {
    CHECK_MESSAGE(thrown_name([&] { site.select(yaml); }) == "selector-malformed", std::string(yaml));
  }
  CHECK(thrown_name([&] { site.select("clas: unix"); }) == "selector-unknown");
}

TEST_CASE("a selection can be saved and described") {
  const NodeSelection selection =
      NodeSelection::from_data(parse_yaml("{name: web*, not: {class: a, name: b}}", "plan"));
  CHECK(NodeSelection::from_data(selection.to_data()).describe() == "web* --not b --not-class a");
}

TEST_CASE("a directory of facts stands in for the store's") {
  const SelectionSite site;
  site.store.directory.put("facts/web2.json", R"({"os": {"family": "Debian"}})");
  site.store.directory.put("facts/saved.yaml", "name: web1\nvalues: {os: {family: Debian}}");
  site.store.directory.put("facts/README", "not facts");
  CHECK(site.select("fact: os.family=Debian", site.store.directory.path("facts")) == "web1 web2");
  CHECK(site.select("class: unix", site.store.directory.path("facts")) == "web1");
}

TEST_CASE("a stored classification is used only while its files and facts are unchanged") {
  const SelectionSite site;
  const auto keep = [&](const std::string& node, bool reads_facts) {
    Inventory inventory(site.store.directory.path("inventory"));
    keep_membership(*site.store, inventory, {.name = node, .classes = {"remembered"}, .reads_facts = reads_facts},
                    site.store->find_facts(node).value_or(NodeFacts()).facts);
  };
  keep("web1", true);
  keep("new", false);
  CHECK(site.select("class: remembered") == "new web1");
  site.store.put_facts("new", "{}");
  site.store.put_facts("web1", R"({"os": {"family": "Debian"}})");
  CHECK(site.select("class: remembered") == "new");
  site.store.directory.put("inventory/classes/unix.yml", "applications: [chrony]");
  CHECK(site.select("class: remembered") == "");
  CHECK(site.select("class: chrony") == "new web1");
}

}  // namespace bunraku
