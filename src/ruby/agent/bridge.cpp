#include "ruby/agent/bridge.h"

#include "environment/environment.h"
#include "facts/facts.h"
#include "ruby/agent/extensions.h"
#include "ruby/agent/facts.h"
#include "ruby/context.h"
#include "support/error.h"
#include "value/nested.h"

namespace bunraku::ruby {
namespace {

constexpr int kPositionBits = 32;

}  // namespace

/// A run that applies nothing.
class Bridge::SpareRun final : engine::FileSource {
 public:
  SpareRun(const Environment& environment, Facts& facts)
      : extensions_(make_extensions(environment)),
        run_({.settings = environment.settings(), .facts = facts, .files = *this, .extensions = extensions_.get()}),
        bridge_(*newest_) {
    newest_ = nullptr;
  }

  Bridge& bridge() const { return bridge_; }

 private:
  std::optional<std::string> locate(std::string_view /*server*/, std::string_view /*path*/) override { return {}; }

  std::unique_ptr<engine::Extensions> extensions_;
  engine::Run run_;
  Bridge& bridge_;
};

Bridge& Bridge::current() {
  if (active() != nullptr) return *active();
  // Never destroyed at exit, since it holds Ruby objects and Ruby may have gone by then.
  static auto& spare = *new std::optional<SpareRun>();
  Facts& facts = facts_in_use();
  if (!spare || &spare->bridge().run().facts() != &facts) spare.emplace(used_environment(), facts);
  return spare->bridge();
}

Bridge::~Bridge() {
  if (newest_ == this) newest_ = outer_;
}

Value Bridge::identify(const engine::Resource* resource) const {
  if (resource == nullptr) return {};
  return Value::integer((serial_ << kPositionBits) + static_cast<int64_t>(resource->id()));
}

Value Bridge::identify(const std::vector<engine::Resource*>& resources) const {
  return array_from(resources, [&](engine::Resource* resource) { return identify(resource); });
}

engine::Resource& Bridge::resource(const Value& id) const {
  const auto position = static_cast<size_t>(id.integer_or() - (serial_ << kPositionBits));
  if (position >= run_.size()) throw Error("ruby-stale-resource", "Ruby code used a resource from outside this run");
  return run_[static_cast<ResourceId>(position)];
}

std::vector<engine::Resource*> Bridge::resources(const Value& ids) const {
  return vector_of<engine::Resource*>(ids.as_array(), [&](const Value& id) { return &resource(id); });
}

Value parameters_of(const engine::Resource& resource) {
  Hash parameters;
  for (const auto& [name, value] : resource.declaration().parameters) parameters.set(name.view(), value.fresh_copy());
  return Value::hash(std::move(parameters));
}

}  // namespace bunraku::ruby
