#include "pipeline/records.h"

#include "compiler/compiler.h"
#include "engine/files/staged_file.h"
#include "environment/settings.h"
#include "hiera/lookup.h"
#include "store/report_censor.h"
#include "store/report_files.h"
#include "support/error.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

constexpr mode_t kRecordMode = 0640;
constexpr int64_t kEnforcedFormat = 1;

/// A record that cannot be written is logged, and does not fail the run.
void write_record(const std::string& path, std::string_view text) {
  try {
    make_directories(std::string(parent_path(path)));
    const engine::PathHandle place = engine::PathHandle::require(path, {});
    // /dev/null is a way to turn a record off.
    if (S_ISCHR(place.status().value_or(engine::FileStatus()).st_mode)) return;
    engine::StagedFile file(place);
    file.write(text);
    file.seal({.mode = kRecordMode});
    file.commit(place);
  } catch (const Error& error) {
    log::error("Could not keep a record of this run: " + error.message());
  }
}

std::string enforced_values_path(const Settings& settings) {
  return join_path(settings.string("statedir"), "enforced_values.json");
}

void store_report(const Settings& settings, const std::string& host, std::string_view yaml) {
  const std::string directory = make_report_directory(settings.string("reportdir"), host);
  sweep_own_report_files(directory, Retention::from(settings));
  write_record(join_path(directory, format_utc(now().tv_sec, "%Y%m%d%H%M.yaml")), yaml);
}

void log_report(const engine::Report& report) {
  for (const engine::Report::LogLine& line : report.logs) {
    log::Entry entry = line.entry;
    entry.source = fmt::format("//{}/{}", report.host, entry.source.empty() ? "Puppet" : entry.source);
    log::write(entry);
  }
}

}  // namespace

void write_catalog_summary(engine::Run& run) {
  std::vector<std::string> managed;
  for (engine::Resource* resource : run.resources()) {
    if (resource->managed()) managed.push_back(ascii_lower(resource->reference()));
  }
  write_record(run.settings().string("classfile"), join(run.catalog().classes, "\n") + "\n");
  write_record(run.settings().string("resourcefile"), join(managed, "\n") + "\n");
}

void write_state(const Settings& settings, const engine::State& state) {
  write_record(settings.string("statefile"), state.to_yaml(settings.integer("statettl")));
}

Value read_enforced_values(const Settings& settings) {
  const std::string path = enforced_values_path(settings);
  try {
    const Value record = parse_json(read_file_if_present(path).value_or("{}"), path);
    const Hash fields = record.hash_or_empty();
    if (const Value format = fields.get("format"); format.is_integer() && format.as_integer() > kEnforcedFormat) {
      log::warning(fmt::format("{} is from a newer release, so no change is marked as corrective", path));
      return {};
    }
    if (fields.get("resources").is_hash()) return fields.get("resources");
  } catch (const Error& error) {
    log::warning("Starting the record of enforced values afresh: " + error.summary());
  }
  return Value::hash();
}

void write_enforced_values(const Settings& settings, const Value& before, const Value& after) {
  if (before == after) return;
  Hash record;
  record.set("format", Value::integer(kEnforcedFormat)).set("resources", after);
  write_record(enforced_values_path(settings), to_lossy_json(Value::hash(std::move(record))));
}

LastRun write_last_run(const Settings& settings, const engine::Report& report, const Compiler* compiler) {
  write_record(settings.string("lastrunfile"),
               to_yaml(report.summary(settings.run_mode() == RunMode::Agent ? "agent" : "user")));
  if (!settings.boolean("report")) return {};
  Value data = report.to_data(!settings.boolean("exclude_unchanged_resources"));
  if (compiler != nullptr) data = censor_report(data, compiler->hiera().decryptor().decrypted());
  std::string yaml = to_yaml(yaml_tagged("!ruby/object:Puppet::Transaction::Report", data));
  write_record(settings.string("lastrunreport"), yaml);
  return {std::move(data), std::move(yaml)};
}

void publish_report(engine::Run& run, const engine::Report& report, const Compiler* compiler) {
  const Settings& settings = run.settings();
  const auto [data, yaml] = write_last_run(settings, report, compiler);
  if (data.is_undef()) return;
  for (const std::string& name : settings.list("reports")) {
    try {
      if (name == "store") {
        store_report(settings, report.host, yaml);
      } else if (name == "log") {
        log_report(report);
      } else if (name != "none" && name != "puppetdb" &&
                 (run.extensions() == nullptr || !run.extensions()->process_report(name, data))) {
        log::warning(fmt::format("No report named '{}'", name));
      }
    } catch (const Error& error) {
      log::error(fmt::format("Report {} failed: {}", name, error.summary()));
    }
  }
}

}  // namespace bunraku
