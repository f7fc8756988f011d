// Files that providers write, with the same care as the file type takes.

#include <fcntl.h>

#include <map>

#include "engine/files/bucket.h"
#include "engine/files/mode.h"
#include "engine/files/rewrite.h"
#include "environment/settings.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku::ruby {
namespace {

using engine::PathHandle;
using engine::Rewrite;

/// By the number that Ruby knows each by. Never destroyed: a forked child must not remove its parent's drafts.
std::map<int64_t, std::unique_ptr<Rewrite>>& rewrites() {
  static auto& open = *new std::map<int64_t, std::unique_ptr<Rewrite>>();
  return open;
}

Rewrite& rewrite_of(CallbackArguments given) {
  const auto found = rewrites().find(given.integer(0));
  if (found == rewrites().end()) throw Error(errors::kRubyArgument, "Ruby code used a draft that has ended");
  return *found->second;
}

/// Takes an absolute path and the members of Rewrite::Options. Gives a number, or undef.
Value begin_rewrite(CallbackArguments given) {
  std::unique_ptr<Rewrite> rewrite = Rewrite::begin(Bridge::current().run(), std::string(given.string(0)),
                                                    {.flags = static_cast<int>(given.integer(1)),
                                                     .mode = static_cast<mode_t>(given.integer(2)),
                                                     .kept_bytes = static_cast<uint64_t>(given.integer(3)),
                                                     .overrides_mode = given[4].truthy()});
  if (!rewrite) return {};
  static int64_t count = 0;
  rewrites()[++count] = std::move(rewrite);
  return Value::integer(count);
}

/// Takes the number, and the writer's descriptor if that is still open.
void commit_rewrite(CallbackArguments given) {
  rewrite_of(given).commit();
  if (given[1].is_integer()) rewrite_of(given).attach_to_file(static_cast<int>(given.integer(1)));
  rewrites().erase(given.integer(0));
}

void abandon_rewrite(CallbackArguments given) {
  if (const auto entry = rewrites().extract(given.integer(0))) entry.mapped()->abandon();
}

Value open_memory_file(CallbackArguments /*given*/) {
  const int fd = fcntl(memory_file().get(), F_DUPFD_CLOEXEC, 0);
  if (fd < 0) throw system_failure("create", "a file in memory");
  return Value::integer(fd);
}

Value back_up_file(CallbackArguments given) {
  engine::Run& run = Bridge::current().run();
  const engine::Bucket bucket(run.settings().string("clientbucketdir"), run.settings().string("digest_algorithm"));
  const PathHandle file = PathHandle::require(absolute_path(given.string(0)), {.follow_last = true, .run = &run});
  return Value::string(bucket.store(file));
}

Value apply_file_mode(CallbackArguments given) {
  if (!engine::is_valid_mode(given.string(0)))
    throw Error(errors::kRubyArgument, "'{}' is not a file mode", given.string(0));
  if (const auto bits = engine::numeric_mode(given.string(0))) return Value::integer(*bits);
  return Value::integer(engine::apply_mode(given.string(0), static_cast<mode_t>(given.integer(1)), given[2].truthy()));
}

Value read_source_bytes(CallbackArguments given) {
  const std::optional<std::string> bytes = Bridge::current().run().read_source(given.string(0));
  return bytes ? Value::string(*bytes) : Value();
}

constexpr NamedCallback kFileCallbacks[] = {
    {"begin_rewrite", begin_rewrite},
    {"attach_to_draft",
     [](CallbackArguments given) { rewrite_of(given).attach_to_draft(static_cast<int>(given.integer(1))); }},
    {"draft_adds_placeholder?",
     [](CallbackArguments given) { return Value::boolean(rewrite_of(given).adds_placeholder()); }},
    {"expose_rewrite", [](CallbackArguments given) { rewrite_of(given).expose(); }},
    {"commit_rewrite", commit_rewrite},
    {"abandon_rewrite", abandon_rewrite},
    {"open_memory_file", open_memory_file},
    {"back_up_file", back_up_file},
    {"apply_file_mode", apply_file_mode},
    {"read_source", read_source_bytes},
    {"valid_file_mode?",
     [](CallbackArguments given) { return Value::boolean(engine::is_valid_mode(given.string(0))); }},
};

}  // namespace

void define_file_callbacks() { define_callbacks(kFileCallbacks); }

}  // namespace bunraku::ruby
