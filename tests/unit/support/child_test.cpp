#include "support/child.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include "support/error.h"
#include "support/frame_channel.h"

namespace bunraku {
namespace {

int sleep_for_ever() {
  while (true) pause();
}

/// Whether every process that holds the pipe's other end is gone within a generous time.
bool is_closed_soon(const Descriptor& reader) {
  pollfd watched{reader.get(), POLLIN, 0};
  return poll(&watched, 1, 20'000) == 1 && read_all(reader.get(), "a pipe").empty();
}

void await_byte(const Descriptor& reader) {
  char byte = 0;
  REQUIRE(read(reader.get(), &byte, 1) == 1);
}

TEST_CASE("a child's end is told in words") {
  CHECK(Child([] { return 3; }).wait().describe() == "exited with status 3");
  Child sleeper([] { return sleep_for_ever(); });
  CHECK_FALSE(sleeper.ends_within(0.01));
  const ExitStatus status = sleeper.kill();
  CHECK(status.status == 128 + SIGKILL);
  CHECK(status.describe() == "was ended by a signal: Killed");
  CHECK(sleeper.id() == 0);
}

TEST_CASE("a child dies with its parent") {
  Pipe pipe = Pipe::open();
  Child([] {
    Child([] { return sleep_for_ever(); }).release();
    return 0;
  }).wait();
  pipe.writer = Descriptor();
  CHECK(is_closed_soon(pipe.reader));
}

TEST_CASE("killing a child kills its descendants, unless it is to spare them") {
  for (const bool kills_descendants : {true, false}) {
    auto ends = socket_pair();
    const auto echo = [&] {
      ends.first = Descriptor();
      FrameChannel channel(std::move(ends.second));
      channel.send("ready");
      while (const auto value = channel.receive()) channel.send(*value);
      return 0;
    };
    Child child([&] { return Child(echo, {.death_signal = 0, .own_session = true}).wait().status; },
                {.kills_descendants = kills_descendants});
    ends.second = Descriptor();
    FrameChannel channel(std::move(ends.first));
    REQUIRE(channel.receive().has_value());
    child.kill();
    channel.send("still there?");
    CHECK(channel.receive().has_value() == !kills_descendants);
  }
}

TEST_CASE("a child that ignores the request to stop is killed after its grace") {
  Pipe pipe = Pipe::open();
  Child deaf([&] {
    (void)std::signal(SIGTERM, SIG_IGN);
    write_all(pipe.writer.get(), "x", "a pipe");
    return sleep_for_ever();
  });
  await_byte(pipe.reader);
  CHECK(deaf.stop(0.01).signal == SIGKILL);
}

TEST_CASE("a call in a child gives its result, its error or its crash") {
  const auto error_of = [](FunctionRef<std::string()> work) {
    try {
      return call_in_child("the test's process", work);
    } catch (const Error& error) {
      return fmt::format("{}: {}", error.name(), error.render());
    }
  };
  CHECK((error_of([] { return std::string(1 << 20, 'x'); }) == std::string(1 << 20, 'x')));
  CHECK(error_of([]() -> std::string {
          throw Error("bad", "no good").at({add_source("child.pp", "a\nb c\n"), 4}).note("advice");
        }) == "bad: no good (file: child.pp, line: 2, column: 3)\n    2 | b c\n      |   ^\n  advice");
  CHECK(error_of([]() -> std::string { _exit(7); }) == "child-crashed: the test's process exited with status 7");
}

TEST_CASE("a started program can be talked to while it runs") {
  RunningProgram program = start_program({"sh", "-c", "read line; echo \"got $line\"; echo oops >&2; exit 4"});
  write_all(program.input.get(), "it\n", "sh");
  CHECK(read_all(program.output.get(), "sh") == "got it\n");
  CHECK(program.process.wait().status == 4);
  CHECK(read_all(program.errors.get(), "sh") == "oops\n");
  CHECK_THROWS_AS(start_program({"/nonexistent/program"}), Error);
}

}  // namespace
}  // namespace bunraku
