#include <cstdlib>
#include <optional>

#include "store/commands.h"
#include "support/number_text.h"
#include "targets.h"
#include "value/json.h"

namespace bunraku::fuzz {

bool command(std::string_view input) {
  const std::string_view head = input.substr(0, input.find('\n'));
  const std::string_view name = head.substr(0, head.find(' '));
  std::optional<StoreCommand> read;
  succeeds([&] {
    read = read_command(name, leading_integer(head.substr(name.size())).value_or(0),
                        parse_json(input.substr(head.size())));
  });
  if (!read) return false;
  // Whatever is read must be fit to store.
  static Store store(scratch_path("commands.sqlite3"), StoreAccess::Write);
  if (!succeeds([&] { run_command(store, *read, Sender::Node); })) std::abort();
  return true;
}

}  // namespace bunraku::fuzz
