#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/schema.h"
#include "support/string_map.h"

namespace bunraku::ruby {

/// The schemas of modules' types, for compiles. One comes from the cache, and its type is not loaded, if the files of
/// the type and its providers do nothing but declare them: Bunraku::Types::Declarations judges that.
class StoredSchemas {
 public:
  /// Null if the file does not define the type.
  std::unique_ptr<TypeSchema> load(std::string_view name, const std::string& path);

 private:
  std::vector<std::string> provider_files(std::string_view type);

  std::optional<StringMap<std::vector<std::string>>> provider_directories_;  ///< By the name of their type.
};

/// Loads the types whose schemas came from the cache. False if there are none left.
bool load_skipped_types();

}  // namespace bunraku::ruby
