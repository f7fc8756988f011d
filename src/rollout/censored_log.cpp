#include "rollout/node_work.h"

namespace bunraku::rollout {

void write_censored_log(std::vector<log::Entry> entries, Hash report, FunctionRef<Value(const Value&)> censor) {
  Array lines;
  for (const log::Entry& entry : entries) {
    lines.push_back(Value::hash({{"source", Value::string(entry.source)}, {"message", Value::string(entry.message)}}));
  }
  const Value censored = censor(Value::hash(report.set("logs", Value::array(std::move(lines))))).as_hash().get("logs");
  for (size_t i = 0; i < entries.size(); ++i) {
    const Hash& line = censored.as_array().at(i).as_hash();
    entries[i].source = line.get("source").as_string();
    entries[i].message = line.get("message").as_string();
    log::write(entries[i]);
  }
}

}  // namespace bunraku::rollout
