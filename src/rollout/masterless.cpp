
#include "catalog/wire.h"
#include "environment/tree_pin.h"
#include "hiera/decrypted_text.h"
#include "hiera/lookup.h"
#include "pipeline/compile_node.h"
#include "rollout/bundle.h"
#include "rollout/node_work.h"
#include "rollout/program_copy.h"
#include "rollout/receiver.h"
#include "store/report_censor.h"
#include "store/stored_secrets.h"
#include "support/clock.h"

namespace bunraku::rollout {
namespace {

/// A classifier may choose the environment by a fact that only some environments have.
constexpr int kMostEnvironmentChanges = 3;
constexpr double kCloseTimeoutSeconds = 5;

std::vector<std::string> receive_arguments(const RunOptions& options, const ProgramCopy* copy) {
  std::vector<std::string> arguments{options.program_on_node(), std::to_string(kProtocolVersion),
                                     copy != nullptr ? copy->system() : "", copy != nullptr ? copy->digest() : ""};
  for (std::string& flag : options.setting_flags()) arguments.push_back(std::move(flag));
  return arguments;
}

class MasterlessRun {
 public:
  MasterlessRun(const NodeWork& work, const ProgramCopy* copy)
      : work_(work),
        copy_(copy),
        deadline_(monotonic_seconds() + work.stage.options.timeout),
        environment_(work.environment),
        noop_(work.stage.options.is_noop()),
        store_(open_store(work.settings, noop_ ? StoreAccess::Read : StoreAccess::Write)),
        connection_(work.stage.options.connection, work.node, kReceiveScript,
                    receive_arguments(work.stage.options, copy)) {}

  Outcome converge() {
    begin();
    gather_and_compile();
    connection_.channel().send(Message("apply")
                                   .set("environment", environment_)
                                   .set("compat", compat_)
                                   .set("sources", Value::strings(sources_))
                                   .set("size", static_cast<int64_t>(catalog_json_.size())));
    connection_.channel().send_bytes(std::exchange(catalog_json_, {}));
    work_.enter(NodeState::Applying);
    return conclude(await_report());
  }

  /// Waits until the node has removed its bundle and is free for another run.
  void hang_up() {
    Channel& channel = connection_.channel();
    channel.stop_sending();
    channel.set_deadline(monotonic_seconds() + kCloseTimeoutSeconds);
    try {
      while (const std::optional<Message> message = channel.receive()) {
        if (message->is("ended")) return;
        if (message->is("failed") && message->get("name") != errors::kTimedOut)
          log::info(message->get("message").string_or());
      }
    } catch (const Error& error) {
      log::warning("the node did not confirm that it removed its files: " + error.message());
    }
  }

 private:
  void begin() {
    Message greeting = connection_.receive();
    if (greeting.is("wants_program") && copy_ != nullptr) {
      work_.enter(NodeState::Sending, "a copy of bunraku");
      send_archive(connection_.channel(), copy_->files());
      greeting = connection_.receive();
    }
    if (greeting.get("protocol").integer_or() != kProtocolVersion) {
      throw Error("node-failed", "the node's bunraku does not speak version {} of our protocol", kProtocolVersion);
    }
    const auto milliseconds = static_cast<int64_t>((deadline_ - monotonic_seconds()) * 1000) + 1;
    connection_.channel().send(Message("begin")
                                   .set("node", work_.node)
                                   .set("milliseconds", milliseconds)
                                   .set("ignore_disabled", Value::boolean(work_.stage.options.ignore_disabled)));
    if (const Message answer = connection_.receive(); answer.is("waiting")) {
      work_.enter(NodeState::Blocked, answer.get("message").string_or());
      connection_.expect("begun");
    }
  }

  void gather_and_compile() {
    SiteClassifier classifier(work_.settings, *store_);
    const auto load = [&]() -> LoadedEnvironment& {
      work_.enter(NodeState::Compiling);
      return code_.emplace(work_.settings, environment_, LoadedEnvironment::Options{.version = version_});
    };
    for (int changes = 0;; ++changes) {
      gather(true);
      NodeRequest request{.role = Role::Rollout,
                          .node = work_.node,
                          .environment = environment_,
                          .facts = &facts_,
                          .facts_are = NodeRequest::FactsAre::Fresh,
                          .classifier = &classifier.current(),
                          .extras = work_.stage.extras,
                          .store = store_.get(),
                          .writer = store_.get(),
                          .noop = noop_,
                          .deliver = [&](Compiler& compiler, Catalog& catalog) { send_files_of(compiler, catalog); }};
      const auto result = compile_node(work_.settings, std::move(request), load);
      const auto* other = std::get_if<OtherEnvironment>(&result);
      if (other == nullptr) return;
      if (changes == kMostEnvironmentChanges) {
        throw Error("environment-unsettled", "the classifier keeps changing the node's environment, last from {} to {}",
                    environment_, other->name);
      }
      environment_ = other->name;
    }
  }

