#pragma once

#include <memory>

#include "facts/facts.h"

namespace bunraku::ruby {

/// Runs the fact files of modules. It starts Ruby only when asked to load some. `environment` must outlive it.
std::unique_ptr<CustomFacts> make_custom_facts(const Environment& environment);

/// What `Facter.value` answers from: the facts being gathered, or else the compile's, or else the run's.
Facts& facts_in_use();

void define_fact_callbacks();

}  // namespace bunraku::ruby
