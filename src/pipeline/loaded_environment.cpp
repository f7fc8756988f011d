#include "pipeline/loaded_environment.h"

#include "environment/settings.h"
#include "pipeline/store_requests.h"
#include "ruby/host.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku {
namespace {

void forget_warnings() {
  log::forget_warnings();
  if (ruby::booted()) ruby::call(ruby::constant("Puppet::Util::Warnings"), "forget");
}

}  // namespace

LoadedEnvironment::LoadedEnvironment(const Settings& settings, std::string_view environment, const Options& options)
    : environment_(options.remote ? Environment(settings, Environment::Remote{environment})
                                  : Environment(settings, environment, options.version)) {
  if (!options.manifest.empty()) environment_.set_manifest(absolute_path(options.manifest));
  if (options.under_test) environment_.put_under_test();
  define_store_callbacks();
  ruby_ = make_ruby_host(environment_);
  // As in Puppet, the setting `code` beats any manifest.
  const std::string code = settings.string("code");
  const bool uses_setting = options.main.source == MainManifest::Source::Environment && !code.empty();
  loader_ = std::make_unique<Loader>(environment_, *ruby_, uses_setting ? MainManifest::of(code) : options.main);
}

LoadedEnvironment::~LoadedEnvironment() = default;

void LoadedEnvironment::set_main(MainManifest main) {
  loader_->set_main(std::move(main));
  forget_warnings();
}

void LoadedEnvironment::forget_compiles() {
  loader_->forget_names();
  forget_warnings();
}

}  // namespace bunraku
