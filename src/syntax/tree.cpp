#include "syntax/tree.h"

namespace bunraku::ast {

std::string_view operator_text(Operator op) {
  constexpr std::string_view kTexts[] = {
      "+", "-", "*", "/", "%", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "=~", "!~", "in", "and", "or"};
  static_assert(std::size(kTexts) == static_cast<size_t>(Operator::Or) + 1);
  return kTexts[static_cast<size_t>(op)];
}

}  // namespace bunraku::ast
