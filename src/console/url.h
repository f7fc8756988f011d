#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/url.h"

namespace bunraku::console {

/// A page of the console and its fields. Names go into fields and never into the path, where `..` would be resolved.
class Url {
 public:
  /// `page` is what follows kRoot. Fields that are empty are dropped.
  explicit Url(std::string_view page, QueryFields fields = {});

  const std::string& page() const { return page_; }
  const QueryFields& fields() const { return fields_; }
  /// The first field of this name, or `fallback`.
  std::string get(std::string_view name, std::string_view fallback = "") const;
  std::vector<std::string> all(std::string_view name) const;

  /// With `value` in place of the fields of this name. An empty one only removes them.
  Url with(std::string_view name, std::string_view value) const;
  /// The same, for a change after which the reader starts from the first page again.
  Url choosing(std::string_view name, std::string_view value) const { return with("page", "").with(name, value); }
  /// Another page, with the same fields.
  Url at(std::string_view page) const { return Url(page, fields_); }

  std::string text() const;

 private:
  std::string page_;
  QueryFields fields_;
};

inline Url node_url(std::string_view node) { return Url("node", {{"name", std::string(node)}}); }
inline Url report_url(std::string_view hash) { return Url("report", {{"hash", std::string(hash)}}); }
inline Url fact_url(std::string_view path) { return Url("fact", {{"path", std::string(path)}}); }
/// The list of nodes, with one selector.
inline Url nodes_url(std::string_view selector, std::string_view value) { return Url("nodes").with(selector, value); }

}  // namespace bunraku::console
