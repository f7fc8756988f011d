#pragma once

#include <string>

#include "console/url.h"
#include "preview/html/markup.h"
#include "store/store.h"
#include "support/error.h"

namespace bunraku::console {

using html::Html;
using html::markup;

/// A request that came with a token.
struct Visit {
  const Settings& settings;
  Store& store;
  Url url;
  EpochMillis now = epoch_millis();
};

struct Page {
  std::string title;
  Html body;  ///< It starts with the page's `h1`.
  int status = 200;
  int refresh_seconds = 15;  ///< 0 for never.
};

/// Thrown for an address that leads nowhere. It becomes a page with the status 404.
struct NotFound {
  Error error;
  Url instead;  ///< Where to look.
  std::string_view advice;
};

/// Thrown for fields that make no sense. It becomes a page with the status 400.
struct BadFields {
  Error error;
};

/// Runs `work`, which interprets the fields of an address, and blames them for any Error but an outage of the store.
template <class Work>
auto blaming_fields(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (is_store_outage(error)) throw;
    throw BadFields{error};
  }
}

}  // namespace bunraku::console
