#pragma once

#include <cstdint>

/// What the headers of Linux 4.18 lack. The portable build is compiled against those, and uses each of these where the
/// kernel that it runs on has it. Calls this new have the same number on x86-64 and on Arm.
namespace bunraku::kernel {

constexpr long kPidfdOpen = 434;
constexpr long kCloseRange = 436;
constexpr long kOpenat2 = 437;
constexpr long kLandlockCreateRuleset = 444;
constexpr long kLandlockAddRule = 445;
constexpr long kLandlockRestrictSelf = 446;

constexpr unsigned kCloseRangeOnExec = 4;

constexpr uint64_t kResolveNoSymlinks = 4;
struct OpenHow {
  uint64_t flags;
  uint64_t mode;
  uint64_t resolve;
};

constexpr unsigned kLandlockAskVersion = 1;
constexpr int kLandlockRulePathBeneath = 1;
constexpr uint64_t kLandlockExecute = 1ULL << 0;
constexpr uint64_t kLandlockWriteFile = 1ULL << 1;
constexpr uint64_t kLandlockReadFile = 1ULL << 2;
constexpr uint64_t kLandlockReadDirectory = 1ULL << 3;
constexpr uint64_t kLandlockMakeBlock = 1ULL << 11;
constexpr uint64_t kLandlockRefer = 1ULL << 13;
constexpr uint64_t kLandlockTruncate = 1ULL << 14;
struct LandlockRulesetAttributes {
  uint64_t handled_access;
};
struct [[gnu::packed]] LandlockPathBeneath {
  uint64_t allowed_access;
  int32_t parent;
};

}  // namespace bunraku::kernel
