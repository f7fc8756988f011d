#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/wording.h"

namespace bunraku::preview {

/// Why a node has a value or a resource. Values are plain data that is fit to be shown, and paths are from the
/// repository's root.
struct Answer {
  static constexpr std::string_view kSensitive = "(Sensitive)";

  /// One source of a value.
  struct Source {
    enum class Standing : uint8_t { Won, Merged, Lost };
    Standing standing = Standing::Lost;
    FileLine location;
    std::string origin;  ///< "a resource default".
    std::optional<Value> value;
  };

  /// A key, a parameter or an attribute.
  struct Setting {
    std::string name;
    Value value;
    std::vector<Source> sources;  ///< The strongest first.
    std::string merge;            ///< The strategy, and who chose it, if Hiera merged the value.

    void hide_source_values();
  };

  /// One step towards the thing.
  struct Step {
    std::string what;  ///< "Class[Role::Web]", "inventory class web".
    std::string how;   ///< "included", "declared".
    FileLine location;
  };

  std::string node;
  std::string subject;
  /// For a key or a parameter.
  std::optional<Setting> setting;
  std::vector<FileLine> lookups;
  /// For a resource or a class.
  std::vector<Step> chain;   ///< From the node down to the thing itself.
  std::vector<Step> others;  ///< What else includes or realizes it.
  std::vector<Setting> attributes;
  std::vector<std::string> remarks;
  /// The compile's error, if it failed, in which case this is what was known by then.
  std::string failure;

  /// Hides whatever this answer, which real eyaml values gave, does not share with the `control`; and `secrets`,
  /// wherever they are. See EncryptedValues.
  void conceal_derived(const Answer& control, const Array& secrets);
  std::string to_text() const;
  Value to_data() const;
};

}  // namespace bunraku::preview
