#include "rollout/channel.h"

#include "rollout/connection.h"
#include "rollout/crew.h"
#include "rollout/node_work.h"
#include "scratch_directory.h"
#include "support/clock.h"

#include <csignal>
#include <map>

namespace bunraku::rollout {
namespace {

Channel looped_channel() {
  Pipe pipe = Pipe::open();
  return {std::move(pipe.reader), std::move(pipe.writer)};
}

TEST_CASE("messages and bytes come through among other output") {
  Channel channel = looped_channel();
  channel.send_bytes("Welcome!\nno newline");
  channel.send(Message("file").set("size", 4).set("text", "a\n\xFF"));
  channel.send_bytes("1\n34");
  channel.send(Message("last"));
  channel.stop_sending();

  const Message first = channel.receive().value_or(Message("none"));
  CHECK(first.text("text") == "a\n\xEF\xBF\xBD");
  CHECK(first.text("size").empty());
  std::string bytes;
  channel.receive_bytes(first.number("size"), [&](std::string_view piece) { bytes += piece; });
  CHECK(bytes == "1\n34");
  CHECK(channel.receive().value_or(Message("none")).is("last"));
  CHECK(!channel.receive());
  CHECK(thrown_name([&] { channel.receive_bytes(1, [](std::string_view) {}); }) == "connection-lost");
}

TEST_CASE("a silent channel times out") {
  Channel channel = looped_channel();
  channel.set_deadline(monotonic_seconds() + 0.01);
  CHECK(thrown_name([&] { channel.receive(); }) == "timed-out");
}

TEST_CASE("of a connection's standard error only the end is kept, and a flood there stops nothing") {
  // The last words are said again until the pipe has had room for them.
  constexpr std::string_view kScript = R"sh(
    for i in $(seq 50); do head -c 100000 /dev/zero | tr '\0' x >&2; done
    [ -p /dev/stderr ] && until echo 'last words' >&2; do :; done
  )sh";
  Connection connection({.transport = Transport::Local}, "node", kScript, {});
  std::string message;
  try {
    connection.receive();
  } catch (const Error& error) {
    message = error.message();
  }
  CHECK(message.ends_with("last words"));
  CHECK(message.size() < 2100);
}

TEST_CASE("work that crashes or hangs fails alone") {
  struct Endings final : Crew::Listener {
    void on_progress(size_t id, const Outcome& outcome) override { last[id] = outcome; }
    void on_log(size_t /*id*/, const log::Entry& entry) override { said += entry.message; }
    std::map<size_t, Outcome> last;
    std::string said;
  } endings;
  Crew crew;
  crew.start(0, 600, [](Progress& progress) {
    progress.enter(NodeState::Compiling);
    (void)std::raise(SIGKILL);
    return Outcome();
  });
  // Its time is up before it starts.
  crew.start(1, -600, [](Progress&) {
    (void)std::raise(SIGSTOP);
    return Outcome();
  });
  crew.start(2, 600, [](Progress&) {
    log::notice("fine");
    return Outcome{NodeState::Converged, "", Tally{.changed = 3}};
  });
  while (crew.size() > 0) crew.listen(0.05, endings);
  CHECK(endings.last[0].detail == "its process here crashed while compiling");
  CHECK(endings.last[1].state == NodeState::TimedOut);
  CHECK(endings.last[2].tally.value_or(Tally()).changed == 3);
  CHECK(endings.said == "fine");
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
