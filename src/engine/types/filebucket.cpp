#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/types/native_types.h"
#include "environment/settings.h"

namespace bunraku::engine {
namespace {

/// Only describes a bucket; files that name it do the rest. Its `path` is false for a bucket on a server.
class Filebucket final : public Resource {
 public:
  using Resource::Resource;

  void configure() override {
    if (declared("path").truthy()) optional_path(*this, "path");
  }

  Value get(std::string_view name) override {
    const Value value = declared(name);
    return name == "path" && value.is_undef() ? run().settings().value("clientbucketdir") : value;
  }
};

}  // namespace

constexpr TypeFactory kFilebucketType = make_type<Filebucket>;

}  // namespace bunraku::engine
