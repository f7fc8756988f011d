#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/call.h"
#include "ruby/conversion.h"
#include "ruby/legacy_copies.h"
#include "ruby/open_frames.h"
#include "ruby/twins.h"

namespace bunraku {
class Declaration;
}

namespace bunraku::ruby {

/// Ruby's view of one compile. Ruby knows scopes, resources and blocks by numbers that mean nothing to another
/// session, so that one which a module keeps for too long is an error and not a crash.
class Session : NonCopyable {
 public:
  /// The newest session that lives, or null.
  static Session* active() { return newest_; }
  /// The same, but throwing Error if there is none.
  static Session& current();

  explicit Session(Compiler& compiler) : compiler_(compiler) {}
  ~Session();

  Compiler& compiler() const { return compiler_; }
  int64_t number() const { return number_; }
  LegacyCopies& legacy_copies() { return legacy_copies_; }

  Value identify(Scope& scope);
  Value identify(const Declaration& resource) const;
  Scope& scope(const Value& id) const;
  Declaration& resource(const Value& id) const;
  const Block& block(const Value& id) const;

  /// The locations of the manifests' calls that are under way, the innermost first.
  std::vector<Location> call_stack() const;
  Location call_location() const { return calls_.empty() ? Location() : calls_.back()->call_.location; }

  /// The variable that a template sees as `@name` because its own name has other characters than Ruby allows.
  const Value* find_respelled(std::string_view name);

  /// The frames that the innermost call has opened. Null if no call is under way.
  OpenFrames* open_frames() const { return calls_.empty() ? nullptr : &calls_.back()->frames_; }

  /// A call from a manifest to a Ruby function or template, for as long as it lasts. Make it before converting the
  /// arguments.
  class RubyCall : NonCopyable {
   public:
    explicit RubyCall(const Call& call);
    ~RubyCall();

    RubyHandle scope() const;
    /// A proc, or nil.
    RubyHandle block() const;

   private:
    friend class Session;

    Session& session_ = current();
    const Call& call_;
    Twins::Use use_ = session_.twins_.use();
    int64_t id_;
    mutable OpenFrames frames_;
  };

 private:
  int64_t id_at(size_t position) const;
  size_t position_of(const Value& id, size_t count) const;

  static inline Session* newest_ = nullptr;
  static inline int64_t count_ = 0;
  Compiler& compiler_;
  Session* previous_ = std::exchange(newest_, this);
  int64_t number_ = ++count_;
  Twins twins_;
  LegacyCopies legacy_copies_{twins_};
  std::vector<Scope*> scopes_;
  std::unordered_map<const Scope*, size_t> scope_positions_;
  std::vector<const RubyCall*> calls_;
  size_t call_count_ = 0;
  std::optional<Hash> respelled_;
};

/// The block that Ruby gave to a call, as Bunraku::Lambda.describe puts it. Null for undef.
std::unique_ptr<Block> block_from_ruby(const Value& description);

}  // namespace bunraku::ruby
