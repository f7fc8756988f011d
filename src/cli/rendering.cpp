#include "cli/rendering.h"

#include "support/error.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::cli {

std::string render_data(const Value& data, std::string_view format) {
  if (format == "json") return to_json(data);
  if (format == "yaml") return to_yaml(data);
  throw Error(errors::kUsage, "--render-as must be console, json or yaml, not '{}'", format);
}

}  // namespace bunraku::cli
