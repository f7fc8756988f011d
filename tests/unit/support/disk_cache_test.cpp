#include "support/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

#include "scratch_directory.h"
#include "support/directories.h"

namespace bunraku {
namespace {

std::string only_entry_in(const std::string& directory) {
  REQUIRE(list_directory(directory).size() == 1);
  return join_path(directory, list_directory(directory).front());
}

}  // namespace

TEST_CASE("a cache gives a value for its whole key, to any process") {
  const ScratchDirectory scratch;
  DiskCache cache(DiskCache::open_directory(scratch.path("new/cache")));
  CHECK_FALSE(cache.find("key"));
  cache.store("key", "old");
  cache.store("key", std::string("a\0b", 3));
  cache.store("", "");
  const DiskCache other(DiskCache::open_directory(scratch.path("new/cache")));
  CHECK(other.find("key") == std::string("a\0b", 3));
  CHECK(other.find("") == "");
  CHECK_FALSE(other.find("ke"));
}

TEST_CASE("a cache's entry is absent if any byte has changed, or it is cut short, or it is another key's") {
  const ScratchDirectory scratch;
  DiskCache cache(DiskCache::open_directory(scratch.path("cache")));
  cache.store("key", "value");
  const std::string entry = only_entry_in(scratch.path("cache"));
  const std::string whole = read_file(entry);
  const auto found_with = [&](const std::string& bytes) {
    write_all(open_file(entry, O_WRONLY | O_TRUNC, "write").get(), bytes, entry);
    return cache.find("key").has_value();
  };
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    CHECK_FALSE(found_with(changed));
    CHECK_FALSE(found_with(whole.substr(0, at)));
  }
  DiskCache(DiskCache::open_directory(scratch.path("other"))).store("kex", "value");
  CHECK_FALSE(found_with(read_file(only_entry_in(scratch.path("other")))));
  CHECK(found_with(whole));
}

TEST_CASE("a cache is not used if another user could have written it") {
  const ScratchDirectory scratch;
  const std::string path = scratch.path("cache");
  DiskCache cache(DiskCache::open_directory(path));
  cache.store("key", "value");
  REQUIRE(chmod(only_entry_in(path).c_str(), 0620) == 0);
  CHECK_FALSE(cache.find("key"));

  make_symbolic_link(path, scratch.path("link"));
  CHECK_FALSE(DiskCache::open_directory(scratch.path("link")));
  REQUIRE(chmod(path.c_str(), 0730) == 0);
  CHECK_FALSE(DiskCache::open_directory(path));
}

TEST_CASE("a cache stays within its capacity, and removes nothing but its entries") {
  constexpr size_t kCapacity = 20'000;
  const ScratchDirectory scratch;
  DiskCache cache(DiskCache::open_directory(scratch.path("cache")), kCapacity);
  const std::string foreign = scratch.put("cache/notes");
  for (int number = 0; number < 100; ++number) {
    cache.store(std::to_string(number), std::string(1000, 'x'));
    CHECK(cache.find(std::to_string(number)));
    size_t total = 0;
    for (const std::string& name : list_directory(scratch.path("cache"))) {
      total += entry_status(scratch.path("cache/" + name)).st_size;
    }
    CHECK(total <= kCapacity);
  }
  CHECK(is_file(foreign));
  cache.store("large", std::string(kCapacity / 2, 'x'));
  CHECK_FALSE(cache.find("large"));
}

TEST_CASE("the caches within one are apart, and limited in number") {
  const ScratchDirectory scratch;
  const Descriptor parent = DiskCache::open_directory(scratch.path("cache"));
  for (size_t number = 0; number < DiskCache::kMostSubdirectories + 5; ++number) {
    DiskCache cache(DiskCache::open_for_account(parent, std::to_string(number), geteuid(), getegid()));
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "value");
    CHECK(cache.find("key"));
  }
  CHECK(list_directory(scratch.path("cache")).size() == DiskCache::kMostSubdirectories);
  CHECK_FALSE(DiskCache::open_for_account(parent, "0/../..", geteuid(), getegid()));
}

}  // namespace bunraku
