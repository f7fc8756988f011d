#pragma once

#include <optional>
#include <vector>

#include "console/widgets.h"
#include "store/selection.h"

// What the pages about many nodes share.
namespace bunraku::console {

/// In place of a page that an empty store has nothing for: how to fill it.
Page empty_store_page(const Visit& visit, std::string_view title);

/// From the fields `q`, `class`, `fact` and `environment`. A word of `q` without a wildcard is any part of a name.
NodeSelection selection_in(const Url& url);

/// A labelled input for each field of this name, and if `repeats` a further one. `example` is its placeholder.
Html selector_field(const Url& url, std::string_view name, std::string_view label, std::string_view example,
                    bool repeats = true);
/// A form of those `fields`, folded until one is `in_use`, below what is `always` shown.
Html selector_form(const Url& url, const Html& always, const Html& fields, bool in_use);

/// `top`, which has the form, and the error in what was typed there. Rethrows an outage of the store.
Page mistake_page(std::string title, const Html& top, const Error& error);

}  // namespace bunraku::console
