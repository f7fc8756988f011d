#include "support/frame_channel.h"

#include <doctest/doctest.h>

#include <random>

namespace bunraku {
namespace {

std::string random_frame_bytes(std::mt19937& random, size_t longest) {
  std::string bytes(random() % (longest + 1), '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::string name_of_thrown(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.name());
  }
  return "";
}

Error sample_error() {
  const uint32_t code = add_source("site.pp", "# first\n\t$né = Sensitive('hunter2') + 1\r\nlast");
  const uint32_t data = add_source("common.yaml", "a: 1\npassword: swordfish\n", Quoting::Secret);
  return Error("sample-name", "no {}", "good")
      .at({code, 37})
      .note("in data", {data, 15})
      .note("in Ruby", location_at_line("f.rb", 9))
      .note("advice");
}

TEST_CASE("frames come out as they went in, wherever the stream is cut") {
  std::mt19937 random(18);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::pair<Frame::Kind, std::string>> sent;
    std::vector<std::pair<Frame::Kind, std::string>> received;
    std::string stream;
    for (size_t count = random() % 8; count > 0; --count) {
      const auto& [kind, bytes] =
          sent.emplace_back(static_cast<Frame::Kind>(random() % 4), random_frame_bytes(random, 40));
      stream += Frame::header(kind, bytes.size()) + bytes;
    }
    FrameParser parser(40);
    for (size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + (random() % 60);
      parser.append(std::string_view(stream).substr(at, size));
      while (auto frame = parser.take()) received.emplace_back(frame->kind, frame->bytes);
    }
    REQUIRE((received == sent));
    REQUIRE_FALSE(parser.next_kind().has_value());
  }
}

TEST_CASE("a frame that is too large or of no known kind is refused at its header") {
  const auto refusal_of = [](const std::string& header) {
    FrameParser parser(100);
    parser.append(header);
    return name_of_thrown([&] { parser.take(); });
  };
  CHECK(refusal_of(Frame::header(Frame::Kind::Value, 100)).empty());
  CHECK(refusal_of(Frame::header(Frame::Kind::Value, 101)) == "message-too-large");
  CHECK(refusal_of(Frame::header(static_cast<Frame::Kind>(4), 0)) == "message-malformed");
  CHECK(name_of_thrown([] { Frame::header(Frame::Kind::Value, Frame::kLargest + 1); }) == "message-too-large");
}

TEST_CASE("packed values read back, and every shorter prefix is refused") {
  using Sample = std::tuple<int64_t, std::string, bool, std::vector<std::pair<std::string, double>>>;
  std::mt19937 random(19);
  for (int round = 0; round < 100; ++round) {
    Sample sample{-static_cast<int64_t>(random()), random_frame_bytes(random, 20), random() % 2 == 0, {}};
    for (size_t count = random() % 4; count > 0; --count) {
      std::get<3>(sample).emplace_back(random_frame_bytes(random, 5), static_cast<double>(random()) / 7);
    }
    const std::string bytes = packed(sample);
    REQUIRE((Unpacker(bytes).get<Sample>() == sample));
    for (size_t size = 0; size < bytes.size(); ++size) {
      REQUIRE(name_of_thrown([&] { Unpacker(std::string_view(bytes).substr(0, size)).get<Sample>(); }) ==
              "message-malformed");
    }
  }
}

TEST_CASE("an error crosses whole, without the lines of a secret source") {
  const Error error = sample_error();
  const std::string bytes = packed(error);
  const Error copy = Unpacker(bytes).error();
  CHECK(copy.name() == "sample-name");
  CHECK(copy.render() == error.render());
  CHECK(copy.notes().at(0).location.excerpt().empty());
  CHECK(bytes.find("swordfish") == std::string::npos);
  CHECK(Unpacker(bytes).error().location() == copy.location());
}

TEST_CASE("a damaged error is refused or can be shown") {
  const std::string bytes = packed(sample_error());
  std::mt19937 random(20);
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    const std::string name = name_of_thrown([&] { Unpacker(damaged).error().render(); });
    REQUIRE((name.empty() || name == "message-malformed"));
  }
}

TEST_CASE("a channel gives values and errors, and then its end") {
  auto ends = socket_pair();
  FrameChannel sender(std::move(ends.first));
  FrameChannel receiver(std::move(ends.second));
  sender.send("under way", Frame::Kind::Progress);
  sender.send_result([] { return std::string("answer"); });
  sender.send_result([]() -> std::string { throw sample_error(); });
  sender.send_result([]() -> std::string { throw std::length_error("long"); });
  sender = FrameChannel();
  CHECK(receiver.receive().value_or("") == "answer");
  CHECK(name_of_thrown([&] { receiver.receive(); }) == "sample-name");
  CHECK(name_of_thrown([&] { receiver.receive(); }) == "internal-error");
  CHECK_FALSE(receiver.receive().has_value());
  CHECK_FALSE(receiver.send("too late"));
}

}  // namespace
}  // namespace bunraku
