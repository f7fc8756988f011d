#include "value/hocon.h"

#include "support/error.h"
#include "support/text.h"
#include "targets.h"
#include "value/json.h"

namespace bunraku::fuzz {

bool hocon(std::string_view input) {
  // An include must find only the files that are made here.
  if (input.find_first_of("/\\") != std::string_view::npos || contains(input, "file")) return true;
  constexpr size_t kFiles = 4;
  std::vector<std::string_view> texts = split(input, "\n---\n");
  texts.resize(kFiles);
  for (size_t i = 0; i < kFiles; ++i) put_file(fmt::format("hocon/{}.conf", i), texts[i]);
  return succeeds([] { to_lossy_json(read_hocon_file(scratch_path("hocon/0.conf"))); });
}

}  // namespace bunraku::fuzz
