#pragma once

#include <string>
#include <vector>

#include "preview/check/survey.h"

namespace bunraku::preview {

/// An attribute that a manifest gives a module's type, of which only Ruby knows the attributes.
struct AttributeUse {
  std::string type;
  std::string name;
  Location location;
};

/// What reading the code leaves open.
struct OpenNames {
  std::vector<AttributeUse> attributes;
  size_t computed = 0;   ///< Names that are put together as the code runs.
  size_t guarded = 0;    ///< Pieces of code that `Guards` exempts.
  size_t elsewhere = 0;  ///< Unknown names that a module which is not here may have.
};

/// Reports each class, type, function, parameter, template and file that the site's code spells out, and that does not
/// exist. `loader` has a DormantRuby. Unless it `has_all_modules`, only a name within a module that it has can be
/// wrong.
OpenNames check_literal_names(Loader& loader, bool has_all_modules, const Survey& survey, Findings& findings);
/// Adds the finding for an attribute that is none of `known`. Its `type` may also be a class or a template.
void report_unknown_parameter(const AttributeUse& use, const std::vector<std::string>& known, Findings& findings);

}  // namespace bunraku::preview
