#include "value/ruby_method.h"

namespace bunraku {

Value ruby_method_of(const ObjectType::Member& member) {
  return member.annotations.is_hash() ? member.annotations.as_hash().get(types::core("RubyMethod")) : Value();
}

RubyMethodCaller& ruby_method_caller() {
  static RubyMethodCaller caller = nullptr;
  return caller;
}

}  // namespace bunraku
