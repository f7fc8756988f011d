#include "syntax/tree.h"

namespace bunraku::ast {

std::string_view operator_text(Operator op) {
  constexpr std::string_view kSpellings[] = {
      "+", "-", "*", "/", "%", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "=~", "!~", "in", "and", "or"};
  static_assert(std::size(kSpellings) == static_cast<size_t>(Operator::Or) + 1);
  return kSpellings[static_cast<size_t>(op)];
}

}  // namespace bunraku::ast
