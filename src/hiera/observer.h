#pragma once

#include <string>
#include <string_view>

namespace bunraku::hiera {

/// Is told what one compile's lookups read: see `Lookup::observe`. It may be told the same thing many times.
class Observer {
 public:
  /// `root` is the key as a data file has it. `for_key` is the key whose value or backend leads to it, and is empty if
  /// code asks for it.
  virtual void key_sought(std::string_view /*root*/, std::string_view /*for_key*/) {}
  /// A hiera.yaml names a variable. `expression` is as it is written: "::osfamily" or "facts.os.family".
  virtual void hierarchy_variable_read(std::string_view /*expression*/, bool /*is_set*/) {}
  /// A backend asks for a file through `cached_file_data`.
  virtual void backend_file_read(const std::string& /*path*/) {}

 protected:
  ~Observer() = default;
};

}  // namespace bunraku::hiera
