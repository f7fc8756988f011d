#include "rollout/node_work.h"

#include <csignal>
#include <map>

#include "scratch_directory.h"

namespace bunraku::rollout {
namespace {

TEST_CASE("work that crashes, hangs or throws fails alone, with a state that says how") {
  struct Jobs final : WorkerPool::Task {
    std::string perform(size_t /*team*/, std::string_view job) override {
      report_progress(Outcome{NodeState::Compiling}.pack());
      if (job == "crash" || job == "hang") (void)std::raise(job == "crash" ? SIGKILL : SIGSTOP);
      if (job == "throw") throw Error("unreachable", "no session").note("a note");
      return Outcome{NodeState::Converged, "", Tally{.changed = 3, .pending = 1}}.pack();
    }
    void on_progress(uint64_t id, std::string_view progress) override { last[id] = Outcome::unpack(progress); }
    std::map<uint64_t, Outcome> last;
  } jobs;
  WorkerPool pool(jobs, {.workers = 4});
  pool.submit(0, "crash");
  pool.submit(1, "hang", 0, 0.01);
  pool.submit(2, "throw");
  pool.submit(3, "succeed");
  while (const auto ended = pool.next()) jobs.last[ended->id] = Outcome::of_job(*ended, jobs.last[ended->id].state);
  CHECK(jobs.last[0].detail == "the controller's worker for this node crashed while compiling");
  CHECK(jobs.last[1].state == NodeState::TimedOut);
  CHECK(jobs.last[2].state == NodeState::Unreachable);
  CHECK(jobs.last[2].detail == "no session\n  a note");
  CHECK(jobs.last[3].tally.value_or(Tally()).describe() == "3 changed, 1 would change");
}

TEST_CASE("an agent's output gives its log and its figures") {
  const AgentOutput output = AgentOutput::parse(R"(Notice: /Stage[main]/Main/File[/a]/content:
-old
Error: 'false' returned 1
Changes:
            Total: 7
Events:
             Noop: 4
Resources:
          Changed: 2
           Failed: 1
   Failed to restart: 2
)");
  REQUIRE(output.entries.size() == 2);
  CHECK(output.entries[0].message == "/Stage[main]/Main/File[/a]/content:\n-old");
  CHECK(output.entries[1].level == log::Level::Err);
  CHECK(output.tally.describe() == "2 changed, 4 would change, 3 failed");
}

}  // namespace
}  // namespace bunraku::rollout
