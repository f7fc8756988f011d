#include "compiler/loading/module_files.h"

#include "environment/environment.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku {

Error template_not_found(const Environment& environment, std::string_view name) {
  Error error("template-not-found", "Could not find template '{}'", name);
  const std::string_view module_name = name.substr(0, name.find('/'));
  if (const Module* module = environment.find_module(module_name)) {
    const std::string directory(
        parent_path(join_path(module->path(), "templates").append(name.substr(module_name.size()))));
    error.note("it was sought in " + directory).suggest(base_name(name), list_directory(directory));
  } else if (!name.starts_with('/')) {
    error.note(fmt::format("a template is named MODULE/FILE, and there is no module '{}'", module_name));
  }
  return error;
}

std::string epp_file_name(std::string_view name) {
  const std::string given(name);
  return given.ends_with(".epp") || path_exists(given) ? given : given + ".epp";
}

Error file_not_found(std::string_view function, const std::vector<std::string>& names) {
  return Error("file-not-found", "'{}' found no file named {}", function, join(names, " or "))
      .note("MODULE/PATH means PATH in that module's 'files' directory; any other name must be absolute");
}

}  // namespace bunraku
