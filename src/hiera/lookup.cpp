#include "hiera/lookup.h"

#include "hiera/extlookup.h"
#include "hiera/session.h"

namespace bunraku::hiera {

Cache::Cache() : files_(std::make_unique<FileCache>()) {}
Cache::~Cache() = default;

Lookup::Lookup(Cache& cache, const Settings& settings, const Environment& environment)
    : session_(std::make_unique<Session>(cache.files(), settings, environment)) {}

Lookup::~Lookup() = default;

void Lookup::give_key(std::string_view key, Value value, Location location) {
  session_->give_key(key, std::move(value), location);
}

std::optional<Value> Lookup::class_parameter(std::string_view key, Caller& caller) {
  return session_->find(key, Value(), session_->start_search(caller));
}

std::optional<Value> Lookup::find(std::string_view key, Caller& caller, const Request& request) {
  Search search = session_->start_search(caller);
  search.overrides = request.overrides;
  search.defaults = request.defaults;
  if (request.explanation != nullptr) search.explanation = request.explanation;
  if (request.classic) {
    search.classic = true;
    search.global_only = search.global_only || !session_->has_environment_data();
    if (!request.extra_levels.is_undef()) search.extra_levels = request.extra_levels;
  }
  return session_->find(key, request.merge, search);
}

std::optional<Value> Lookup::extlookup(std::string_view key, std::string_view first_file, Caller& caller) {
  return find_in_extlookup(key, first_file, session_->start_search(caller));
}

void Lookup::deprecate(std::string_view key, std::string message) { session_->deprecate(key, std::move(message)); }

Decryptor& Lookup::decryptor() { return session_->decryptor(); }

}  // namespace bunraku::hiera
