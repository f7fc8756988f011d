#include "environment/tree_pin.h"
#include "server/work/file_server.h"
#include "server/work/static_catalog.h"
#include "server/work/worker.h"
#include "support/log.h"
#include "support/process.h"
#include "support/regex.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// The environment is read afresh for each request. That is cheap, and an edit shows at once.
Reply with_file_server(Worker& worker, const Request& request, FunctionRef<std::optional<Reply>(FileServer&)> serve) {
  Environment environment(worker.settings(), request.environment, request.version);
  FileServer files(environment, request.client, [&] { worker.report_progress(); });
  std::optional<Reply> reply;
  try {
    reply = serve(files);
  } catch (const Error&) {
    environment.pin().verify();
    throw;
  }
  environment.pin().verify();
  if (!reply) reply = error_reply(request.path, 404, fmt::format("Could not find {} {}", request.route, request.key));
  // An agent syncs its plugins before it gathers facts, so this tells it in time which facts the code expects.
  if (environment.has_own_profile())
    reply->headers.emplace_back("X-Bunraku-Compat", environment.settings().string("compat"));
  reply->version = environment.version();
  return std::move(*reply);
}

FileOptions requested_options(const Worker& worker, const Request& request) {
  return {Fields(request), worker.settings().string("digest_algorithm")};
}

Reply metadata_reply(const Request& request, const Value& data) {
  return {.content_type = std::string(negotiate(request, {kJsonType, kPsonType})), .body = to_json(data)};
}

Value environment_summary(const Environment& environment) {
  const Value timeout = environment.setting("environment_timeout");
  Hash settings{{"modulepath", Value::strings(environment.module_path())},
                {"manifest", environment.setting("manifest")},
                {"environment_timeout", timeout.is_float() ? Value::string("unlimited") : timeout},
                {"config_version", environment.setting("config_version")}};
  return Value::hash({{"settings", Value::hash(std::move(settings))}});
}

Reply serve_metadata(Worker& worker, const Request& request) {
  return with_file_server(worker, request, [&](FileServer& files) -> std::optional<Reply> {
    std::optional<Hash> data = files.metadata(request.key, requested_options(worker, request));
    if (!data) return std::nullopt;
    return metadata_reply(request, Value::hash(std::move(*data)));
  });
}

Reply serve_metadata_list(Worker& worker, const Request& request) {
  return with_file_server(worker, request, [&](FileServer& files) -> std::optional<Reply> {
    auto listing = files.metadata_list(request.key, requested_options(worker, request));
    if (!listing) return std::nullopt;
    Array items;
    for (Hash& data : *listing) items.push_back(Value::hash(std::move(data)));
    return metadata_reply(request, Value::array(std::move(items)));
  });
}

Reply serve_content(Worker& worker, const Request& request) {
  return with_file_server(worker, request, [&](FileServer& files) { return files.content(request.key); });
}

Reply serve_static_content(Worker& worker, const Request& request) {
  const std::string code_id = Fields(request).get("code_id");
  if (!is_code_id(code_id)) throw http_error(400, "code_id must be given, in letters, digits and - _ ; :");
  if (!Regex::get(R"(\A[^/-][^/]*/[^/]+/(files|lib|scripts|tasks)/.)").matches(request.key)) {
    throw http_error(403, "static content is a file in a module's files, lib, scripts or tasks");
  }
  const std::string& command = worker.configuration().code_content_command;
  if (command.empty()) throw Error("static-content-unset", "this server has no code_content_command");
  if (environment_exists(worker.settings(), request.environment)) {
    trust_repository_of(Environment(worker.settings(), request.environment).directory());
  }
  ProcessResult result = run_process({command, request.environment, code_id, request.key}, {.errors = Stream::Inherit});
  if (!result.succeeded()) {
    throw Error("static-content-failed", "{} exited with status {} for {}", command, result.status, request.key);
  }
  return {.content_type = std::string(kBytesType), .body = std::move(result.output)};
}

Reply serve_environments(Worker& worker, const Request& /*request*/) {
  std::vector<std::string> search_paths;
  Hash environments;
  for (const std::string& directory : worker.settings().list("environmentpath")) {
    search_paths.push_back("file://" + directory);
    for (const std::string& name : list_directory(directory)) {
      if (environments.contains(name) || !environment_exists(worker.settings(), name)) continue;
      try {
        environments.set(name, environment_summary(Environment(worker.settings(), name)));
      } catch (const Error& error) {
        log::warning(fmt::format("not listing the environment {}: {}", name, error.summary()));
      }
    }
  }
  return json_reply(to_json(Value::hash(
      {{"search_paths", Value::strings(search_paths)}, {"environments", Value::hash(std::move(environments))}})));
}

// clang-format off
constexpr Route kFileRows[] = {
    {"file_metadata", "GET POST", "/puppet/v3/file_metadata/",
     Lane::Files, serve_metadata, {Audience::Certified}, EnvironmentUse::Existing},
    {"file_metadatas", "GET", "/puppet/v3/file_metadatas/",
     Lane::Files, serve_metadata_list, {Audience::Certified, "GET POST"}, EnvironmentUse::Existing},
    {"file_content", "GET POST", "/puppet/v3/file_content/",
     Lane::Files, serve_content, {Audience::Certified}, EnvironmentUse::Existing},
    {"static_file_content", "GET", "/puppet/v3/static_file_content/",
     Lane::Files, serve_static_content, {Audience::Certified}, EnvironmentUse::Named},
    {"environments", "GET", "/puppet/v3/environments", Lane::Files, serve_environments, {Audience::Certified}},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kFileRoutes = kFileRows;

}  // namespace bunraku::server
