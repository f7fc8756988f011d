#include "support/frame_channel.h"
#include "targets.h"

namespace bunraku::fuzz {

bool frames(std::string_view input) {
  FrameParser parser(1 << 20);
  const bool parsed = succeeds([&] {
    // The size of the pieces varies with the input, so that every boundary is tried.
    for (size_t at = 0, step = 1 + (input.size() % 23); at < input.size(); at += step) {
      parser.append(input.substr(at, step));
      while (const std::optional<Frame> frame = parser.take()) {
        Unpacker in(frame->bytes);
        if (frame->kind == Frame::Kind::Error) in.error().render();
        if (frame->kind == Frame::Kind::Log) in.get<log::Entry>().location.describe();
        if (frame->kind == Frame::Kind::Value) in.get<std::vector<std::pair<std::string, bool>>>();
      }
    }
  });
  return parsed && !parser.next_kind();
}

}  // namespace bunraku::fuzz
