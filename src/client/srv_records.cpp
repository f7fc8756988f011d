#include "client/srv_records.h"

#include <fmt/core.h>
#include <resolv.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <tuple>

#include "support/ranges.h"
#include "support/shared_library.h"

namespace bunraku::remote {
namespace {

struct SrvRecord {
  unsigned priority;
  double draw;
  std::string address;
};

/// Sorting by this number picks records in proportion to their weights.
double weighted_draw(unsigned weight) {
  constexpr double kDrawRange = 4294967296.0;
  return -std::log((std::random_device()() + 1.0) / kDrawRange) / std::max(weight * 10U, 1U);
}

unsigned number_at(const unsigned char* bytes) { return (static_cast<unsigned>(bytes[0]) << 8U) | bytes[1]; }

}  // namespace

std::vector<std::string> find_srv_servers(std::string_view service, std::string_view domain) {
  constexpr int kNameOffset = 6;
  if (domain.empty()) return {};
  std::vector<unsigned char> answer(NS_MAXMSG);
  const std::string name = fmt::format("{}._tcp.{}", service, domain);
  const int size = res_query(name.c_str(), ns_c_in, ns_t_srv, answer.data(), static_cast<int>(answer.size()));
  if (size < 0) return {};
  const SharedLibrary resolver("libresolv.so.2");
  ns_msg message{};
  if (resolver.function<decltype(ns_initparse)>("ns_initparse")(answer.data(), size, &message) != 0) return {};
  std::vector<SrvRecord> records;
  ns_rr record{};
  for (int i = 0; resolver.function<decltype(ns_parserr)>("ns_parserr")(&message, ns_s_an, i, &record) == 0; ++i) {
    char host[NS_MAXDNAME];
    const unsigned char* data = record.rdata;
    if (record.type != ns_t_srv || record.rdlength <= kNameOffset) continue;
    if (dn_expand(answer.data(), answer.data() + size, data + kNameOffset, host, sizeof host) <= 1) continue;
    records.push_back(
        {number_at(data), weighted_draw(number_at(data + 2)), fmt::format("{}:{}", host, number_at(data + 4))});
  }
  std::sort(records.begin(), records.end(), [](const SrvRecord& a, const SrvRecord& b) {
    return std::tie(a.priority, a.draw) < std::tie(b.priority, b.draw);
  });
  return strings_of(records, &SrvRecord::address);
}

}  // namespace bunraku::remote
