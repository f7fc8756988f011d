#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/non_copyable.h"
#include "support/string_map.h"
#include "value/type.h"

namespace bunraku {

class Loader;

/// The file of a function or a type that stays loaded, and the types that it has been found to mention. A compile that
/// uses it reads none of those again, so the InputLog learns of them from here.
class CodeOrigin final : public TypeResolver, private NonCopyable {
 public:
  CodeOrigin(Loader& loader, std::string path) : loader_(loader), path_(std::move(path)) {}

  /// These ask the Loader, and remember the names.
  TypeRef find_type(std::string_view name) override;
  TypeRef parse(std::string_view text) override;

  void add_mention(std::string_view name) { mentions_.emplace(name); }
  /// Tells the InputLog, once for each `Loader::forget_names`.
  void note_use();

 private:
  Loader& loader_;
  std::string path_;
  StringSet mentions_;
  uint64_t noted_in_ = 0;
  uint64_t noted_for_ruby_in_ = 0;
};

}  // namespace bunraku
