#include "ruby/editing_callbacks.h"

#include <utility>

#include "compiler/compiler.h"
#include "ruby/callbacks.h"
#include "ruby/session.h"
#include "support/error.h"
#include "support/ranges.h"

namespace bunraku::ruby {
namespace {

Declaration& edited_resource(CallbackArguments given) { return Session::current().resource(given[0]); }

/// The scope, the type and the title.
Value make_detached_resource(CallbackArguments given) {
  Session& session = Session::current();
  if (given.string(1) == "Class") {
    throw Error("ruby-makes-class", "Ruby code cannot make the resource of a class")
        .note("call the function `include`, or `create_resources` with the type 'class'");
  }
  const ResourceSpec& spec = session.compiler().loader().require_resource_type(given.string(1));
  auto resource = make_declaration(session.scope(given[0]), spec, Value::string(given.string(2)), {});
  resource->cause = session.call_location();
  return session.identify(session.compiler().resources().add_detached(std::move(resource)));
}

/// The resource, and the scope that is to contain it. Resources keep their order, so this declares a copy at the end,
/// and gives its id. Without a scope, as after Puppet's `catalog.add_resource`, nothing contains or evaluates it.
Value attach_resource(CallbackArguments given) {
  Session& session = Session::current();
  const Declaration& original = edited_resource(given);
  if (original.is_class()) throw Error("ruby-makes-class", "Ruby code cannot add the resource of a class");
  const bool contained = !given[1].is_undef();
  Scope& scope = contained ? session.scope(given[1]) : *original.scope;

  Compiler::Request request{.type = original.type().view(), .location = original.location};
  for (const auto& entry : original.attributes()) request.attributes.push_back(entry.value);
  Declaration& added = session.compiler().declare(scope, request, Value::string(original.title()));
  added.cause = session.call_location();
  added.tags.merge(original.tags);
  added.evaluated = original.evaluated || (!contained && added.definition() != nullptr);
  added.uncontained = !contained;
  if (!contained) std::erase(scope.resource().members, &added);
  return session.identify(added);
}

/// The container and the member.
void contain_resource(CallbackArguments given) {
  Declaration* member = &Session::current().resource(given[1]);
  std::vector<Declaration*>& members = edited_resource(given).members;
  if (!contains(members, member)) members.push_back(member);
}

/// The resource, whether it is virtual, and whether it is exported.
void set_resource_form(CallbackArguments given) {
  Declaration& resource = edited_resource(given);
  if (resource.detached) return;
  resource.is_virtual = given[1].truthy();
  resource.exported = given[2].truthy();
}

/// The resource, the file and the line.
void set_resource_location(CallbackArguments given) {
  edited_resource(given).location = location_at_line(given.string(1), static_cast<int>(given.integer(2)));
}

OpenFrames& frames_of_call() {
  OpenFrames* frames = Session::current().open_frames();
  if (frames == nullptr) throw Error("ruby-no-call", "only a function or a template can have local variables");
  return *frames;
}

/// The scope, and whether the new frame sees those that are open.
void open_local_frame(CallbackArguments given) {
  using Sees = Scope::LocalFrame::Sees;
  frames_of_call().open(Session::current().scope(given[0]), given[1].truthy() ? Sees::Enclosing : Sees::ScopeOnly);
}

constexpr NamedCallback kEditingCallbacks[] = {
    {"make_resource", make_detached_resource},
    {"attach_resource", attach_resource},
    {"detach_resource",
     [](CallbackArguments given) { Session::current().compiler().resources().detach(edited_resource(given)); }},
    {"contain_resource", contain_resource},
    {"set_resource_form", set_resource_form},
    {"set_resource_location", set_resource_location},
    {"unset_resource_parameter",
     [](CallbackArguments given) { edited_resource(given).unset(Symbol(given.string(1))); }},

    {"open_frame", open_local_frame},
    {"open_frame_count",
     [](CallbackArguments) { return Value::integer(static_cast<int64_t>(frames_of_call().size())); }},
    {"keep_frames", [](CallbackArguments given) { frames_of_call().keep(static_cast<size_t>(given.integer(0))); }},
};

}  // namespace

void define_editing_callbacks() { define_callbacks(kEditingCallbacks); }

}  // namespace bunraku::ruby
