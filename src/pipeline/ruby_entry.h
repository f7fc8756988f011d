#pragma once

namespace bunraku {

class LoadedEnvironment;

/// Makes `Bunraku.compile` (ruby/bunraku/compiles.rb) compile in `code`, which must outlive every such call. It is for
/// a command that runs Ruby outside any compile, and does not start Ruby.
void offer_compiles_to_ruby(LoadedEnvironment& code);

}  // namespace bunraku
