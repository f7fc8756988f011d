#pragma once

#include <cstdint>
#include <string_view>

#include "support/scoped_value.h"

namespace bunraku {

/// What a compile can learn from outside its process. Each comment says what the subject is, and what was learnt.
enum class Input : char {
  Format = 'f',    ///< A path: where it leads, and whether a file, a directory or nothing is there.
  Contents = 'c',  ///< A path: the same, and the file's bytes or the directory's names.
  Names = 'n',     ///< A directory: the names at any depth below it.
  Served = 't',    ///< A path: all that a `source` would deliver from it.
  Glob = 'g',      ///< A pattern: the paths that match it.
  DataFile = 'd',  ///< A YAML or JSON file of Hiera's: its entries for the compile's `Key` inputs.
  Key = 'k',       ///< The root of a key that was looked up.
  Entry = 'e',     ///< Such a key, a NUL and the path of such a file: that one entry.
  Setting = 's',   ///< A setting's name: its value.
  Variable = 'v',  ///< An environment variable's name: its value.
  Store = 'q',     ///< A question about other nodes: the store's answer.

  // The rest cannot be asked again.
  Program = 'p',  ///< Where it was run from, and its words, each after a NUL: what it printed.
  Chance = '?',   ///< Where the clock, a random number or a DNS answer was asked for, if that is known.
  Outside = 'o',  ///< No subject: an answer of another machine, or of a program of the site's own.
  Unknown = 'u',  ///< No subject: anything at all, even a file of the code.
};

inline bool is_about_path(Input input) {
  using enum Input;
  return input == Format || input == Contents || input == Names || input == Served || input == Glob ||
         input == DataFile;
}

/// Is told what compiles depend on. support/files.h and file_access.h tell it of all that they read.
///
/// An input counts for every later compile of the process too, since some cache may hold it. So a reader that does
/// nothing is safe, and one that reads again in each compile, or tells of its cache's hits, may say so with `Passing`.
class InputLog {
 public:
  /// Makes `log` the one that is told, for as long as this exists. With null nothing is recorded.
  class Use {
   public:
    explicit Use(InputLog* log) : in_use_(current_, log) {}

   private:
    ScopedValue<InputLog*> in_use_;
  };

  /// While it exists, inputs count only for the compile under way; with false, for later ones again.
  class Passing {
   public:
    explicit Passing(bool passing = true) : passing_value_(passing_, passing) {}

   private:
    ScopedValue<bool> passing_value_;
  };

  /// While it exists, what is read goes to module Ruby, which may keep it; so passing inputs count for later compiles.
  class ForRuby {
   public:
    explicit ForRuby(bool for_ruby) : for_ruby_value_(for_ruby_, for_ruby) {}

   private:
    ScopedValue<bool> for_ruby_value_;
  };

  static bool active() { return current_ != nullptr; }
  static bool for_ruby() { return for_ruby_; }

  static void note(Input input, std::string_view subject = "") {
    if (!active()) return;
    if (passing_) current_->add(input, subject, false);
    // Hiera tells of an `Entry` in place of these two, since each lasting key would count in each lasting file.
    const bool by_entry = input == Input::DataFile || input == Input::Key;
    if (!passing_ || (for_ruby_ && !by_entry)) current_->add(input, subject, true);
  }

  static void note_passing(Input input, std::string_view subject = "") {
    const Passing passing;
    note(input, subject);
  }

 protected:
  ~InputLog() = default;

 private:
  /// A `lasting` input counts for later compiles too.
  virtual void add(Input input, std::string_view subject, bool lasting) = 0;

  static inline InputLog* current_ = nullptr;
  static inline bool passing_ = false;
  static inline bool for_ruby_ = false;
};

}  // namespace bunraku
