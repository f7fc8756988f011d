#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/call.h"
#include "ruby/plugin/interface.h"
#include "support/file_stamp.h"
#include "support/string_map.h"
#include "support/symbol.h"

namespace bunraku::ruby {

/// An ERB template, compiled to a Ruby method.
class Template {
 public:
  /// `path` is empty for an inline template.
  Template(std::string_view source, std::string_view path);
  Value render(const Call& call) const;

 private:
  struct Variable {
    Symbol name;
    RubyHandle instance_variable;
  };

  void find_variables(std::string_view code);
  static std::vector<Variable> all_variables(const Scope& scope);

  Value compiled_;
  std::vector<Variable> variables_;  ///< Those that the text names.
  bool reflects_ = false;            ///< Whether it can reach variables that it does not name.
};

/// Compiles each template once.
class Templates {
 public:
  const Template& from_file(const std::string& path);
  const Template& from_text(std::string_view text);

 private:
  struct FromFile {
    std::string source;
    int64_t checked_in = 0;          ///< The number of the last session that looked at the file.
    std::optional<FileStamp> stamp;  ///< Nothing unless any edit is sure to change it.
  };

  StringMap<FromFile> sources_;
  StringMap<Template> files_;
  StringMap<Template> texts_;
};

}  // namespace bunraku::ruby
