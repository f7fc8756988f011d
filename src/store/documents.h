#pragma once

#include <string_view>

#include "catalog/catalog.h"
#include "support/clock.h"

// Puppet's data in the forms that PuppetDB is sent, which are also those that our tables hold.
namespace bunraku {

struct CatalogDetails;

/// PostgreSQL cannot index a much longer name of a fact, class or environment.
constexpr size_t kLongestStoredName = 2000;

/// `value` as data that JSON can hold, in its own order: what is rich or not UTF-8 becomes a string, and what is
/// Sensitive becomes "Sensitive [value redacted]", even if it has been made rich data.
Value redacted_data(const Value& value);
/// The same for facts. Throws Error unless they are a Hash.
Hash redacted_facts(const Value& facts);

/// PuppetDB's `hash` of a set of facts. `facts` has `trusted`, and `packages` come from `take_packages`.
std::string facts_hash(std::string_view node, std::string_view environment, Hash facts, Array packages);

/// A resource's parameters as a Hash of `redacted_data`, less those that are Sensitive. Metaparameters whose order
/// means nothing are sorted.
Value stored_parameters(const CatalogResource& resource);

/// The same for two catalogs only if the store would keep the same of both, their times and ids aside. It is far
/// cheaper than making the rows, and nothing of a Sensitive value goes into it.
std::string catalog_digest(const Catalog& catalog, const CatalogDetails& details);

/// A report in Puppet's format, as version 8 of PuppetDB's "store report". Only resources that had events or were
/// skipped are in it. Throws Error "report-malformed".
Value report_document(const Value& report, EpochMillis time, std::string_view producer);
/// In bytes, for the texts by which reports are indexed. One entry of PostgreSQL's index must hold two of them.
constexpr size_t kLongestReportLabel = 1000;
constexpr std::string_view kReportLabels[] = {"environment", "status", "cached_catalog_status"};
/// The first of those fields of such a document that is longer, or nothing.
std::string_view overlong_report_label(const Value& document);
/// The members of a field that is a list or an object.
Array report_members(const Value& parent, std::string_view field);

/// Whether rich data has a Sensitive value in it, at any depth.
bool holds_sensitive_data(const Value& data);

/// When a regular file was last written. For anything else, such as a pipe, the present.
EpochMillis modification_time(const std::string& path);

}  // namespace bunraku
