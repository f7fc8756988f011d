#include "value/yaml_emitter.h"

#include <yaml.h>

#include <new>

#include "support/error.h"
#include "support/non_copyable.h"

namespace bunraku {
namespace {

const yaml_char_t* yaml_bytes(const char* text) { return reinterpret_cast<const yaml_char_t*>(text); }

int yaml_flag(bool value) { return value ? 1 : 0; }

}  // namespace

struct YamlEmitter::State : NonCopyable {
  State() {
    if (yaml_emitter_initialize(&emitter) == 0) throw std::bad_alloc();
  }
  ~State() { yaml_emitter_delete(&emitter); }

  yaml_emitter_t emitter{};
  yaml_event_t event{};
  std::string out;
};

YamlEmitter::YamlEmitter(const Options& options) : state_(std::make_unique<State>()) {
  yaml_emitter_set_unicode(&state_->emitter, yaml_flag(options.unicode));
  const auto append = [](void* out, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  };
  yaml_emitter_set_output(&state_->emitter, append, &state_->out);
  emit(yaml_stream_start_event_initialize(&state_->event, YAML_UTF8_ENCODING));
  emit(yaml_document_start_event_initialize(&state_->event, nullptr, nullptr, nullptr,
                                            yaml_flag(!options.start_marker)));
}

YamlEmitter::~YamlEmitter() = default;

void YamlEmitter::emit(int initialized) {
  if (initialized != 0 && yaml_emitter_emit(&state_->emitter, &state_->event) != 0) return;
  throw Error("yaml-unwritable", "cannot write YAML: {}",
              state_->emitter.problem != nullptr ? state_->emitter.problem : "a string is not valid UTF-8");
}

void YamlEmitter::scalar(const Scalar& scalar) {
  constexpr yaml_scalar_style_t kStyles[] = {YAML_PLAIN_SCALAR_STYLE, YAML_SINGLE_QUOTED_SCALAR_STYLE,
                                             YAML_DOUBLE_QUOTED_SCALAR_STYLE, YAML_LITERAL_SCALAR_STYLE};
  const char* bytes = scalar.text.empty() ? "" : scalar.text.data();
  emit(yaml_scalar_event_initialize(&state_->event, nullptr, yaml_bytes(scalar.tag), yaml_bytes(bytes),
                                    static_cast<int>(scalar.text.size()), yaml_flag(scalar.plain_implicit),
                                    yaml_flag(scalar.quoted_implicit), kStyles[static_cast<size_t>(scalar.style)]));
}

void YamlEmitter::begin_sequence(const char* tag, bool flow) {
  emit(yaml_sequence_start_event_initialize(&state_->event, nullptr, yaml_bytes(tag), yaml_flag(tag == nullptr),
                                            flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
}

void YamlEmitter::end_sequence() { emit(yaml_sequence_end_event_initialize(&state_->event)); }

void YamlEmitter::begin_mapping(const char* tag, bool flow) {
  emit(yaml_mapping_start_event_initialize(&state_->event, nullptr, yaml_bytes(tag), yaml_flag(tag == nullptr),
                                           flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE));
}

void YamlEmitter::end_mapping() { emit(yaml_mapping_end_event_initialize(&state_->event)); }

bool YamlEmitter::add_entries(std::string_view lines) {
  if (yaml_emitter_flush(&state_->emitter) == 0) return false;
  // YAML has line breaks beyond ASCII too.
  if (const char last = state_->out.back(); last == '\n' || (last & 0x80) != 0) return false;
  state_->out += lines;
  return true;
}

std::string YamlEmitter::finish() {
  emit(yaml_document_end_event_initialize(&state_->event, 1));
  emit(yaml_stream_end_event_initialize(&state_->event));
  return std::move(state_->out);
}

}  // namespace bunraku
