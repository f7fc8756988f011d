#include "pipeline/compile_node.h"

#include <malloc.h>

#include "catalog/wire.h"
#include "ruby/vm.h"
#include "scratch_directory.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

struct CollectedWarnings final : log::Sink {
  void write(const log::Entry& entry) override { count += entry.level == log::Level::Warning ? 1 : 0; }
  int count = 0;
};

/// Ruby serves one environment in a process, so all the cases share this one.
struct SharedSite {
  explicit SharedSite(const ScratchDirectory& directory) : scratch(directory) {
    for (const char* name : {"confdir", "codedir", "vardir"}) settings.set(name, scratch.path(name));
    settings.set("vendormoduledir", "");
    scratch.put("codedir/environments/other/manifests/site.pp");
    put("manifests/init.pp", "class m { notify { 'm': message => 'from the module' } }");
    put("manifests/calls.pp", "class m::calls { notify { 'calls': message => helper() } }");
    put("manifests/checks.pp", "class m::checks { notify { 'checks': message => String(1 =~ Optional[Local]) } }");
    put("manifests/warns.pp", "class m::warns { notify { 'warns': message => $absent } }");
    put("types/wrapped.pp", "type M::Wrapped = Variant[Local, Undef]");
    put("types/tree.pp", "type M::Tree = Array[M::Tree]");
    put("lib/puppet/functions/m/typed.rb",
        "Puppet::Functions.create_function(:'m::typed') { dispatch(:run) { param 'Local', :x }; def run(x) = x }");
    put("lib/puppet/functions/m/loads.rb",
        "$loads = ($loads || 0) + 1\nPuppet::Functions.create_function(:'m::loads') { def loads = $loads }");
    put("lib/puppet/functions/m/warn.rb",
        "Puppet::Functions.create_function(:'m::warn') { def warn = Puppet.deprecation_warning('old') }");
    code.emplace(settings, "production");
  }

  void put(const std::string& path, std::string_view text) const {
    scratch.put("codedir/environments/production/modules/m/" + path, text);
  }

  std::variant<CompiledNode, OtherEnvironment> compile(NodeRequest request, std::string main) {
    code->set_main(MainManifest::of(std::move(main)));
    facts = Facts();
    request.node = "web.example.com";
    request.environment = "production";
    if (request.facts == nullptr) request.facts = &facts;
    return compile_node(settings, std::move(request), [&]() -> auto& { return *code; });
  }

  /// The message of the last resource, or the name of the error.
  std::string message_of(std::string main, NodeRequest request = {.role = Role::Spec}) {
    try {
      const auto result = compile(std::move(request), std::move(main));
      const Value resources = catalog_to_data(std::get<CompiledNode>(result).catalog).get("resources");
      return display(resources.as_array().back().get("parameters").get("message"));
    } catch (const Error& error) {
      return std::string(error.name());
    }
  }

  const ScratchDirectory& scratch;
  Settings settings;
  Facts facts;
  std::optional<LoadedEnvironment> code;
};

SharedSite& shared_site() {
  static const ScratchDirectory directory;
  // Never destroyed, since that would be after Ruby has ended.
  static auto* const site = new SharedSite(directory);
  return *site;
}

std::string notify(std::string_view expression) { return fmt::format("\nnotify {{ n: message => {} }}", expression); }

}  // namespace

TEST_CASE("nothing that one main manifest defines is left in the next") {
  SharedSite& site = shared_site();
  CHECK(site.message_of("class a { notify { a: message => 1 } } include a") == "1");
  CHECK(site.message_of("class a { notify { a: message => 2 } } include a") == "2");
  CHECK(site.message_of("include a") == "unknown-class");
  CHECK(site.message_of("define d { notify { d: message => $title } } d { x: }") == "x");
  CHECK(site.message_of("d { x: }") == "unknown-resource-type");
  CHECK(site.message_of(notify("D")) == "unknown-type");
  CHECK(site.message_of("node other { }") == "no-node-definition");
  CHECK(site.message_of(notify("'no nodes'")) == "no nodes");
  CHECK(site.message_of("class a { } class a { }") == "already-defined");
  CHECK(site.message_of("}") != "");
  CHECK(site.message_of(notify("'after errors'")) == "after errors");
}

TEST_CASE("a main manifest hides a module's class or a function only while it lasts") {
  SharedSite& site = shared_site();
  for (int round = 0; round < 2; ++round) {
    CHECK(site.message_of("include m") == "from the module");
    CHECK(site.message_of("class m { notify { m: message => 'from main' } } include m") == "from main");
    CHECK(site.message_of(notify("upcase(a)")) == "A");
    CHECK(site.message_of("function upcase($x) { own }" + notify("upcase(a)")) == "own");
  }
}

