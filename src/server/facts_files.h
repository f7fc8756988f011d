#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {
class Settings;
}

namespace bunraku::server {

/// The file that puppetserver keeps of each node's facts, in YAML or JSON or both. Foreman's classifier reads it.
class FactsFiles {
 public:
  /// Those that a server with these settings writes: none, unless its classifier is a program or `facts_terminus`
  /// names a format. Throws Error if `route_file` is needed and invalid.
  static FactsFiles written(const Settings& settings);
  /// Wherever this server or puppetserver may have written any.
  static FactsFiles all(const Settings& settings);

  /// What the workers must be able to write in. They make the directory `facts` there themselves.
  std::vector<std::string> directories() const;
  /// `document` is in Puppet's format, and `node` can be a file's name. A failure is logged.
  void write(std::string_view node, const Value& document) const;
  /// False if there was none.
  bool remove(std::string_view node) const;

 private:
  struct Place {
    std::string directory;
    std::string_view format;

    std::string file_of(std::string_view node) const;
  };

  std::vector<Place> places_;
};

}  // namespace bunraku::server
