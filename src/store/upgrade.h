#pragma once

#include <memory>

#include "store/database.h"

// What version 3 of the tables adds to version 2, and how a store of version 2 is upgraded or read as it is.
namespace bunraku {

/// Before `add_to_tables`, on PostgreSQL. Version 2 took an environment or a status of any length from a node, and one
/// that no index can hold would fail every upgrade. Such a text is cut short.
void shorten_overlong_labels(Database& database);
/// Inside a `write`: turns the tables of version 2 into those of version 3, with nothing yet in what is new.
void add_to_tables(Database& database);
/// Inside the same `write`: works out what is new from the rows of version 2.
void fill_additions(Database& database);
/// The part of `fill_additions` that SQL cannot do: edges, hashes, packages and the index of facts.
void work_out_additions(Database& database);

/// A store of version 2, for reading as if it had been upgraded. `database` must outlive it. A statement that needs
/// what only an upgrade can work out throws Error "store-needs-upgrade".
std::unique_ptr<Database> as_if_upgraded(Database& database);

}  // namespace bunraku
