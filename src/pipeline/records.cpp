#include "pipeline/records.h"

#include "engine/files/staged_file.h"
#include "environment/settings.h"
#include "pipeline/hidden_text.h"
#include "pipeline/setting_files.h"
#include "store/report_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

constexpr mode_t kRecordMode = 0640;
constexpr int64_t kEnforcedFormat = 1;

/// Follows no link that another user has planted.
void replace_record(const std::string& path, std::string_view contents, mode_t mode = kRecordMode) {
  const engine::PathHandle handle = engine::PathHandle::require(path, {});
  // /dev/null is a way to turn a record off.
  if (S_ISCHR(handle.status().value_or(engine::FileStatus()).st_mode)) return;
  engine::StagedFile file(handle);
  file.write(contents);
  file.seal({.mode = mode});
  file.commit(handle);
}

/// A record that cannot be written is logged, and does not fail the run.
void write_record(const std::string& path, std::string_view contents, mode_t mode = kRecordMode) {
  try {
    make_parent_directories(path);
    replace_record(path, contents, mode);
  } catch (const Error& error) {
    log::error("Could not keep a record of this run: " + error.message());
  }
}

/// The record that a setting names.
void write_named_record(const Settings& settings, std::string_view setting, std::string_view contents) {
  write_record(settings.string(setting), contents, settings.file_options(setting).mode.value_or(kRecordMode));
}

std::string enforced_values_path(const Settings& settings) {
  return join_path(settings.string("statedir"), "enforced_values.json");
}

}  // namespace

std::string report_as_yaml(const Value& report) {
  return to_yaml(yaml_tagged("!ruby/object:Puppet::Transaction::Report", report));
}

void write_report_file(const std::string& directory, std::string_view yaml) {
  const std::string stem = join_path(directory, format_utc(now().tv_sec, "%Y%m%d%H%M"));
  std::string path = stem + ".yaml";
  for (int number = 2; path_exists(path); ++number) path = fmt::format("{}_{:03}.yaml", stem, number);
  replace_record(path, yaml);
}

void log_report(std::string_view node, const Value& report) {
  for (const Value& line : flatten(report.get("logs"))) {
    if (!line.is_hash()) continue;
    log::Entry entry{.level = log::parse_level(display(line.get("level"))).value_or(log::Level::Notice),
                     .source = fmt::format("//{}/{}", node, display(line.get("source"))),
                     .message = display(line.get("message"))};
    if (const Value file = line.get("file"); file.is_string()) {
      entry.location = location_at_line(file.as_string(), static_cast<int>(line.get("line").integer_or()));
    }
    // A JSON log adds the level as a tag again.
    for (const Value& tag : flatten(line.get("tags"))) {
      if (tag.is_string() && tag.as_string() != log::level_name(entry.level)) entry.tags.emplace_back(tag.as_string());
    }
    log::write(entry);
  }
}

void write_catalog_summary(engine::Run& run) {
  std::vector<std::string> managed;
  for (engine::Resource* resource : run.resources()) {
    // Asking would call its Deferred functions before the run.
    if (resource->awaits_deferred() || resource->managed()) managed.push_back(ascii_lower(resource->reference()));
  }
  write_named_record(run.settings(), "classfile", join(run.catalog().classes, "\n") + "\n");
  write_named_record(run.settings(), "resourcefile", join(managed, "\n") + "\n");
}

void write_state(const Settings& settings, const engine::State& state) {
  write_named_record(settings, "statefile", state.to_yaml(settings.integer("statettl")));
}

Value read_enforced_values(const Settings& settings) {
  const std::string path = enforced_values_path(settings);
  try {
    const Value record = parse_json(read_file_if_present(path).value_or("{}"), path);
    if (record.get("format").integer_or() > kEnforcedFormat) {
      log::warning(fmt::format("{} is from a newer release, so no change is marked as corrective", path));
      return {};
    }
    if (record.get("resources").is_hash()) return record.get("resources");
  } catch (const Error& error) {
    log::warning("Starting the record of enforced values afresh: " + error.summary());
  }
  return Value::hash();
}

void write_enforced_values(const Settings& settings, const Value& before, const Value& after) {
  if (before == after) return;
  Hash record{{"format", Value::integer(kEnforcedFormat)}, {"resources", after}};
  write_record(enforced_values_path(settings), to_lossy_json(Value::hash(std::move(record))));
}

LastRun write_last_run(const Settings& settings, const engine::Report& report) {
  write_named_record(settings, "lastrunfile",
                     to_yaml(report.summary(settings.run_mode() == RunMode::Agent ? "agent" : "user")));
  LastRun last;
  if (settings.boolean("report")) {
    last.data = without_hidden_text(report.to_data(!settings.boolean("exclude_unchanged_resources")));
    last.yaml = report_as_yaml(last.data);
    write_named_record(settings, "lastrunreport", last.yaml);
  }
  // For the files that this run has made.
  log::attempt([&] { enforce_file_options(settings); });
  return last;
}

void publish_report(engine::Run& run, const engine::Report& report) {
  const Settings& settings = run.settings();
  const auto [data, yaml] = write_last_run(settings, report);
  if (data.is_undef()) return;
  for (const std::string& name : settings.list("reports")) {
    try {
      if (name == "store") {
        const std::string directory = make_report_directory(settings.string("reportdir"), report.host);
        sweep_own_report_files(directory, Retention::from(settings));
        write_report_file(directory, yaml);
      } else if (name == "log") {
        log_report(report.host, data);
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
