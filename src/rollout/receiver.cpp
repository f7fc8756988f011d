#include "rollout/receiver.h"

#include <fcntl.h>
#include <unistd.h>

#include "catalog/wire.h"
#include "engine/run_lock.h"
#include "engine/run_turn.h"
#include "engine/signals.h"
#include "pipeline/apply.h"
#include "rollout/bundle.h"
#include "rollout/program_copy.h"
#include "rollout/progress.h"
#include "support/child.h"
#include "support/clock.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// How long a run that is out of time may take to write its records.
constexpr double kStopGrace = 3;
constexpr double kLockPause = 0.1;

class BundledFiles final : public engine::FileSource {
 public:
  BundledFiles(const std::string& bundle, const Value& sought) : directory_(join_path(bundle, kBundleFiles)) {
    for (const Value& path : flatten(sought)) {
      if (path.is_string()) sought_.emplace(path.as_string());
    }
  }

  std::optional<std::string> locate(std::string_view server, std::string_view path) override {
    if (!server.empty()) {
      throw Error("source-on-server", "a masterless run cannot fetch from the server {}; write puppet:///{}", server,
                  path);
    }
    // To call it absent might make a resource fall back to its next source.
    if (contains(fmt::format("/{}/", path), "/../") || !sought_.contains(source_key(path))) {
      throw Error("source-not-sent",
                  "this source was not sent: a masterless run needs it in the catalog as a plain string, without '..'");
    }
    return directory_ + source_key(path);
  }

 private:
  std::string directory_;
  StringSet sought_;
};

Message failure_message(const Error& error) {
  return Message("failed").set("name", error.name()).set("message", error.render());
}

class Receiver {
 public:
  Receiver(Settings settings, Channel& channel)
      : settings_(std::move(settings)), channel_(channel), bundle_(join_path(settings_.string("vardir"), "rollout")) {}

  void serve() {
    channel_.send(Message("hello").set("protocol", kProtocolVersion));
    const std::optional<Message> begin = channel_.receive();
    if (!begin) return;
    node_ = begin->get("node").string_or();
    settings_.set("certname", node_);
    // What the controller's code uses of the vendored modules is in the bundle.
    settings_.set("vendormoduledir", "");
    settings_.set("libdir", join_path(bundle_, kBundleLibraries));
    settings_.set("factpath", join_path(join_path(bundle_, kBundleLibraries), "facter"));
    settings_.set("pluginfactdest", join_path(bundle_, kBundleFacts));
    deadline_ = monotonic_seconds() + (static_cast<double>(begin->get("milliseconds").integer_or()) / 1000);
    channel_.set_deadline(deadline_);
    const bool respects_disabled = !begin->get("ignore_disabled").truthy();
    if (respects_disabled) refuse_if_disabled();
    take_turn();
    // Waiting may have taken long.
    if (respects_disabled) refuse_if_disabled();
    channel_.send(Message("begun"));
    while (const std::optional<Message> request = channel_.receive()) {
      if (const Value compat = request->get("compat"); compat.is_string()) settings_.set("compat", compat.as_string());
      if (request->is("file")) unpack_file(channel_, *request, bundle_);
      if (request->is("clear")) make_empty_bundle();
      if (request->is("gather")) in_child([&] { gather(*request); });
      if (request->is("apply")) return receive_and_apply(*request);
    }
  }

  void clean_up() {
    if (turn_) remove_tree(bundle_);
    turn_.reset();
    lock_.reset();
  }

 private:
  void refuse_if_disabled() const {
    if (const std::optional<std::string> reason = reason_for_disabling(settings_)) {
      throw Error(errors::kNodeDisabled, "{}", *reason);
    }
  }

  /// An agent or an `apply` may be running, or the run of a controller that was killed.
  void take_turn() {
    for (bool first = true; !turn_; first = false) {
      try {
        if (!lock_) lock_.emplace(settings_.string("agent_catalog_run_lockfile"));
        turn_.emplace(settings_);
      } catch (const Error& error) {
        if (error.name() != errors::kRunLocked) throw;
        if (monotonic_seconds() >= deadline_) throw Error(errors::kTimedOut, "{}", error.message());
        if (first) channel_.send(Message("waiting").set("message", error.message()));
        engine::pause_for(kLockPause);
      }
    }
    make_empty_bundle();
  }