  void gather(bool with_ruby) {
    work_.enter(NodeState::Gathering);
    const bool needs_ruby = send_plugins(with_ruby);
    connection_.channel().send(Message("gather").set("environment", environment_).set("compat", compat_));
    try {
      facts_ = Facts::from_value(Value::hash({{"values", connection_.expect("facts").get("facts")}}));
    } catch (const Error& error) {
      if (error.name() != errors::kRubyMissing || needs_ruby || !with_ruby) throw;
      log::warning("the node has no Ruby that we can load, so it lacks the facts of the vendored modules");
      return gather(false);
    }
  }

  /// Returns whether the site's own modules have custom facts.
  bool send_plugins(bool with_ruby) {
    const Environment environment(work_.settings, environment_);
    version_ = environment.version();
    // The code is compiled here, and must see the facts that it would see here, whatever Puppet the node has.
    const auto& planned = work_.stage.options.settings;
    const bool follows_plan = planned.contains("compat") && !environment.has_own_profile();
    compat_ = follows_plan ? planned.at("compat") : environment.settings().string("compat");
    leases_ = lease_version(CodeVersion::parse(version_));
    connection_.channel().send(Message("clear"));
    bundle_ = {};
    add_plugins(bundle_, environment, with_ruby);
    const bool needs_ruby = with_ruby && has_own_custom_facts(environment);
    send_bundle(environment);
    return needs_ruby;
  }

  /// Sending can take long, and no deploy waits for it.
  void send_bundle(const Environment& environment) {
    environment.pin().follow();
    const PathRedirect redirect(&environment.pin());
    bundle_.send(connection_.channel());
  }

  void send_files_of(const Compiler& compiler, const Catalog& catalog) {
    const Environment& environment = compiler.environment();
    decrypted_ = compiler.hiera().decryptor().decrypted();
    catalog_json_ = catalog_to_json(catalog, work_.settings.boolean("rich_data") ? DataForm::Rich : DataForm::Text);
    environment.pin().restore_paths(catalog_json_);
    sources_ = add_catalog_sources(bundle_, environment, catalog);
    work_.enter(NodeState::Sending);
    send_bundle(environment);
    leases_.clear();
  }

  /// With decrypted values the log waits for the report, whose events say which earlier secrets they replace.
  Message await_report() {
    if (decrypted_.empty()) return connection_.expect("report");
    const auto write_log = [&](const Value& report) {
      write_censored_log(connection_.take_log(), report.hash_or_empty(),
                         [&](const Value& whole) { return censor_report(whole, decrypted_); });
    };
    connection_.hold_log();
    try {
      Message answer = connection_.expect("report");
      write_log(answer.get("report"));
      return answer;
    } catch (const Error& error) {
      write_log(Value());
      throw hiera::without_decrypted_text(error, decrypted_);
    }
  }

  void keep_report(const Value& report) {
    try {
      Hash fields = report.hash_or_empty();
      store_->put_report(
          without_remembered_secrets(*store_, Value::hash(fields.set("host", Value::string(work_.node)))));
    } catch (const Error& error) {
      // The node has been changed, and how that went matters more.
      log::warning("the report was not stored: " + error.message());
    }
  }

  Outcome conclude(const Message& answer) {
    const bool late = monotonic_seconds() >= deadline_;
    if (!noop_) keep_report(answer.get("report"));
    Outcome outcome{NodeState::Converged, "",
                    Tally{answer.get("changed").integer_or(), answer.get("failed").integer_or(),
                          answer.get("pending").integer_or()}};
    const bool completed = answer.get("completed").truthy();
    if (completed && (answer.get("status").integer_or() & 4) == 0) return outcome;
    outcome.state = late ? NodeState::TimedOut : NodeState::Failed;
    if (late || !completed) outcome.detail = late ? "the run was stopped" : "the run did not get to its end";
    return outcome;
  }

  const NodeWork& work_;
  const ProgramCopy* copy_;
  double deadline_;
  std::string environment_;
  bool noop_;
  std::unique_ptr<Store> store_;
  transport::Connection connection_;
  Bundle bundle_;
  std::string version_;  ///< Of the code whose facts were gathered.
  std::string compat_;
  std::vector<VersionLease> leases_;
  Facts facts_;
  std::vector<hiera::Decrypted> decrypted_;
  std::string catalog_json_;
  std::vector<std::string> sources_;
  std::optional<LoadedEnvironment> code_;  ///< Ruby keeps pointers into it for the rest of the process.
};

}  // namespace

Outcome converge_masterless(const NodeWork& work, const ProgramCopy* copy) {
  MasterlessRun run(work, copy);
  try {
    Outcome outcome = run.converge();
    run.hang_up();
    return outcome;
  } catch (const Error&) {
    run.hang_up();
    throw;
  }
}

}  // namespace bunraku::rollout
