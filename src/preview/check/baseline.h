#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "preview/check/findings.h"

namespace bunraku::preview {

/// The findings that a site has accepted. It holds no message, since a message may quote a value.
class Baseline {
 public:
  /// What like findings have in common.
  struct Key {
    std::string file;
    std::string kind;
    std::string subject;

    auto operator<=>(const Key&) const = default;
  };

  /// What became of a check's findings.
  struct Outcome {
    std::string path;
    size_t accepted = 0;
    std::vector<Key> stale;  ///< Entries that accept more than the check found, though it would have.
    bool is_written = false;
  };

  /// An empty one, which is to be kept at `path`.
  explicit Baseline(std::string path) : path_(std::move(path)) {}
  /// Throws Error if the file is absent or invalid.
  void read();
  /// Accepts all of `findings`, drops the stale entries, and replaces the file. Throws Error.
  void update(const Findings& findings);
  /// Takes out of `findings` those that it accepts.
  Outcome sift(Findings& findings) const;

 private:
  struct Entry {
    size_t count = 0;
    std::set<std::string> nodes;  ///< Those that may have the error. On any other it is new.
    bool needs_nodes = false;
  };
  using Entries = std::map<Key, Entry>;

  static Entries entries_for(const Findings& findings);
  std::string to_json() const;

  std::string path_;
  Entries entries_;
  bool is_written_ = false;
};

/// As it is in a baseline, and in the JSON of `check`.
Hash key_as_data(const Baseline::Key& key);
Baseline::Key key_of(const Finding& finding);

}  // namespace bunraku::preview
