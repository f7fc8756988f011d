#include "preview/catalog_diff/change.h"

#include "support/line_diff.h"

namespace bunraku::preview {

std::vector<std::string_view> changed_lines(const AttributeChange& attribute) {
  std::vector<std::string_view> lines = lines_with_ends(attribute.diff);
  std::erase_if(lines, [](std::string_view line) { return !line.starts_with('-') && !line.starts_with('+'); });
  return lines;
}

}  // namespace bunraku::preview
