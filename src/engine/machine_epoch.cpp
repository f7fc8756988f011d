#include "engine/machine_epoch.h"

#include <sys/resource.h>

#include <utility>

#include "engine/run.h"

namespace bunraku::engine {
namespace {

/// The kernel adds each child's usage to ours when it is waited for, and no program runs without a page fault.
class ChildWatch {
 public:
  uint64_t count() {
    if (catch_up()) ++count_;
    return count_;
  }

  /// Whether a child has ended since the last call.
  bool catch_up() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    // NOLINTNEXTLINE(*-union-access): glibc declares each field inside a union.
    const int64_t work = usage.ru_minflt + usage.ru_nvcsw;
    return std::exchange(work_, work) != work || work == 0;  // It stays 0 where the kernel does not count.
  }

 private:
  int64_t work_ = 0;
  uint64_t count_ = 0;
};

constinit ChildWatch child_watch;

}  // namespace

uint64_t machine_epoch(const Run& run) { return run.change_count() + child_watch.count(); }

Inquiry::Inquiry() { child_watch.count(); }
Inquiry::~Inquiry() { child_watch.catch_up(); }

}  // namespace bunraku::engine