  void make_empty_bundle() const {
    remove_tree(bundle_);
    if (!is_directory(settings_.string("vardir"))) make_directories(settings_.string("vardir"));
    if (mkdir(bundle_.c_str(), S_IRWXU) != 0) throw system_failure("make", bundle_);
  }

  void gather(const Message& request) {
    BundledFiles files(bundle_, Value());
    NodeContext context(settings_, NodeContext::remote(request.get("environment").string_or(), node_));
    // It applies nothing, but a fact may ask a type for its default provider.
    const LocalRun run(context, &files);
    channel_.send(Message("facts").set("facts", context.facts().all()));
  }

  /// The catalog holds secrets, so it never reaches the disk.
  void receive_and_apply(const Message& request) {
    std::string catalog;
    channel_.receive_bytes(request.get("size").integer_or(), [&](std::string_view piece) { catalog += piece; });
    in_child([&] {
      BundledFiles files(bundle_, request.get("sources"));
      NodeContext context(settings_, NodeContext::remote(request.get("environment").string_or(), node_));
      LocalRun run(context, &files);
      const engine::Report report =
          run.apply(catalog_from_json(catalog, "the catalog", &context.loader()), !settings_.boolean("noop"));
      channel_.send(
          Message("report")
              .set("report", report.to_data())
              .set("completed", Value::boolean(report.completed))
              .set("status", report.exit_status())
              .set("changed", report.resource_counts()["changed"])
              .set("failed", report.resource_counts()["failed"] + report.resource_counts()["failed_to_restart"])
              .set("pending", report.event_counts()["noop"]));
    });
  }

  /// Plugins cannot be unloaded, and may crash or hang.
  void in_child(FunctionRef<void()> work) {
    const auto work_and_relay = [&] {
      engine::claim_stop_signals();
      const transport::LogRelay relay(channel_);
      try {
        work();
      } catch (const Error& error) {
        channel_.send(failure_message(error));
      }
      return 0;
    };
    // The child must not outlive this process, in whose name the lock is.
    Child child(work_and_relay, {.death_signal = SIGTERM, .runs_exit_handlers = true, .kills_descendants = false});
    if (!child.ends_within(deadline_ - monotonic_seconds())) {
      child.stop(kStopGrace);
      throw Error(errors::kTimedOut, "the run was stopped");
    }
    if (const ExitStatus exit = child.wait(); !exit.succeeded())
      throw Error("run-crashed", "the run {}", exit.describe());
  }

  Settings settings_;
  Channel& channel_;
  std::string bundle_;
  std::string node_;
  double deadline_ = 0;
  std::optional<RunLock> lock_;
  std::optional<RunTurn> turn_;
};

/// What plugins print must not pass for a message, and a daemon must not hold the connection open.
Channel take_standard_streams() {
  Channel channel(Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
                  Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)));
  detach_standard_streams();
  return channel;
}

int serve_and_clean_up(const Settings& settings) {
  Channel channel = take_standard_streams();
  Receiver receiver(settings, channel);
  int status = 0;
  for (const auto step : {&Receiver::serve, &Receiver::clean_up}) {
    try {
      (receiver.*step)();
    } catch (const Error& error) {
      channel.send(failure_message(error));
      status = 1;
    }
  }
  channel.send(Message("ended"));
  return status;
}

}  // namespace

int receive_run(const Settings& settings) {
  forget_copied_libraries();
  // The ssh session may be killed, and this process with it. The run is in a child that outlives both.
  Child run([&] { return serve_and_clean_up(settings); },
            {.death_signal = 0, .own_session = true, .runs_exit_handlers = true});
  return run.wait().succeeded() ? 0 : 1;
}

}  // namespace bunraku::rollout
