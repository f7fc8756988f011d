#include "server/work/worker.h"

#include <libdeflate.h>
#include <sys/resource.h>
#include <unistd.h>

#include "pipeline/compile_node.h"
#include "pki/authority.h"
#include "pki/oids.h"
#include "ruby/http_callbacks.h"
#include "ruby/vm.h"
#include "server/confinement/confinement.h"
#include "server/routes.h"
#include "server/work/key_relay.h"
#include "server/work/loaded_code.h"
#include "store/puppetdb/client.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// The client gets the notes, but no line of the server's code.
std::string message_for_client(const Error& error) {
  std::string message = error.summary();
  for (const Error::Note& note : error.notes()) {
    message += "\n  " + note.text + (note.location.known() ? " " + note.location.describe() : "");
  }
  return message;
}

/// Gzips a body that is worth it, and says so in the headers. Files are sent as they are.
void compress_reply(Reply& reply) {
  constexpr size_t kSmallestWorthIt = 1400;
  if (reply.status != 200 || reply.content_type == kBytesType || reply.body.size() < kSmallestWorthIt) return;
  static libdeflate_compressor* const quickest = libdeflate_alloc_compressor(1);
  if (quickest == nullptr) return;
  std::string gzipped(libdeflate_gzip_compress_bound(quickest, reply.body.size()), '\0');
  gzipped.resize(
      libdeflate_gzip_compress(quickest, reply.body.data(), reply.body.size(), gzipped.data(), gzipped.size()));
  reply.body = std::move(gzipped);
  reply.headers.emplace_back("Content-Encoding", "gzip");
}

/// When the processors are all busy, a compile then gets nine times the share of this process.
void lower_priority() {
  constexpr int kSteps = 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kSteps);
}

Value run_external_command(const std::string& program, const std::string& certname) {
  const ProcessResult result = run_process({program, certname}, {.errors = Stream::Inherit});
  if (result.succeeded()) return parse_json(result.output, "the output of " + program);
  throw Error("trusted-command-failed", "trusted_external_command {} exited with status {}", program, result.status);
}

/// In a directory, each program gives the data under its own name.
Value external_trusted_data(const std::string& command, const std::string& certname) {
  if (!is_directory(command)) return run_external_command(command, certname);
  Hash data;
  for (const std::string& file : list_directory(command)) {
    const std::optional<std::string> program = which(join_path(command, file));
    if (!program) continue;
    const std::string name = file.substr(0, file.rfind('.'));
    if (data.contains(name)) throw Error("trusted-command-repeated", "{} has two programs named '{}'", command, name);
    data.set(name, run_external_command(*program, certname));
  }
  return Value::hash(std::move(data));
}

Hash unauthenticated_data() {
  return {{"authenticated", Value::boolean(false)},
          {"certname", {}},
          {"extensions", Value::hash()},
          {"hostname", {}},
          {"domain", {}},
          {"external", Value::hash()}};
}

}  // namespace

Worker::Worker(const Configuration& configuration, Lane lane, Descriptor relay)
    : configuration_(configuration), lane_(lane) {
  if (!configuration.is_server) return;
  if (only_reads(lane)) lower_priority();
  if (relay) {
    relay_ = std::make_unique<KeyRelay>(std::move(relay));
    ruby::delegate_own_certificate_to(*relay_);
    PuppetdbClient::delegate_to([this](const std::string& server, std::string_view path, std::string_view body) {
      return relay_->post_to_puppetdb(server, path, body);
    });
  }
  if (serves_one_environment(lane)) {
    ruby::define_callback("stored_facts", [this](const Array& given) {
      const std::optional<NodeFacts> found = store().find_facts(ruby_to_s(given.at(0)));
      return found ? found->facts.fresh_copy() : Value();
    });
  }
  if (uses_keys(lane)) {
    if (configuration.own_account) configuration.own_account->become();
    return;
  }
  confinement_ = std::make_unique<Confinement>(configuration, [&] {
    if (lane != Lane::Files) log::attempt([&] { store().open(); });
  });
}

Worker::~Worker() = default;

void Worker::serve(Descriptor socket) {
  channel_ = FrameChannel(std::move(socket));
  while (std::optional<std::string> bytes = channel_.receive()) {
    const Request request = unpack_request(*bytes);
    bytes.reset();
    report_progress();
    Reply reply = answer(request);
    if (!std::exchange(sent_piece_, false) && request.accepts_gzip) compress_reply(reply);
    channel_.send(pack_reply(reply));
    if (request.crowded && store_) store_->disconnect();
  }
  // Closes the connection in good order. Ruby's objects must not be destroyed, so the process ends without the rest.
  classifier_.reset();
  store_.reset();
}

void Worker::report_progress() const { channel_.send(packed(getpid()), Frame::Kind::Progress); }

void Worker::send_piece(Reply piece) {
  piece.kind = Reply::Kind::Piece;
  sent_piece_ = true;
  if (!channel_.send(pack_reply(piece))) throw http_error(400, "the client has gone");
}

Reply Worker::answer(const Request& request) {
  try {
    if (confinement_ && confinement_->outdated(request.arrived)) return {.kind = Reply::Kind::Stale};
    return route_named(request.route).serve(*this, request);
  } catch (const Error& error) {
    if (means_stale_code(error)) {
      log::info(error.message());
      return {.kind = Reply::Kind::Stale};
    }
    const int status = status_of(error);
    // The front process reports on its own work, and only when that starts to fail.
    if (status >= 500 && !request.path.empty()) {
      log::diagnostic(error, fmt::format("{} {}", request.method, request.path));
    }
    return error_reply(request.path, status, message_for_client(error));
  }
}

LoadedCode& Worker::code() {
  if (!code_) code_ = std::make_unique<LoadedCode>(settings());
  return *code_;
}

Store& Worker::store() {
  if (!store_) store_ = open_store(settings(), lane_ == Lane::Console ? StoreAccess::Read : StoreAccess::Write);
  return *store_;
}

Classifier& Worker::classifier() {
  if (!classifier_) classifier_ = std::make_unique<SiteClassifier>(settings(), store());
  return classifier_->current();
}

pki::Authority& Worker::authority() {
  if (!configuration_.holds_ca) throw http_error(404, "this server holds no CA; set ca_server to the one that does");
  if (!authority_) authority_ = std::make_unique<pki::Authority>(settings());
  return *authority_;
}

Value Worker::trusted_data(const Request& request) {
  if (request.certificate.empty()) return Value::hash(unauthenticated_data());
  if (!oids_) oids_ = std::make_unique<pki::OidNames>(settings());
  Hash data = oids_->trusted_data(pki::Certificate::parse(request.certificate, "the client's certificate")).as_hash();
  if (const std::string command = settings().string("trusted_external_command"); !command.empty()) {
    data.set("external", external_trusted_data(command, request.client));
  }
  return Value::hash(std::move(data));
}

}  // namespace bunraku::server
