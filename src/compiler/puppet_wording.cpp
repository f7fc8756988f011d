#include "compiler/puppet_wording.h"

namespace bunraku {
namespace {

bool puppet_wording_is_on = false;

}  // namespace

void use_puppet_wording() { puppet_wording_is_on = true; }

bool uses_puppet_wording() { return puppet_wording_is_on; }

std::string puppet_message(const Error& error) { return "Evaluation Error: " + error.summary(); }

std::string_view puppet_class(const Error& /*error*/) { return "Puppet::PreformattedError"; }

}  // namespace bunraku
