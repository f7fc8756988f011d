#include "support/worker_pool.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "support/error.h"

namespace bunraku {
namespace {

/// Answers with the job, its team, and how many jobs this worker has had.
class CountingTask final : public WorkerPool::Task {
 public:
  std::string perform(size_t team, std::string_view job) override {
    if (job == "throw") throw Error("test", "no good");
    if (job == "crash") (void)raise(SIGKILL);
    if (job == "exit") _exit(3);
    if (job == "swell") ballast_.assign(300 << 20, 'x');
    if (job == "hang" || job == "swell") pause();
    return fmt::format("{} {} {}", job, team, ++count_);
  }

 private:
  int count_ = 0;
  std::string ballast_;
};

std::map<uint64_t, WorkerPool::Outcome> outcomes_of(WorkerPool& pool) {
  std::map<uint64_t, WorkerPool::Outcome> outcomes;
  while (const auto outcome = pool.next()) outcomes[outcome->id] = *outcome;
  return outcomes;
}

TEST_CASE("a worker keeps its state, and serves one team until it is replaced") {
  CountingTask task;
  WorkerPool pool(task, {.jobs_per_worker = 2});
  const std::string large(3 << 20, 'y');
  pool.submit(1, "a");
  pool.submit(2, "b", 1);
  pool.submit(3, large);
  pool.submit(4, "");
  auto outcomes = outcomes_of(pool);
  CHECK(outcomes[1].text == "a 0 1");
  CHECK(outcomes[2].text == "b 1 1");
  CHECK((outcomes[3].text == large + " 0 2"));
  CHECK(outcomes[4].text == " 0 1");
  CHECK(pool.unfinished() == 0);
}

TEST_CASE("a job that throws, crashes or swells fails alone") {
  CountingTask task;
  WorkerPool pool(task, {.limits = {.bytes = 250 << 20}});
  uint64_t id = 0;
  for (const char* job : {"throw", "crash", "exit", "swell", "fine"}) pool.submit(id++, job);
  auto outcomes = outcomes_of(pool);
  CHECK(outcomes[0].ending == WorkerPool::Ending::Threw);
  CHECK(outcomes[0].text == "no good");
  CHECK(outcomes[0].error->name() == "test");
  CHECK(outcomes[1].text == "crashed: its process was ended by a signal: Killed");
  CHECK(outcomes[2].text == "crashed: its process exited with status 3");
  CHECK(outcomes[3].ending == WorkerPool::Ending::OutOfMemory);
  CHECK(outcomes[4].text == "fine 0 1");
}

TEST_CASE("a job that hangs runs out of time") {
  CountingTask task;
  WorkerPool pool(task, {.limits = {.seconds = 0.1}});
  pool.submit(7, "hang");
  CHECK(outcomes_of(pool)[7].ending == WorkerPool::Ending::TimedOut);
}

TEST_CASE("progress and log entries come in order, and do not extend a job's own time limit") {
  struct TalkingTask final : WorkerPool::Task {
    std::string perform(size_t /*team*/, std::string_view job) override {
      report_progress("begun");
      log::error("midway");
      while (job == "chatter") report_progress("");
      return "done";
    }
    void on_progress(uint64_t id, std::string_view progress) override { heard[id] += progress; }
    void on_log(uint64_t id, const log::Entry& entry) override { heard[id] += " " + entry.message; }

    std::map<uint64_t, std::string> heard;
  } task;
  WorkerPool pool(task, {.workers = 2, .relays_log = true});
  pool.submit(1, "");
  pool.submit(2, "chatter", 0, 0.1);
  auto outcomes = outcomes_of(pool);
  CHECK(task.heard[1] == "begun midway");
  CHECK(outcomes[1].text == "done");
  CHECK(outcomes[2].text == "passed the time limit (0.1 s)");
}

}  // namespace
}  // namespace bunraku
