#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {

/// The query of `<<| |>>`, with PuppetDB's meaning: case counts, and a parameter is compared whole.
struct ExportFilter {
  enum class Test : uint8_t { All, Any, Equal, NotEqual };

  Test test = Test::All;  ///< All of no operands matches everything.
  std::string field;      ///< "title", "tag" or a parameter's name.
  Value value;            ///< Plain data; for "tag", a String in lower case.
  std::vector<ExportFilter> operands;
};

/// With the name of a parameter after it, or "title": the tag of a stored export that has decrypted text there.
constexpr std::string_view kDecryptedTagPrefix = "decrypted:";

/// A resource that another node exports.
struct ExportedResource {
  std::string node;
  std::string title;
  Value parameters;  ///< A Hash, as rich data.
  /// The parameters that held a Sensitive value, and so were not stored.
  std::vector<std::string> withheld;
  /// The parameters, and "title", in which the exporter put a decrypted eyaml value.
  std::vector<std::string> decrypted;
  /// If there are such: those of all the exporter's eyaml values that the store knows. An Array, each item of which is
  /// the options that name a key and an envelope.
  Value ciphertexts;
};

/// What a compile may ask about other nodes. Both calls throw Error if the answer cannot be had whole.
class NodeStore {
 public:
  virtual ~NodeStore() = default;
  /// The resources of `type`, such as "Apache::Vhost", that active nodes other than `asker` export.
  virtual std::vector<ExportedResource> exported(std::string_view type, const ExportFilter& filter,
                                                 std::string_view asker) = 0;
  /// The rows for a PQL query, as an Array of Hashes.
  virtual Value query(std::string_view text) = 0;
};

}  // namespace bunraku
