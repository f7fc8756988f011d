#include "ruby/session.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "ruby/runtime.h"
#include "ruby/vm.h"
#include "support/text.h"

namespace bunraku::ruby {
namespace {

/// An id is the session's number, and below it a position in one of its lists.
constexpr int kPositionBits = 32;

Error outlived() {
  return Error("ruby-object-outlived", "Ruby code used a scope, resource or block after its compile or call had ended");
}

class RubyBlock final : public Block {
 public:
  /// The proc, the number of its parameters, and the fewest and most arguments that it takes.
  explicit RubyBlock(Value description) : description_(std::move(description)) {}

  Value call(Arguments arguments) const override { return ruby::call(description_.as_array()[0], "call", arguments); }
  size_t parameter_count() const override { return count(1); }
  size_t fewest_arguments() const override { return count(2); }
  size_t most_arguments() const override { return count(3); }

 private:
  size_t count(size_t position) const {
    const Value& number = description_.as_array()[position];
    return number.is_undef() ? kUnlimited : static_cast<size_t>(number.as_integer());
  }

  Value description_;
};

}  // namespace

Session& Session::current() {
  if (active() == nullptr)
    throw Error("ruby-no-compile", "this part of Puppet's API works only while a catalog compiles");
  return *active();
}

Session::~Session() {
  Session** link = &newest_;
  while (*link != this) link = &(*link)->previous_;
  *link = previous_;
}

int64_t Session::id_at(size_t position) const { return (number_ << kPositionBits) + static_cast<int64_t>(position); }

size_t Session::position_of(const Value& id, size_t count) const {
  if (!id.is_integer() || id.as_integer() < id_at(0) || id.as_integer() >= id_at(count)) throw outlived();
  return static_cast<size_t>(id.as_integer() - id_at(0));
}

Value Session::identify(Scope& scope) {
  const auto [entry, added] = scope_positions_.emplace(&scope, scopes_.size());
  if (added) scopes_.push_back(&scope);
  return Value::integer(id_at(entry->second));
}

Value Session::identify(const Declaration& resource) const { return Value::integer(id_at(resource.position)); }

Scope& Session::scope(const Value& id) const { return *scopes_[position_of(id, scopes_.size())]; }

Declaration& Session::resource(const Value& id) const {
  const auto& all = compiler_.resources().all();
  return *all[position_of(id, all.size())];
}

const Block& Session::block(const Value& id) const {
  for (const RubyCall* call : calls_) {
    if (id == Value::integer(call->id_) && call->call_.block != nullptr) return *call->call_.block;
  }
  throw outlived();
}

std::vector<Location> Session::call_stack() const {
  std::vector<Location> locations;
  for (size_t i = calls_.size(); i-- > 0;) {
    // A call that Ruby makes has the location of the manifest's.
    if (locations.empty() || locations.back() != calls_[i]->call_.location)
      locations.push_back(calls_[i]->call_.location);
  }
  return locations;
}

const Value* Session::find_respelled(std::string_view name) {
  if (!contains(name, "_")) return nullptr;
  if (!respelled_) {
    Hash found;
    // Only facts and a classifier's parameters can have such names.
    for (const auto& [key, value] : compiler_.top_scope().to_hash()) {
      std::string spelling(key.as_string());
      std::replace_if(spelling.begin(), spelling.end(), [](char c) { return !is_word(c); }, '_');
      if (key != spelling) found.set(spelling, value);
    }
    respelled_ = std::move(found);
  }
  return respelled_->find(name);
}

Session::RubyCall::RubyCall(const Call& call) : call_(call), id_(session_.id_at(session_.call_count_++)) {
  session_.calls_.push_back(this);
}

Session::RubyCall::~RubyCall() {
  session_.calls_.pop_back();
  session_.twins_.sweep_if_due();
}

RubyHandle Session::RubyCall::scope() const { return to_ruby(session_.identify(call_.scope)); }

RubyHandle Session::RubyCall::block() const {
  const Block* block = call_.block;
  if (block == nullptr) return plugin().nil;
  const auto number = [](size_t count) { return plugin().new_integer(static_cast<int64_t>(count)); };
  const bool repeats = block->most_arguments() == Block::kUnlimited;
  return invoke(find_constant("Bunraku::Lambda"), "wrap",
                {plugin().new_integer(id_), number(block->parameter_count()), number(block->fewest_arguments()),
                 to_ruby(Value::boolean(repeats))});
}

std::unique_ptr<Block> block_from_ruby(const Value& description) {
  return description.is_undef() ? nullptr : std::make_unique<RubyBlock>(description);
}

}  // namespace bunraku::ruby
