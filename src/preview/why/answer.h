#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "value/value.h"

namespace bunraku::preview {

/// Why a node has a value or a resource. Values are plain data that is fit to be shown, and paths are from the
/// repository's root.
struct Answer {
  struct Place {
    std::string file;  ///< Empty if there is none.
    uint32_t line = 0;
  };

  /// One place that gives a value.
  struct Source {
    enum class Standing : uint8_t { Won, Merged, Lost };
    Standing standing = Standing::Lost;
    Place place;
    std::string origin;  ///< "a resource default".
    std::optional<Value> value;
  };

  /// A key, a parameter or an attribute.
  struct Setting {
    std::string name;
    Value value;
    std::vector<Source> sources;  ///< The strongest first.
    std::string merge;            ///< The strategy, and who chose it, if Hiera merged the value.
  };

  /// One step towards the thing.
  struct Step {
    std::string what;  ///< "Class[Role::Web]", "inventory class web".
    std::string how;   ///< "included", "declared".
    Place place;
  };

  std::string node;
  std::string subject;
  /// For a key or a parameter.
  std::optional<Setting> setting;
  std::vector<Place> lookups;
  /// For a resource or a class.
  std::vector<Step> chain;   ///< From the node down to the thing itself.
  std::vector<Step> others;  ///< What else includes or realizes it.
  std::vector<Setting> attributes;
  std::vector<std::string> remarks;
  /// The compile's error, if it failed, in which case this is what was known by then.
  std::string failure;

  std::string to_text() const;
  Value to_data() const;
};

}  // namespace bunraku::preview
