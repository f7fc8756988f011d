// PuppetDB's route for commands, by which a puppetserver writes to the store.

#include "store/commands.h"

#include <libdeflate.h>

#include <memory>

#include "catalog/wire.h"
#include "server/routes.h"
#include "server/work/records.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/printable.h"
#include "support/tar_reader.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// `checksum` is not checked, as in PuppetDB: pypuppetdb's is not that of the body. The payload's own time counts.
constexpr std::string_view kCommandParameters[] = {
    "command", "version", "certname", "checksum", "producer-timestamp", "secondsToWaitForCompletion"};

/// Gzip's last four bytes give the size, so that a body past the limit is refused before anything is unpacked.
std::string gunzipped_body(std::string_view body, size_t limit) {
  size_t size = 0;
  for (size_t i = 1; i <= 4 && i <= body.size(); ++i)
    size = (size << 8) | static_cast<unsigned char>(body[body.size() - i]);
  if (size > limit) throw http_error(400, "the body is damaged, or unpacks to more than server_request_limit");
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::string plain(size, '\0');
  size_t used = 0;
  const libdeflate_result result =
      libdeflate_gzip_decompress_ex(decompressor.get(), body.data(), body.size(), plain.data(), size, &used, nullptr);
  if (result != LIBDEFLATE_SUCCESS || used != body.size()) throw http_error(400, "the body is not valid gzip");
  return plain;
}

Value command_body(const Worker& worker, const Request& request) {
  if (!lists_type(request.content_type, kJsonType))
    throw http_error(415, "the body's Content-Type must be application/json");
  const bool gzipped = is_gzipped(request.body);
  const std::string unpacked = gzipped ? gunzipped_body(request.body, worker.configuration().request_limit) : "";
  try {
    return parse_json(gzipped ? unpacked : request.body, "the body", {.max_nesting = kDeepestCatalogNesting});
  } catch (const Error& error) {
    throw http_error(400, error.summary());
  }
}

/// The parameters and `payload`: from the query and the body or, in the old form, all from the body.
Hash command_envelope(const Request& request, const Value& body) {
  Hash envelope;
  for (const auto& [name, value] : decode_fields(request.query)) envelope.set(name, Value::string(value));
  const bool old_form = !envelope.contains("command");
  if (old_form) {
    if (body.get("command").is_undef())
      throw http_error(400,
                       "give command, version and certname in the query, or command, version and payload in the body");
    for (const auto& [name, value] : body.as_hash()) envelope.set(name, value);
    envelope.erase("payload");
  }
  for (const auto& entry : envelope) {
    if (!contains(kCommandParameters, entry.key.as_string()))
      throw http_error(400, fmt::format("a command has no parameter '{}'", printable(entry.key.as_string())));
  }
  if (!old_form && !envelope.contains("certname")) throw http_error(400, "the query must give the certname");
  return envelope.set("payload", old_form ? body.get("payload") : body);
}

StoreCommand command_in(const Hash& envelope) {
  const std::optional<int64_t> version = ruby_integer(ruby_to_s(envelope.get("version")), 10);
  if (!version) throw http_error(400, "the command's version must be an integer");
  try {
    StoreCommand command = read_command(envelope.get("command").string_or(), *version, envelope.get("payload"));
    if (envelope.get("certname").string_or(command.node) == command.node) return command;
  } catch (const Error& error) {
    throw http_error(400, error.message());
  }
  throw http_error(400, "the query and the payload give different certnames");
}

/// Unlike PuppetDB, which queues it, this stores a command before it answers. So nobody has to wait for completion.
Reply receive_command(Worker& worker, const Request& request) {
  require_own_store(worker.settings());
  const Hash envelope = command_envelope(request, command_body(worker, request));
  const StoreCommand command = command_in(envelope);
  bool changed = false;
  store_or_postpone(worker, [&] { changed = run_command(worker.store(), command, Sender::Node); });
  if (std::holds_alternative<DeactivationCommand>(command.body)) {
    log::notice(
        fmt::format(changed ? fmt::runtime("Deactivated {} for {}")
                            : fmt::runtime("Did not deactivate {} for {}: it is unknown, or has been heard from since"),
                    command.node, request.client));
  }
  Hash answer{{"uuid", Value::string(new_uuid())}};
  if (leading_float(ruby_to_s(envelope.get("secondsToWaitForCompletion"))) > 0)
    answer.set("processed", Value::boolean(true)).set("timed_out", Value::boolean(false));
  return json_reply(to_json(Value::hash(std::move(answer))));
}

constexpr Route kCommandRows[] = {
    {"command", "POST", "/pdb/cmd/v1", Lane::Records, receive_command, {Audience::Commanders}},
};

}  // namespace

constexpr std::span<const Route> kCommandRoutes = kCommandRows;

}  // namespace bunraku::server
