#include "support/diverted_stream.h"

#include <fcntl.h>
#include <unistd.h>

namespace bunraku {

DivertedStream::DivertedStream(int stream, int target)
    : stream_(stream), saved_(fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  dup2(target, stream);
}

DivertedStream::~DivertedStream() { dup2(saved_.get(), stream_); }

}  // namespace bunraku
