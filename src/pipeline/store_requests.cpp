#include "pipeline/store_requests.h"

#include "compiler/compiler.h"
#include "compiler/withholding.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "store/query/routes.h"
#include "store/store.h"
#include "support/error_names.h"
#include "support/input_log.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

Value request_for_ruby(const Array& given) {
  const ruby::Session* session = ruby::Session::active();
  NodeStore* store = session != nullptr ? session->compiler().node().store : nullptr;
  if (store == nullptr) throw Error("store-absent", "only the compile of a node can query the store");
  // Ruby may keep the answer for later compiles.
  const InputLog::ForRuby for_ruby(true);
  return request_of_store(*store, given.at(0));
}

/// A piece of the answer to a query, from the store or from a site's PuppetDB.
Value note_query_answer(const Array& given) {
  const ruby::Session* session = ruby::Session::active();
  if (session == nullptr) return {};
  std::optional<Location>& withheld = session->compiler().withheld_answer;
  if (!withheld && contains(ruby_to_s(given.at(0)), kWithheldText)) withheld = session->call_location();
  return {};
}

}  // namespace

Value request_of_store(NodeStore& store, const Value& parts) {
  if (auto* watcher = dynamic_cast<StoreRequestWatcher*>(&store)) return watcher->request(parts);
  const auto part = [&](std::string_view name) { return ruby_to_s(parts.get(name)); };
  const QueryReply reply =
      answer_query_request(dynamic_cast<Store&>(store), {part("method"), part("path"), part("fields"), part("body")});
  if (reply.status == 503) throw Error(errors::kStoreBusy, "{}", trim(reply.body));
  if (reply.status >= 500) throw Error("store-request-failed", "{}", trim(reply.body));
  Hash headers{{"Content-Type", Value::string(reply.content_type)}};
  for (const auto& [name, value] : reply.headers) headers.set(name, Value::string(value));
  return Value::array({Value::integer(reply.status), Value::hash(std::move(headers)), Value::string(reply.body)});
}

void define_store_callbacks() {
  ruby::define_callback("request_of_store", request_for_ruby);
  ruby::define_callback("note_query_answer", note_query_answer);
}

}  // namespace bunraku
