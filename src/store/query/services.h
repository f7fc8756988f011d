#pragma once

#include <optional>

#include "store/query/routes.h"
#include "value/value.h"

// What PuppetDB says about itself: /pdb/meta/v1, its status and /metrics/v2.
namespace bunraku::pql {

QueryReply json_reply(const Value& body, int status = 200);

bool is_service_path(std::string_view path);
/// For such a path.
QueryReply answer_service_request(Store& store, const QueryRequest& request);

}  // namespace bunraku::pql
