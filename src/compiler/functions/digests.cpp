// Digests, and the random numbers that a node's name determines.
#include <bit>
#include <random>

#include "compiler/compiler.h"
#include "compiler/functions/helpers.h"
#include "environment/settings.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

template <Digest::Algorithm Algorithm>
Value digest_with(Call& call) {
  return Value::string(hex_digest(Algorithm, legacy_string(call, 0)));
}

Value digest_as_configured(Call& call) {
  const std::string name = call.compiler().settings().string("digest_algorithm");
  const auto algorithm = Digest::named(name);
  if (!algorithm) throw bad_argument(call, fmt::format("does not know the digest_algorithm '{}'", name));
  return Value::string(hex_digest(*algorithm, legacy_string(call, 0)));
}

/// Seeds std::mt19937 as Ruby seeds its Mersenne Twister from a large number, by the reference `init_by_array`.
struct TwisterSeed {
  using result_type = uint32_t;  // NOLINT(readability-identifier-naming): the standard library's name

  std::vector<uint32_t> key;  ///< Least significant first.

  explicit TwisterSeed(std::string_view big_endian) : key(big_endian.size() / 4) {
    for (size_t i = 0; i < big_endian.size(); ++i) {
      uint32_t& word = key[key.size() - 1 - (i / 4)];
      word = (word << 8) | static_cast<unsigned char>(big_endian[i]);
    }
    while (key.size() > 1 && key.back() == 0) key.pop_back();
  }

  template <class Word>
  void generate(Word* state, Word* end) const {
    const auto size = static_cast<uint32_t>(end - state);
    const auto spread = [&](uint32_t i) { return static_cast<uint32_t>(state[i - 1] ^ (state[i - 1] >> 30)); };
    state[0] = 19650218;
    for (uint32_t i = 1; i < size; ++i) state[i] = (1812433253U * spread(i)) + i;
    uint32_t at = 1;
    const auto stir = [&](uint32_t factor, uint32_t addend) {
      state[at] = (static_cast<uint32_t>(state[at]) ^ (spread(at) * factor)) + addend;
      if (++at < size) return;
      state[0] = state[size - 1];
      at = 1;
    };
    for (uint32_t round = 0; round < size; ++round) stir(1664525U, key[round % key.size()] + (round % key.size()));
    for (uint32_t round = 1; round < size; ++round) stir(1566083941U, 0 - at);
    state[0] = 0x80000000U;
  }
};

/// Ruby's `Random#rand`: draws just enough bits, the high word first, and starts again as soon as they are too many.
uint64_t draw_up_to(std::mt19937& twister, uint64_t limit) {
  if (limit == 0) return 0;
  const uint64_t mask = UINT64_MAX >> std::countl_zero(limit);
  while (true) {
    const uint64_t high = limit > UINT32_MAX ? (static_cast<uint64_t>(twister()) << 32) & mask : 0;
    if (high > limit) continue;
    const uint64_t drawn = (high | twister()) & mask;
    if (drawn <= limit) return drawn;
  }
}

int64_t random_bound(const Call& call) {
  const Value given = legacy_argument(call.arg(0));
  std::optional<int64_t> bound;
  if (given.is_integer()) bound = given.as_integer();
  if (given.is_float()) bound = truncate_to_integer(given.as_number());
  if (given.is_string()) bound = leading_integer(given.as_string());
  if (bound.value_or(0) <= 0) throw bad_argument(call, "expects a positive Integer as its first argument");
  return *bound;
}

Digest::Algorithm seed_algorithm() {
  static const bool fips = read_file_if_present("/proc/sys/crypto/fips_enabled").value_or("").starts_with('1');
  return fips ? Digest::Algorithm::Sha256 : Digest::Algorithm::Md5;
}

Value random_for_node(Call& call) {
  const int64_t bound = random_bound(call);
  const Value* networking = call.compiler().fact("networking");
  Value name = networking != nullptr ? networking->get("fqdn") : Value();
  // An undef third argument arrives as "", which is true.
  if (call.size() > 2 && legacy_argument(call.arg(2)).truthy()) {
    if (!name.is_string()) throw bad_argument(call, "needs the fact networking.fqdn");
    name = Value::string(unicode::downcase(name.as_string()));
  }
  Digest digest(seed_algorithm());
  digest.update(ruby_join({name, Value::integer(bound), legacy_argument(call.arg(1))}, ":"));
  TwisterSeed seed(digest.finish_bytes());
  std::mt19937 twister(seed);
  return Value::integer(static_cast<int64_t>(draw_up_to(twister, bound - 1)));
}

constexpr Builtin kDigestBuiltins[] = {
    {"md5", "Any $text", digest_with<Digest::Algorithm::Md5>, "The MD5 digest, in hexadecimal."},
    {"sha1", "Any $text", digest_with<Digest::Algorithm::Sha1>, "The SHA-1 digest, in hexadecimal."},
    {"sha256", "Any $text", digest_with<Digest::Algorithm::Sha256>, "The SHA-256 digest, in hexadecimal."},
    {"digest", "Any $text", digest_as_configured, "The digest that the setting digest_algorithm names."},
    {"fqdn_rand", "Any $bound, Any *$seed_and_downcase", random_for_node,
     "A number from 0 to below a bound, always the same for one node and seed."},
};

}  // namespace

std::span<const Builtin> digest_builtins() { return kDigestBuiltins; }

}  // namespace bunraku