TEST_CASE("kept module code resolves a main manifest's names afresh") {
  SharedSite& site = shared_site();
  CHECK(site.message_of("function helper() { 1 } include m::calls") == "1");
  CHECK(site.message_of("function helper() { 2 } include m::calls") == "2");
  CHECK(site.message_of("include m::calls") == "unknown-function");

  CHECK(site.message_of("type Local = Integer include m::checks") == "true");
  CHECK(site.message_of("type Local = String include m::checks") == "false");
  CHECK(site.message_of("include m::checks") == "unknown-type");

  for (const std::string use : {"String(1 =~ M::Wrapped)", "String(m::typed(1) == 1)"}) {
    const std::string refused = contains(use, "typed") ? "bad-arguments" : "false";
    CHECK(site.message_of(notify(use)) != "true");
    CHECK(site.message_of("type Local = Integer" + notify(use)) == "true");
    CHECK(site.message_of("type Local = String" + notify(use)) == refused);
    CHECK(site.message_of("type Local = Integer" + notify(use)) == "true");
    CHECK(site.message_of(notify(use)) != "true");
  }
}

TEST_CASE("modules' files are not read again for a new main manifest") {
  SharedSite& site = shared_site();
  site.put("manifests/kept.pp", "class m::kept { notify { kept: message => m::loads() } }");
  const std::string loads = site.message_of("include m::kept");
  site.put("manifests/kept.pp", "}");
  CHECK(site.message_of("class own { } type Own = String include m::kept") == loads);
}

TEST_CASE("a warning that is given once is given again for a new main manifest") {
  SharedSite& site = shared_site();
  for (const char* main : {"include m::warns", "include m::warns", "m::warn() m::warn()", "m::warn() m::warn()"}) {
    const CollectedWarnings warnings;
    site.message_of(main);
    CHECK(warnings.count == 1);
  }
}

TEST_CASE("main manifests are freed") {
  SharedSite& site = shared_site();
  const auto compile_many = [&](int first) {
    for (int number = first; number < first + 500; ++number) {
      const std::string main = fmt::format(
          "# {}\ntype Own = Integer[{}] function f(Own $x) {{ $x }} class c(M::Tree $t = []) {{ }} include c, m",
          std::string(2000, 'x'), number);
      REQUIRE(site.message_of(main + notify(fmt::format("f({})", number))) == std::to_string(number));
      REQUIRE(site.message_of(main + "}") != "");
    }
    return mallinfo2().uordblks;
  };
  const size_t before = compile_many(0);
  CHECK(compile_many(500) < before + 20'000);
}

TEST_CASE("a role decides clientcert, $trusted and $server_facts") {
  SharedSite& site = shared_site();
  const auto seen = [&](Role role, NodeRequest::FactsAre facts_are, const Value& clientcert) {
    Facts facts;
    if (!clientcert.is_undef()) facts.set("clientcert", clientcert);
    const std::unique_ptr<Store> store = open_store(site.settings, StoreAccess::Read);
    return site.message_of(
        notify("join([$facts[clientcert], $trusted[certname], 'serverversion' in $server_facts], ' ')"),
        {.role = role,
         .facts = &facts,
         .facts_are = facts_are,
         .classification = Classification(),
         .store = store.get(),
         .noop = true});
  };
  using enum NodeRequest::FactsAre;
  const Value claimed = Value::string("db");
  CHECK(seen(Role::Apply, Fresh, claimed) == "db db false");
  CHECK(seen(Role::Compile, Given, claimed) == "db web.example.com true");
  CHECK(seen(Role::Compile, Given, {}) == " web.example.com true");
  CHECK(seen(Role::Preview, Saved, {}) == "web.example.com web.example.com true");
  CHECK(seen(Role::Lookup, Given, {}) == "  false");
  CHECK(seen(Role::Rollout, Fresh, claimed) == "web.example.com web.example.com true");
}

TEST_CASE("a classifier moves a node to another environment, except in a preview") {
  const auto compile_as = [](Role role) {
    return shared_site().compile({.role = role, .classification = Classification{.environment = "other"}}, "");
  };
  CHECK(std::get<OtherEnvironment>(compile_as(Role::Compile)).name == "other");
  CHECK(std::get<CompiledNode>(compile_as(Role::Preview)).catalog.environment == "production");
}

TEST_CASE("a process that has run one environment's Ruby refuses another") {
  SharedSite& site = shared_site();
  CHECK(site.message_of(notify("inline_template('<%= 1 + 1 %>')")) == "2");
  CHECK(thrown_name([&] { const LoadedEnvironment other(site.settings, "other"); }) == "environment-second");
  CHECK(site.message_of(notify("inline_template('<%= Puppet.lookup(:current_environment) %>')")) == "production");
}

}  // namespace bunraku
