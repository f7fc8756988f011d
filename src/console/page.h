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

}  // namespace bunraku::console
