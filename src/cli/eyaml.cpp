#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/help.h"
#include "environment/setting_values.h"
#include "hiera/editing/document.h"
#include "hiera/editing/edit.h"
#include "hiera/editing/keys.h"
#include "hiera/eyaml_format.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kEyamlFlags[] = {
    {"string", "TEXT", "encrypt, decrypt: this text, which other users can see in ps", 's'},
    {"file", "FILE", "encrypt, decrypt: the contents of this file", 'f'},
    {"stdin", "", "encrypt, decrypt: standard input"},
    {"eyaml", "FILE", "encrypt, decrypt: the values in this file, from or to DEC::PKCS7[...]!", 'e'},
    {"password", "", "encrypt: a line that is typed unseen", 'p'},
    {"output", "STYLE", "encrypt: examples, string or block", 'o'},
    {"label", "KEY", "encrypt: put this YAML key before the result", 'l'},
    {"no-preamble", "", "edit: leave out the lines of instructions"},
    {"no-decrypt", "", "edit: only add values, which needs no private key", 'd'},
    {"resume", "FILE", "edit: go on from an edit that could not be saved"},
    {"pkcs7-private-key", "FILE", "By default keys/private_key.pkcs7.pem"},
    {"pkcs7-public-key", "FILE", "By default keys/public_key.pkcs7.pem"},
    {"pkcs7-private-key-env-var", "NAME", "Take the private key from this variable, if it is set"},
    {"pkcs7-public-key-env-var", "NAME", "Likewise the public key"},
    {"pkcs7-keysize", "BITS", "createkeys: 2048 by default"},
    {"pkcs7-subject", "NAME", "createkeys: the certificate's subject, such as /CN=eyaml"},
    {"pkcs7-digest", "DIGEST", "createkeys: the digest that signs the certificate; SHA256 by default"},
    {"encrypt-method", "METHOD", "Only pkcs7", 'n'},
    {"change-encryption", "METHOD", "recrypt: only pkcs7"},
    {"quiet", "", "Print only results, warnings and errors", 'q'},
    {"trace", "", "Accepted, and not needed", 't'},
};

/// A line of standard input without its end, or nothing if the input has ended.
std::optional<std::string> prompt_for_line(std::string_view prompt) {
  write_all(STDERR_FILENO, prompt, "standard error");
  std::string line;
  int byte = 0;
  while ((byte = std::getchar()) != EOF && byte != '\n') line += static_cast<char>(byte);
  if (isatty(STDIN_FILENO) == 0) write_all(STDERR_FILENO, "\n", "standard error");
  if (byte == EOF && line.empty()) return std::nullopt;
  return std::string(without_suffix(line, "\r"));
}

bool user_agrees(std::string_view question) {
  const std::string answer = ascii_lower(trim(prompt_for_line(fmt::format("{} (y/N): ", question)).value_or("")));
  return answer == "y" || answer == "yes";
}

