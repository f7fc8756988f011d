#pragma once

namespace bunraku::specs {

class ExampleCompiler;
struct Suite;

/// What ruby/bunraku/specs asks about compiles and their catalogs. `compiler` must outlive Ruby.
void define_example_callbacks(ExampleCompiler& compiler);
/// What it asks to have example groups run in workers. `suite` must outlive the run.
void define_worker_callbacks(const Suite& suite);

}  // namespace bunraku::specs
