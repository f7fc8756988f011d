#include "environment/own_runtime.h"
#include "facts/core/parsing.h"
#include "facts/core/resolvers.h"
#include "support/process.h"
#include "support/shared_library.h"

namespace bunraku::facts {

void resolve_software(const Machine& machine, Hash& out) {
  const PuppetRelease release = machine.release();
  // A daemon reads its release once, and the package may have been upgraded since.
  const std::string package = machine.read("/opt/puppetlabs/puppet/VERSION").value_or(release.aio_version);
  put(out, "aio_agent_version", captured(package, R"(\A(\d+(?:\.\d+){1,3}))"));
  put(out, "facterversion", release.facter_version);
  put(out, "path", environment_variable("PATH").value_or(""));

  // The build asked the Ruby that we embed, so that reading this fact need not start it.
  Hash ruby;
  put(ruby, "platform", BUNRAKU_RUBY_PLATFORM);
  put(ruby, "sitedir", own_runtime_path(BUNRAKU_RUBY_SITEDIR_BELOW_PREFIX).value_or(BUNRAKU_RUBY_SITEDIR));
  put(ruby, "version", BUNRAKU_RUBY_VERSION);
  put_with_aliases(out, "ruby", std::move(ruby));
}

void resolve_augeas(const Machine& /*machine*/, Hash& out) {
  const SharedLibrary library("libaugeas.so.0");
  if (!library) return;
  const auto open_tree = library.function<void*(const char*, const char*, unsigned)>("aug_init");
  const auto get = library.function<int(void*, const char*, const char**)>("aug_get");
  const auto close_tree = library.function<void(void*)>("aug_close");

  // AUG_NO_LOAD and AUG_NO_MODL_AUTOLOAD: loading the lenses and files would take a second.
  constexpr unsigned kLoadNothing = (1U << 5) | (1U << 6);
  void* tree = open_tree("/", nullptr, kLoadNothing);
  if (tree == nullptr) return;
  const char* version = nullptr;
  Hash augeas;
  if (get(tree, "/augeas/version", &version) == 1 && version != nullptr) put(augeas, "version", version);
  close_tree(tree);
  put_with_aliases(out, "augeas", std::move(augeas));
}

}  // namespace bunraku::facts
