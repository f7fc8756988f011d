#pragma once

#include <cstdint>
#include <string_view>

namespace bunraku {

/// FNV-1a, continued from `hash`. It is the same in every release, and spares a command the start of OpenSSL. Anyone
/// can make two texts with one hash.
constexpr uint64_t stable_hash(std::string_view text, uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace bunraku
