#include "store/commands.h"

#include <random>

#include "environment/settings.h"
#include "scratch_store.h"
#include "support/files.h"

namespace bunraku {
namespace {

/// `value` with one part, at any depth, replaced by `other`.
Value with_one_part_replaced(const Value& value, const Value& other, std::mt19937& random) {
  if (value.is_array() && !value.as_array().empty() && random() % 8 != 0) {
    Array items = value.as_array();
    Value& item = items[random() % items.size()];
    item = with_one_part_replaced(item, other, random);
    return Value::array(std::move(items));
  }
  if (!value.is_hash() || value.as_hash().empty() || random() % 8 == 0) return other;
  Hash members = value.as_hash();
  const Hash::Entry entry = members.entry(random() % members.size());
  return Value::hash(members.set(entry.key, with_one_part_replaced(entry.value, other, random)));
}

StoreCommand sample_command(std::string_view name, std::string_view json) {
  return read_command(name, newest_command_version(name), parse_json(json));
}

}  // namespace

TEST_CASE("a command with any one part changed is refused, or else can be stored and read back") {
  const ScratchStore store;
  Array others = parse_json(R"([null, true, -1, 1e300, 9000000000, "", "\u0000", "Class", "9999-12-31T23:59:59-23:00",
                                "0000-01-01T00:00:00+23:00", [], [[]], [null], {}, {"__ptype": "Sensitive"}])")
                     .as_array();
  others.push_back(Value::string(std::string(9000, 'x')));
  others.push_back(Value::string("\xff"));
  std::mt19937 random(24);
  int stored = 0;
  int refused = 0;
  for (const std::string_view name : {"replace_facts", "replace_catalog", "store_report", "replace_catalog_inputs"}) {
    const std::string text = read_file(data_path(fmt::format("tests/fuzz/corpus/command/{}", name)));
    const Value payload = parse_json(text.substr(text.find('\n')));
    for (int round = 0; round < 150; ++round) {
      const Value changed = with_one_part_replaced(payload, others[random() % others.size()], random);
      CAPTURE(to_lossy_json(changed));
      std::optional<StoreCommand> command;
      const std::string error =
          thrown_name([&] { command = read_command(name, newest_command_version(name), changed); });
      if (!command) {
        CHECK(error == kCommandInvalid);
        ++refused;
        continue;
      }
      run_command(*store, *command, Sender::Node);
      CHECK((store->find_facts(command->node) || store->find_catalog(command->node) ||
             !store->find_reports(command->node, 1).empty() || name == "replace_catalog_inputs"));
      store->forget(command->node);
      ++stored;
    }
  }
  CHECK(stored > 50);
  CHECK(refused > 50);
}

TEST_CASE("imported reports last for report_ttl from the import, and a node can be kept from expiring") {
  const ScratchStore store;
  const Retention retention{.report_ttl = 3600, .node_ttl = 3600};
  const EpochMillis start = epoch_millis();
  store->mark_uptime(retention, start, 0);
  for (const char* node : {"kept", "silent"}) {
    for (const int day : {2, 1}) {
      const std::string json = fmt::format(
          R"({{"certname": "{0}", "resources": [], "start_time": "{1}", "end_time": "{1}", "producer_timestamp": "{1}"}})",
          node, iso_time(kSomeTime + (day * kDay)));
      run_command(*store, sample_command("store report", json), Sender::Import);
    }
  }
  run_command(*store, sample_command("configure expiration", R"({"certname": "kept", "expire": {"facts": false}})"),
              Sender::Import);
  store->note_server("s");
  const auto sweep_after = [&](int64_t minutes) {
    store->mark_uptime(retention, start + (minutes * 60'000), minutes * 60'000);
    return store->sweep(retention, start + (minutes * 60'000));
  };
  CHECK(sweep_after(10).reports == 0);
  CHECK(sweep_after(65).reports == 0);
  CHECK(sweep_after(75).reports == 2);
  CHECK(store.active_nodes() == "kept");
}

}  // namespace bunraku