std::string read_unseen_line() {
  static termios before{};
  const bool on_terminal = tcgetattr(STDIN_FILENO, &before) == 0;
  if (on_terminal) {
    (void)std::signal(SIGINT, [](int) {
      tcsetattr(STDIN_FILENO, TCSANOW, &before);
      _exit(128 + SIGINT);
    });
    termios silent = before;
    silent.c_lflag = (silent.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  }
  const std::optional<std::string> line = prompt_for_line("Password: ");
  if (on_terminal) tcsetattr(STDIN_FILENO, TCSANOW, &before);
  if (!line) throw Error("eyaml-password", "no password was given");
  return *line;
}

class EyamlCommand {
 public:
  explicit EyamlCommand(Invocation& invocation) : invocation_(invocation) {
    const std::string home = environment_variable("HOME").value_or("");
    for (const std::string& path :
         {std::string("/etc/eyaml/config.yaml"), home + "/.eyaml/config.yaml", std::string(".eyaml/config.yaml"),
          environment_variable("EYAML_CONFIG").value_or("")}) {
      if (is_file(path)) read_config(path);
    }
    hiera::require_pkcs7(option("encrypt_method").value_or("pkcs7"));
    if (is_on("quiet")) log::options().threshold = log::Level::Warning;
  }

  void createkeys() const {
    expect_words(0);
    eyaml::NewKeys wanted{.private_path = key_path("private"), .public_path = key_path("public")};
    if (const auto bits = option("pkcs7_keysize")) {
      const ConfigValue size(Value::string(*bits), "the key's size", {"eyaml-config"});
      wanted.bits = static_cast<int>(size.integer(2048, 16384));
    }
    wanted.subject = option("pkcs7_subject").value_or(wanted.subject);
    wanted.digest = option("pkcs7_digest").value_or(wanted.digest);
    for (const std::string& path : {wanted.private_path, wanted.public_path}) {
      if (entry_exists(path) && !user_agrees(fmt::format("Replace {}?", path)))
        throw Error("eyaml-keys", "{} exists, so no keys were made", path);
    }
    eyaml::create_keys(wanted);
    log::notice(fmt::format("Created {} and {}", wanted.private_path, wanted.public_path));
  }

  void encrypt() const {
    const std::string style = option("output").value_or("examples");
    if (style != "examples" && style != "string" && style != "block")
      throw invocation_.usage_error("--output takes examples, string or block");
    eyaml::Keys keys(key_options());
    const std::string input = read_input();
    if (const auto path = invocation_.value("eyaml")) return print_line(eyaml::encrypt_marked(*path, input, keys));
    const std::string envelope = keys.encrypt(input);
    const std::string line = eyaml::string_form(envelope);
    const std::string block = "  " + eyaml::block_form(envelope, "\n  ");
    const std::optional<std::string> label = option("label");
    if (style == "string") return print_line(label ? fmt::format("{}: {}", *label, line) : line);
    if (style == "block") return print_line(label ? fmt::format("{}: >\n{}", *label, block) : block);
    print_line(
        fmt::format("{}: {}\n\nOR\n\n{}: >\n{}", label.value_or("string"), line, label.value_or("block"), block));
  }

  void decrypt() const {
    if (invocation_.has("password")) throw invocation_.usage_error("--password is for 'encrypt'");
    eyaml::Keys keys(key_options());
    const std::string origin = invocation_.value("eyaml").value_or(invocation_.value("file").value_or("the input"));
    eyaml::Document document(origin, read_input(), keys);
    print_line(invocation_.has("eyaml") ? document.marked(false) : document.plain());
  }

  void edit() const {
    expect_words(1);
    eyaml::Keys keys(key_options());
    const auto try_again = [] { return isatty(STDIN_FILENO) != 0 && user_agrees("Return to the editor?"); };
    eyaml::edit_file(
        invocation_.words[0], keys,
        {!is_on("no_preamble"), !is_on("no_decrypt"), invocation_.value("resume").value_or(""), try_again});
  }

  void recrypt() const {
    std::vector<std::string>& words = invocation_.words;
    std::string method = option("change_encryption").value_or("pkcs7");
    // Here -d means --change-encryption, so its value is among the words.
    if (invocation_.has("no-decrypt") && words.size() == 2) {
      const auto given = is_file(words[0]) && !is_file(words[1]) ? words.begin() + 1 : words.begin();
      method = *given;
      words.erase(given);
    }
    hiera::require_pkcs7(method);
    expect_words(1);
    eyaml::Keys keys(key_options());
    eyaml::recrypt_file(words[0], keys);
  }

 private:
  /// Keys that are no flag of ours may be a plugin's, and are never read.
  void read_config(const std::string& path) {
    KeyLocations locations;
    const uint32_t source = add_source(path, read_text_file(path));
    const Value data = parse_yaml_source(source, {.locations = &locations});
    if (data.is_undef()) return;
    const ConfigValue config(data, "eyaml's configuration", {"eyaml-config"}, {.file = source}, std::move(locations));
    for (const auto& [name, value] : config.entries()) config_.insert_or_assign(name, value);
  }

  std::optional<std::string> option(const std::string& name) const {
    if (auto given = invocation_.value(name)) return given;
    const auto configured = config_.find(name);
    if (configured == config_.end() || !configured->second.truthy()) return std::nullopt;
    return configured->second.scalar_string();
  }

  bool is_on(const std::string& name) const {
    return invocation_.has(name) || (config_.contains(name) && config_.at(name).flag());
  }

  std::string key_path(std::string_view half) const {
    const std::string path =
        option(fmt::format("pkcs7_{}_key", half)).value_or(fmt::format("keys/{}_key.pkcs7.pem", half));
    return path.starts_with('~') ? expand_path(path) : path;
  }

  Hash key_options() const {
    Hash options;
    for (const std::string_view half : {"private", "public"}) {
      const std::string name = fmt::format("pkcs7_{}_key", half);
      options.set(name, Value::string(key_path(half)));
      if (const auto variable = option(name + "_env_var")) options.set(name + "_env_var", Value::string(*variable));
    }
    return options;
  }

  /// The words are not quoted, since a forgotten -s leaves a secret among them.
  void expect_words(size_t count) const {
    if (invocation_.words.size() == count) return;
    throw invocation_.usage_error(count == 0 ? "this action takes only flags" : "this action takes one file");
  }

  std::string read_input() const {
    expect_words(0);
    invocation_.allow_one_of({"string", "file", "stdin", "eyaml", "password"});
    if (const auto text = invocation_.value("string")) return *text;
    if (const auto path = invocation_.has("file") ? invocation_.value("file") : invocation_.value("eyaml"))
      return read_file(*path);
    if (invocation_.has("stdin")) return read_all(STDIN_FILENO, "standard input");
    if (invocation_.has("password")) return read_unseen_line();
    throw invocation_.usage_error("give the input with --string, --file, --stdin, --eyaml or --password");
  }

  Invocation& invocation_;
  std::map<std::string, ConfigValue> config_;
};

int run_eyaml(Invocation& invocation) {
  const std::string action =
      invocation.take_action({"createkeys", "encrypt", "decrypt", "edit", "recrypt", "version", "help"}, "help");
  if (action == "help") {
    print(command_help(invocation.command));
    return 0;
  }
  if (action == "version") {
    print_line(fmt::format("eyaml (bunraku {}), with the method pkcs7", program_version()));
    return 0;
  }
  const EyamlCommand command(invocation);
  if (action == "createkeys") command.createkeys();
  if (action == "encrypt") command.encrypt();
  if (action == "decrypt") command.decrypt();
  if (action == "edit") command.edit();
  if (action == "recrypt") command.recrypt();
  return 0;
}

}  // namespace

constexpr Command kEyamlCommand{
    .name = "eyaml",
    .summary = "Make keys for Hiera's encrypted values, and encrypt, decrypt or edit them",
    .usage =
        "eyaml createkeys\n"
        "eyaml encrypt --string TEXT|--file FILE|--stdin|--password|--eyaml FILE [--label KEY] [--output STYLE]\n"
        "eyaml decrypt --string TEXT|--file FILE|--stdin|--eyaml FILE\n"
        "eyaml edit [--no-decrypt] FILE\n"
        "eyaml recrypt FILE",
    .example = "eyaml encrypt --password --label db::password --output string\neyaml edit data/secrets.eyaml",
    .flags = kEyamlFlags,
    .run = run_eyaml,
    .uses_settings = false,
};

}  // namespace bunraku::cli
