#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hiera/config.h"
#include "hiera/context.h"
#include "hiera/key_origin.h"
#include "hiera/search.h"

namespace bunraku::hiera {

class Key;

/// One path or URI of a level, or the level itself if it has none, with what its backend has given so far.
class Source : public Cell {
 public:
  /// `level` must outlive it. `options` is a Hash or undef.
  Source(const LevelConfig& level, Value options, std::string_view module, std::string path_or_uri,
         std::string_view pattern, bool exists);

  std::optional<Value> find(const Key& key, const Search& search);
  /// Where a data file holds the key's root, found without running any of the user's code; otherwise unknown.
  Location locate(const Key& key, const Search& search) const;
  /// Where the key's root came from, once `find` has given `answer` to a search that is explained.
  KeyOrigin origin_of(const Key& key, const Value& answer, const Search& search);
  /// The same for a source that the lookup did not need; nothing if it lacks the key. It fails no lookup.
  std::optional<KeyOrigin> hidden_origin_of(const Key& key, const Search& search);
  const std::string& path_or_uri() const { return path_or_uri_; }

 private:
  /// Nothing if the backend is not built in.
  std::optional<Format> builtin_format() const;
  std::optional<KeyOrigin> origin_in_data_file(const Key& key, const Search& search) const;
  void note_key(const Key& key) const;
  std::optional<Value> find_in_hash(const Key& key, const Search& search);
  std::optional<Value> ask_function(const Key& key, const Search& search);
  std::optional<Value> call_backend(Value subject, const Search& search);
  void load_hash(const Search& search);
  void warn_of_foreign_keys() const;
  void warn_of_ciphertext(const Key& key, const Search& search, std::string_view reason) const;
  Value options() const;
  std::string describe() const;

  const LevelConfig& level_;
  Value options_;
  std::string module_;
  std::string path_or_uri_;
  std::string pattern_;
  bool exists_;
  bool loaded_ = false;
  bool has_ciphertext_ = false;  ///< In a file that is read without decryption.
  Value data_;                   ///< From a `data_hash` function: a Hash, or undef if it found nothing.
  Hash answers_;                 ///< From the other kinds.
  Ref<BackendMemory> memory_;
  StringMap<KeyOrigin> origins_;  ///< Of the answers that were explained, since the backend is asked only once.
};

}  // namespace bunraku::hiera
