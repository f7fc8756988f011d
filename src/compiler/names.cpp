#include "compiler/names.h"

namespace bunraku {

const Names& names() {
  static const Names all;
  return all;
}

}  // namespace bunraku
