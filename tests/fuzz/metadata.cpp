#include "facts/cloud/metadata_service.h"
#include "support/error.h"
#include "support/text.h"
#include "targets.h"
#include "value/json.h"

namespace bunraku::fuzz {

// No request is made.
bool metadata(std::string_view input) {
  if (input.starts_with('{')) {
    return succeeds([&] {
      const Value document = parse_json(input);
      to_lossy_json(facts::gce_metadata_from(document, {.user_data = false, .splits_keys = true}));
      to_lossy_json(facts::azure_metadata_from(document, false));
    });
  }
  const std::vector<std::string_view> replies = split(input, "\n---\n");
  size_t next = 0;
  const auto get = [&](const std::string& path) {
    assert(!contains(path, "/../") && !contains(path, "/security-credentials/"));
    if (next >= replies.size()) throw Error("metadata-refused", "it has no more replies");
    return std::string(replies[next++]);
  };
  return succeeds([&] { to_lossy_json(facts::ec2_metadata_from(get)); });
}

}  // namespace bunraku::fuzz
