#include "transport/channel.h"

#include "scratch_directory.h"
#include "support/clock.h"
#include "transport/connection.h"

namespace bunraku::transport {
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
  CHECK(first.get("text").string_or() == "a\n\xEF\xBF\xBD");
  CHECK(first.get("size").string_or().empty());
  std::string bytes;
  channel.receive_bytes(first.get("size").integer_or(), [&](std::string_view piece) { bytes += piece; });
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

}  // namespace
}  // namespace bunraku::transport
