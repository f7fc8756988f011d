#pragma once

#include <string>
#include <string_view>

#include "support/function_ref.h"

/// Each target gives any bytes to one parser, and returns whether they were accepted. A crash, a hang or any exception
/// but Error is a fault.
namespace bunraku::fuzz {

bool manifest(std::string_view input);
bool epp(std::string_view input);
/// The input is a data file.
bool hiera(std::string_view input);
/// The input is both an encrypted file and what a user made of it in the editor.
bool eyaml(std::string_view input);
/// The input is an error in a report, and its first line an argument of `--since`. Either may be accepted.
bool causes(std::string_view input);
/// The input is a node's file.
bool classifier(std::string_view input);
/// The input is what dnf or zypper prints. It is accepted if some reader finds something in it.
bool packages(std::string_view input);
/// The input is both a service's name and what `systemctl show` prints.
bool units(std::string_view input);
/// The input is a cloud's metadata in JSON, or else EC2's replies in turn, between lines of `---`.
bool metadata(std::string_view input);
/// The input is the files 0.conf to 3.conf, between such lines, which may include each other.
bool hocon(std::string_view input);
/// The input is PQL or an AST.
bool pql(std::string_view input);
/// The input is both puppet.conf and environment.conf.
bool settings(std::string_view input);
/// The first line is a secret, which is sought in all of the input.
bool redactor(std::string_view input);
/// The input is both a record of pending refreshes and one of a write in place.
bool journal(std::string_view input);
/// The input is what one of our processes sends to another.
bool frames(std::string_view input);
/// The input is what a preview keeps in its cache.
bool records(std::string_view input);
/// The first line is the name and version of one of PuppetDB's commands, and the rest is its payload.
bool command(std::string_view input);

/// Runs `action` with the log silenced. An Error is rendered, as it would be for a user, and gives false.
bool succeeds(FunctionRef<void()> action);

/// A path in a temporary directory that is removed when the process exits.
std::string scratch_path(std::string_view name);
/// Writes a file there, making its directories, and returns its path.
std::string put_file(std::string_view name, std::string_view text);

}  // namespace bunraku::fuzz
