#include "pipeline/apply.h"

#include <algorithm>

#include "compiler/deferred.h"
#include "compiler/withholding.h"
#include "engine/signals.h"
#include "engine/tools.h"
#include "engine/transaction.h"
#include "environment/tree_pin.h"
#include "hiera/lookup.h"
#include "pipeline/hidden_text.h"
#include "pipeline/records.h"
#include "ruby/agent/extensions.h"
#include "store/stored_secrets.h"
#include "support/error.h"
#include "support/redactor.h"

namespace bunraku {
namespace {

/// Leaves out schedules and filebuckets, which every catalog has and no run changes.
std::string closing_line(const engine::Report& report) {
  int total = 0;
  int changed = 0;
  int pending = 0;
  int failed = 0;
  int skipped = 0;
  for (const engine::ResourceStatus& status : report.statuses) {
    if (status.type == "Schedule" || status.type == "Filebucket") continue;
    const auto is_noop = [](const engine::Event& event) { return event.status == engine::Event::Status::Noop; };
    ++total;
    changed += status.change_count > 0 ? 1 : 0;
    pending += std::any_of(status.events.begin(), status.events.end(), is_noop) ? 1 : 0;
    failed += status.failed ? 1 : 0;
    skipped += status.skipped ? 1 : 0;
  }
  return fmt::format("{} resource{}: {} changed, {}{} failed, {} skipped", total, total == 1 ? "" : "s", changed,
                     pending > 0 ? fmt::format("{} would change, ", pending) : "", failed, skipped);
}

void hide_decrypted_values(Compiler& compiler) {
  for (const hiera::Decrypted& value : compiler.hiera().decryptor().decrypted()) hide_decrypted_text(value.text);
}

std::string node_origin(NodeContext& context) {
  const bool agent = context.environment().settings().run_mode() == RunMode::Agent;
  return (agent ? "agent " : "masterless ") + context.node_name();
}

}  // namespace

bool run_hook(const Settings& settings, std::string_view setting) {
  const std::string command = settings.string(setting);
  ProcessOptions options = engine::tool_options();
  options.output = Stream::Excerpt;
  try {
    if (!command.empty()) engine::run_tool(engine::command_arguments(command), options);
    return true;
  } catch (const Error& error) {
    log::error(fmt::format("Could not run command from {}: {}", setting, error.message()));
    return false;
  }
}

LocalRun::LocalRun(NodeContext& context, engine::FileSource* files)
    : context_(context),
      files_(context.environment(), context.node_name()),
      extensions_(ruby::make_extensions(context.environment())),
      run_({.settings = context.environment().settings(),
            .facts = context.facts(),
            .files = files != nullptr ? *files : files_,
            .extensions = extensions_.get(),
            .resolve_deferred = [this](const Value& value) {
              const PathRedirect redirect(&context_.environment().pin());
              if (!compiler_) compiler_ = context_.make_compiler();
              Value resolved = resolve_deferred(value, compiler_->top_scope(), &known_secrets());
              hide_decrypted_values(*compiler_);
              return resolved;
            }}) {
  context.environment().pin().lease();
  if (writes_store(context.role(), run_.settings(), run_.noop()))
    writer_ = open_store(run_.settings(), StoreAccess::Write);
}

Catalog LocalRun::compile() {
  const Stopwatch stopwatch;
  try {
    auto [compiler, catalog] = context_.compile(writer_.get());
    compiler_ = std::move(compiler);
    hide_decrypted_values(*compiler_);
    catalog.decrypted_text = decrypted_text_in(catalog, compiler_->hiera().decryptor().decrypted(), Pieces::Included);
    log::notice(fmt::format("Compiled catalog for {} in environment {} in {:.2f} seconds", catalog.name,
                            catalog.environment, stopwatch.seconds()));
    return std::move(catalog);
  } catch (const Error& error) {
    if (!run_.settings().boolean("storeconfigs") || is_store_outage(error)) throw;
    engine::Report report = new_report();
    report.logs = {{.entry = {.level = log::Level::Err, .message = error.summary(), .location = error.location()}}};
    store_report(report);
    throw;
  }
}

engine::Report LocalRun::new_report() const {
  return {.host = context_.node_name(),
          .environment = context_.environment().name(),
          .puppet_version = std::string(context_.environment().settings().puppet_version()),
          .transaction_uuid = new_uuid()};
}

/// Closes the store. A failure is only logged: the machine has been changed, and how that went matters more.
void LocalRun::store_report(const engine::Report& report) {
  const std::unique_ptr<Store> store = std::move(writer_);
  if (!store) return;
  try {
    if (run_.settings().boolean("report")) store->put_report(without_remembered_secrets(*store, report.to_data(false)));
    // A site without a server has nothing else that would.
    sweep_if_due(*store, Retention::from(run_.settings()));
  } catch (const Error& error) {
    log::error("Could not store the report: " + error.message());
  }
}

void LocalRun::load(Catalog catalog, bool with_catalog_summary) {
  for (const std::string& text : catalog.decrypted_text) hide_decrypted_text(text);
  run_.load(std::move(catalog));
  // An agent's code is its synced plugins, which no deploy touches.
  TreePin& pin = context_.environment().pin();
  if (run_.files().is_local()) pin.follow();
  pin.release();
  if (with_catalog_summary) write_catalog_summary(run_);
}

void LocalRun::converge(engine::Report& report) {
  const Settings& settings = run_.settings();
  report.catalog_uuid = run_.catalog().uuid;
  report.code_id = run_.catalog().code_id;
  report.configuration_version = run_.catalog().version;
  if (!run_hook(settings, "prerun_command")) return;
  const Stopwatch stopwatch;
  engine::State state = engine::State::load(settings.string("statefile"));
  const Value enforced = settings.run_mode() == RunMode::Agent ? read_enforced_values(settings) : Value();
  state.track_drift(enforced);
  try {
    engine::apply_resources(run_, state, report, origin_.empty() ? node_origin(context_) : origin_);
  } catch (const Error& error) {
    log::error("Failed to apply catalog: " + error.render());
    return;
  }
  report.times["transaction_evaluation"] = stopwatch.seconds();
  write_state(settings, state);
  if (!enforced.is_undef() && report.completed) write_enforced_values(settings, enforced, state.enforced_values());
  report.times["catalog_application"] = stopwatch.seconds();
  if (report.completed) log::notice(fmt::format("Applied catalog in {:.2f} seconds", stopwatch.seconds()));
  log::notice(closing_line(report));
}

engine::Report LocalRun::apply(Catalog catalog, bool with_catalog_summary) {
  load(std::move(catalog), with_catalog_summary);
  const engine::GracefulStop graceful_stop;
  const Stopwatch stopwatch;
  engine::Report report = new_report();
  report.noop = run_.noop();
  report.times["config_retrieval"] = stopwatch_.seconds();
  {
    const engine::ReportLog copy_of_log(report);
    log::info(fmt::format("Using environment '{}'", report.environment));
    converge(report);
    if (!run_hook(run_.settings(), "postrun_command")) report.completed = false;
  }
  report.times["total"] = stopwatch.seconds();
  publish_report(run_, report);
  store_report(report);
  return report;
}

}  // namespace bunraku
