#pragma once

#include <cstdint>

namespace bunraku {
class Settings;
}

// The node's side of a masterless run, on standard input and output.
//
//     controller                          node
//                                         "hello"
//     "begin" (node, milliseconds)        ["waiting",] "begun"
//     "file"..., "gather" (environment)   "log"..., "facts"
//     ["clear", and those again]
//     "file"..., "apply" and the catalog  "log"..., "report"
//     hangs up                            removes the files, "ended"
//
// "failed" may stand for any answer. Once "apply" has arrived the run goes on to its end or its time limit, whatever
// becomes of the connection.
namespace bunraku::rollout {

/// Goes up when either side would misread the other.
inline constexpr int64_t kProtocolVersion = 2;

/// Returns the exit status.
int receive_run(const Settings& settings);

}  // namespace bunraku::rollout
