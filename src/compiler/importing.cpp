// The part of Collector that brings in what other nodes export.

#include <algorithm>

#include "catalog/node_store.h"
#include "catalog/wire.h"
#include "compiler/collectors.h"
#include "compiler/compiler.h"
#include "compiler/names.h"
#include "compiler/withholding.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "value/rich_data.h"

namespace bunraku {
namespace {

/// A list of tags means any of them, as it does in `<| |>`.
ExportFilter tag_filter(const Value& tags, bool equal) {
  using enum ExportFilter::Test;
  ExportFilter filter{.test = equal ? Any : All};
  for (const Value& tag : flatten(tags))
    filter.operands.push_back(
        {.test = equal ? Equal : NotEqual, .field = "tag", .value = Value::string(queried_tag(tag))});
  return filter.operands.size() == 1 ? filter.operands.front() : filter;
}

ExportFilter export_filter(const Query& query) {
  using enum ExportFilter::Test;
  check_stack();
  if (query.operands.empty()) {
    const bool equal = query.op == ast::Operator::Equal;
    if (query.attribute == names().tag) return tag_filter(query.value, equal);
    if (query.value.is(Kind::Sensitive))
      throw Error("bad-query", "exports cannot be sought by a Sensitive value, since none is stored");
    return {.test = equal ? Equal : NotEqual, .field = query.attribute.str(), .value = references_as_text(query.value)};
  }
  ExportFilter filter{.test = query.op == ast::Operator::And ? All : Any};
  for (const Query& operand : query.operands) {
    ExportFilter part = export_filter(operand);
    // A long chain of one operator must not nest: databases limit that.
    if (part.test == filter.test && filter.operands.empty()) {
      filter.operands = std::move(part.operands);
    } else {
      filter.operands.push_back(std::move(part));
    }
  }
  return filter;
}

Error duplicate_export(const Declaration& existing, const ExportedResource& offered,
                       const std::string* first_exporter) {
  Error error("duplicate-export",
              "A duplicate resource was found while collecting exported resources, with the type and title {}[{}]",
              existing.type(), offered.title);
  if (first_exporter != nullptr) {
    error.note(fmt::format("both {} and {} export it", *first_exporter, offered.node));
  } else {
    error.note(fmt::format("{} exports it, and this node declares it here", offered.node), existing.cause);
  }
  error.note("give each a title of its own; or, if a node is gone, run `bunraku node deactivate` for it");
  return error;
}

/// Without the parameter the resource would be applied with some other value, such as an empty file.
void check_nothing_withheld(Symbol type, const ExportedResource& offered, const std::optional<Override>& change) {
  for (const std::string& name : offered.withheld) {
    const auto replaces = [&](const AttributeValue& attribute) { return attribute.name == name && !attribute.appends; };
    if (change && std::ranges::any_of(change->attributes, replaces)) continue;
    throw Error("export-withheld", "{} exports {}[{}] with a Sensitive value in '{}', and those are never stored",
                offered.node, type, offered.title, name)
        .note(fmt::format("give it a value where it is collected: {} <<| ... |>> {{ {} => ... }}", type, name));
  }
}

}  // namespace

void Collector::import() {
  Compiler& compiler = scope_.compiler();
  auto& exporters = compiler.collectors().exporters;
  const NodeData& node = compiler.node();
  try {
    if (node.store == nullptr)
      throw Error("store-absent", "this compile has no store to collect exported resources from");
    for (const ExportedResource& offered :
         node.store->exported(type_, query ? export_filter(*query) : ExportFilter(), node.name)) {
      if (const Declaration* existing = compiler.resources().find(type_, offered.title)) {
        const auto first = exporters.find(existing);
        const bool is_imported = first != exporters.end();
        // As in Puppet, this collector's overrides and arrows then pass it by.
        if (is_imported && first->second == offered.node && existing->title() == offered.title) continue;
        throw duplicate_export(*existing, offered, is_imported ? &first->second : nullptr);
      }
      check_nothing_withheld(type_, offered, change);
      adopt_decrypted_text(compiler, offered);
      Compiler::Request request{.type = type_};
      for (const auto& [name, data] : offered.parameters.as_hash()) {
        request.attributes.push_back({.name = Symbol(name.as_string()),
                                      .value = from_rich_data(data, &compiler.loader()),
                                      .location = location});
      }
      Declaration& resource = compiler.declare(scope_, request, Value::string(offered.title));
      resource.cause = location;
      exporters.emplace(&resource, offered.node);
      collected_.push_back(&resource);
    }
  } catch (Error& error) {
    error.at(location);
    throw;
  }
}

}  // namespace bunraku
