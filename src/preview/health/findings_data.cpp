// Findings as `--json` prints them.

#include <algorithm>

#include "preview/health/findings.h"
#include "value/nested.h"

namespace bunraku::health {
namespace {

Value text_or_null(std::string_view text) { return text.empty() ? Value() : preview::json_text(text); }
Value time_or_null(EpochMillis time) { return time == 0 ? Value() : Value::string(iso_time(time)); }
Value count_data(size_t count) { return Value::integer(static_cast<int64_t>(count)); }

Value affected_node_data(const AffectedNode& node) {
  return Value::hash({{"name", Value::string(node.name)},
                      {"runs", Value::integer(node.runs)},
                      {"first", time_or_null(node.first)},
                      {"last", time_or_null(node.last)},
                      {"current", Value::boolean(node.current)}});
}

Value onset_data(const Onset& onset) {
  return Value::hash({{"time", time_or_null(onset.run.time)},
                      {"node", Value::string(onset.run.node)},
                      {"report", Value::string(onset.run.hash)},
                      {"environment", text_or_null(onset.run.environment)},
                      {"code", text_or_null(onset.code.version)},
                      {"code_first_compiled", time_or_null(onset.code.first_compiled)},
                      {"code_before", text_or_null(onset.code_before.version)},
                      {"oldest_kept", Value::boolean(onset.oldest_kept)}});
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::string_view kNames[] = {"compile", "resource", "error", "recurring", "corrective"};
  return kNames[static_cast<size_t>(kind)];
}

size_t Finding::current_nodes() const {
  return static_cast<size_t>(std::ranges::count_if(nodes, &AffectedNode::current));
}

Hash Finding::to_data() const {
  return {{"id", Value::string(id)},
          {"kind", Value::string(name_of(kind))},
          {"resource", text_or_null(resource)},
          {"property", text_or_null(property)},
          {"class", text_or_null(containing_class)},
          {"message", preview::json_text(message)},
          {"file", text_or_null(location.file)},
          {"line", location.line == 0 ? Value() : Value::integer(location.line)},
          {"example", Value::hash({{"node", Value::string(example.node)}, {"report", text_or_null(example.hash)}})},
          {"forms", count_data(forms)},
          {"other_forms", array_from(other_forms, preview::json_text)},
          {"runs", Value::integer(runs)},
          {"cached_runs", Value::integer(cached_runs)},
          {"current_nodes", count_data(current_nodes())},
          {"began", onset ? onset_data(*onset) : Value()},
          {"last", time_or_null(last)},
          {"nodes", array_from(nodes, affected_node_data)}};
}

Hash Findings::to_data() const {
  Hash data = preview::json_document();
  data.set("runs", Value::integer(runs)).set("nodes", count_data(nodes));
  data.set("current_nodes", count_data(current_nodes)).set("omitted", count_data(omitted));
  return data.set("groups", array_from(groups, [](const Finding& one) { return Value::hash(one.to_data()); }));
}

}  // namespace bunraku::health
