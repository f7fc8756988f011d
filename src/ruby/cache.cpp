#include "ruby/cache.h"

#include <fcntl.h>

#include <optional>
#include <span>
#include <utility>

#include "environment/settings.h"
#include "ruby/runtime.h"
#include "ruby/vm.h"
#include "support/packing.h"

namespace bunraku::ruby {
namespace {

struct CacheChoice {
  std::string path;
  std::optional<DiskCache> cache;
};

CacheChoice& cache_choice() {
  static auto* const choice = new CacheChoice;
  return *choice;
}

std::string bytecode_key(std::span<const RubyHandle> parts) {
  std::string key = packed(program_version());
  for (size_t i = 0; i < parts.size(); ++i) pack(key, string_argument(parts, i));
  return key;
}

/// The parts of the key.
RubyHandle read_cached_bytecode(std::span<const RubyHandle> given) {
  const std::optional<std::string> bytes = disk_cache().find(bytecode_key(given));
  return bytes ? plugin().new_bytes(bytes->data(), bytes->size()) : plugin().nil;
}

/// The bytecode, and the parts of the key.
RubyHandle write_cached_bytecode(std::span<const RubyHandle> given) {
  const std::string_view bytecode = string_argument(given, 0);
  disk_cache().store(bytecode_key(given.subspan(1)), bytecode);
  return plugin().nil;
}

/// The very file that Ruby would open, with half of `File.read`'s system calls. Nil leaves any trouble to Ruby.
RubyHandle read_ruby_file(std::span<const RubyHandle> given) {
  const std::string path(string_argument(given, 0));
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  try {
    return file ? new_string(read_all(file.get(), path)) : plugin().nil;
  } catch (const Error&) {
    return plugin().nil;
  }
}

}  // namespace

void choose_cache(std::string path) { cache_choice().path = std::move(path); }

void impose_cache(Descriptor directory) { cache_choice().cache.emplace(std::move(directory)); }

DiskCache& disk_cache() {
  CacheChoice& choice = cache_choice();
  if (!choice.cache) choice.cache.emplace(choice.path.empty() ? Descriptor() : DiskCache::open_directory(choice.path));
  return *choice.cache;
}

void define_cache_callbacks() {
  define_callback("bytecode_directory", [](const Array&) { return Value::string(library_path("ruby-bytecode")); });
  define_callback("cache_open?", [](const Array&) { return Value::boolean(disk_cache().is_open()); });
  define_raw_callback("read_cache", read_cached_bytecode);
  define_raw_callback("write_cache", write_cached_bytecode);
  define_raw_callback("read_ruby_file", read_ruby_file);
}

}  // namespace bunraku::ruby
