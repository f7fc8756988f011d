// The only code that sees Ruby's headers. It is built for one minor version of Ruby and knows nothing of Puppet.

#include <ruby.h>
#include <ruby/encoding.h>
#include <ruby/version.h>
// Ruby's headers come first, because they choose the system's feature macros.
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "ruby/plugin/interface.h"

// NOLINTBEGIN(performance-no-int-to-ptr): Ruby's API passes pointers as VALUEs, which are integers.

static const RubyProgram* program;
static VALUE native_module;
static VALUE handle_class;

static RubyOutcome protect(VALUE (*body)(VALUE), const void* data) {
  int tag = 0;
  const VALUE result = rb_protect(body, (VALUE)data, &tag);
  if (tag == 0) return (RubyOutcome){result, kRubyReturned};
  // For a jump, errinfo holds Ruby's own record of the target, and must stay until the jump resumes.
  const VALUE error = rb_errinfo();
  if (!RB_TYPE_P(error, T_OBJECT) || !RTEST(rb_obj_is_kind_of(error, rb_eException))) return (RubyOutcome){Qnil, tag};
  rb_set_errinfo(Qnil);
  return (RubyOutcome){error, kRubyRaised};
}

static VALUE run_callback(int count, VALUE* arguments, VALUE self) {
  (void)self;
  const RubyOutcome outcome = program->callback(ID2SYM(rb_frame_this_func()), count, arguments);
  // The program's frames are gone by now, so the jump skips no destructor.
  if (outcome.state == kRubyRaised) rb_exc_raise(outcome.value);
  if (outcome.state != kRubyReturned) rb_jump_tag(outcome.state);
  return outcome.value;
}

static void define_callback(RubyHandle name) {
  rb_define_method_id(rb_singleton_class(native_module), SYM2ID(name), run_callback, -1);
}

typedef struct MethodCall {
  VALUE receiver;
  ID method;
  int count;
  const VALUE* arguments;
} MethodCall;

static VALUE apply(VALUE data) {
  const MethodCall* parts = (const MethodCall*)data;
  return rb_funcallv(parts->receiver, parts->method, parts->count, parts->arguments);
}

static RubyOutcome call(RubyHandle receiver, RubyHandle method, size_t count, const RubyHandle* arguments) {
  const MethodCall parts = {receiver, SYM2ID(method), (int)count, arguments};
  return protect(apply, &parts);
}

static void mark_roots(void* unused) {
  (void)unused;
  size_t count = 0;
  const RubyHandle* roots = program->roots(&count);
  for (size_t i = 0; i < count; ++i) rb_gc_mark(roots[i]);
}

// Ids are stored plus one, because Ruby does not free a null pointer.
static void release_native(void* data) { program->release_native((size_t)data - 1); }

static const rb_data_type_t kRootsType = {.wrap_struct_name = "bunraku roots", .function = {.dmark = mark_roots}};
static const rb_data_type_t kNativeType = {.wrap_struct_name = "bunraku handle",
                                           .function = {.dfree = release_native},
                                           .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED};

// Sets `$?`, which Ruby code cannot.
static VALUE set_last_status(VALUE self, VALUE status) {
  (void)self;
  rb_last_status_set(NUM2INT(status), 0);
  return rb_last_status_get();
}

static VALUE prepare(VALUE unused) {
  (void)unused;
  const VALUE bunraku = rb_define_module("Bunraku");
  native_module = rb_define_module_under(bunraku, "Native");
  rb_define_singleton_method(native_module, "set_last_status", set_last_status, 1);
  handle_class = rb_define_class_under(bunraku, "Handle", rb_cObject);
  rb_undef_alloc_func(handle_class);
  rb_gc_register_mark_object(rb_data_typed_object_wrap(0, (void*)&program, &kRootsType));
  return Qnil;
}

// Ruby boots from deep in a call, but must scan the frames of every later caller too.
static void record_stack_base(void) {
  pthread_attr_t attributes;
  void* lowest = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  ruby_init_stack((VALUE*)((char*)lowest + size) - 1);
}

static bool start_interpreter(void) {
  // Ruby writes over these when code assigns to `$0`.
  static char words[][56] = {"bunraku", "--disable=gems,did_you_mean,error_highlight,rubyopt", "-EUTF-8", "-e", ""};
  static char* options[] = {words[0], words[1], words[2], words[3], words[4]};
  record_stack_base();
  if (ruby_setup() != 0) return false;
  // Nothing made while booting is garbage.
  rb_gc_disable();
  // Parts of the core library are defined only by ruby_options.
  int status = 0;
  return ruby_executable_node(ruby_options(sizeof options / sizeof *options, options), &status);
}

/// Ruby's own numbers suit a short script: a large compile would spend a fifth of its time in thirty collections. These
/// cost about 3 MB. Only the environment can give them, and one that is set there already wins.
static bool start_with_large_heap(void) {
  static const char* const kTuning[][2] = {
      {RUBY_API_VERSION_CODE < 30300 ? "RUBY_GC_HEAP_INIT_SLOTS" : "RUBY_GC_HEAP_0_INIT_SLOTS", "50000"},
      {"RUBY_GC_HEAP_FREE_SLOTS", "60000"},
      {"RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR", "4"},
  };
  enum { kTuningCount = sizeof kTuning / sizeof *kTuning };
  bool ours[kTuningCount];
  for (int i = 0; i < kTuningCount; ++i) {
    ours[i] = getenv(kTuning[i][0]) == NULL && setenv(kTuning[i][0], kTuning[i][1], 1) == 0;
  }
  const bool started = start_interpreter();
  for (int i = 0; i < kTuningCount; ++i) {
    if (ours[i]) unsetenv(kTuning[i][0]);
  }
  return started;
}

static bool boot(const RubyProgram* host) {
  // Ruby would only queue these, and the program may not call it again for a long time.
  static const int kKept[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
  enum { kKeptCount = sizeof kKept / sizeof *kKept };
  struct sigaction actions[kKeptCount];

  program = host;
  // ENV takes its encoding from the locale.
  (void)setlocale(LC_CTYPE, "C.UTF-8");
  for (int i = 0; i < kKeptCount; ++i) sigaction(kKept[i], NULL, &actions[i]);
  const bool started = start_with_large_heap();
  for (int i = 0; i < kKeptCount; ++i) sigaction(kKept[i], &actions[i], NULL);
  if (!started) return false;
  rb_gc_enable();
  return protect(prepare, NULL).state == kRubyReturned;
}

static RubyHandle object_class(void) { return rb_cObject; }
static RubyHandle new_integer(int64_t number) { return LL2NUM(number); }
static RubyHandle new_float(double number) { return DBL2NUM(number); }
static RubyHandle new_bytes(const char* bytes, size_t size) { return rb_str_new(bytes, (long)size); }
static RubyHandle new_array(size_t capacity) { return rb_ary_new_capa((long)capacity); }
static RubyHandle new_native(size_t id) {
  return rb_data_typed_object_wrap(handle_class, (void*)(id + 1), &kNativeType);
}

// A new string needs none of the checks that rb_utf8_str_new makes before it changes the encoding.
static RubyHandle new_string(const char* bytes, size_t size) {
  const VALUE string = rb_str_new(bytes, (long)size);
  RB_ENCODING_SET_INLINED(string, rb_utf8_encindex());
  return string;
}

static RubyHandle new_symbol(const char* bytes, size_t size) {
  return ID2SYM(rb_intern3(bytes, (long)size, rb_utf8_encoding()));
}

static void push(RubyHandle array, RubyHandle element) { rb_ary_push(array, element); }
static void freeze(RubyHandle object) { rb_obj_freeze(object); }

static VALUE store_entry(VALUE data) {
  const VALUE* parts = (const VALUE*)data;
  return rb_hash_aset(parts[0], parts[1], parts[2]);
}

static RubyOutcome store(RubyHandle hash, RubyHandle key, RubyHandle value) {
  // Only other keys can run a `hash` method of their own. Ruby would copy a key that is not frozen.
  if (RB_TYPE_P(key, T_STRING)) return (RubyOutcome){rb_hash_aset(hash, rb_obj_freeze(key), value), kRubyReturned};
  const VALUE parts[] = {hash, key, value};
  return protect(store_entry, parts);
}

/// Zero if the number does not fit.
static int64_t pack_bignum(VALUE number) {
  int64_t packed = 0;
  const int flags = INTEGER_PACK_LSWORD_FIRST | INTEGER_PACK_NATIVE_BYTE_ORDER | INTEGER_PACK_2COMP;
  const int sign = rb_integer_pack(number, &packed, 1, sizeof packed, 0, flags);
  return (sign == 1 && packed > 0) || (sign == -1 && packed < 0) ? packed : 0;
}

static RubyShape string_shape(VALUE string) {
  const int encoding = ENCODING_GET(string);
  if (encoding == rb_utf8_encindex() || encoding == rb_usascii_encindex()) return kRubyString;
  return encoding == rb_ascii8bit_encindex() ? kRubyBytes : kRubyOther;
}

static RubyShape shape(RubyHandle object) {
  switch (rb_type(object)) {
    case T_NIL: return kRubyNil;
    case T_TRUE: return kRubyTrue;
    case T_FALSE: return kRubyFalse;
    case T_FIXNUM: return kRubyInteger;
    case T_BIGNUM: return pack_bignum(object) != 0 ? kRubyInteger : kRubyOther;
    case T_FLOAT: return kRubyFloat;
    case T_STRING: return string_shape(object);
    case T_ARRAY: return kRubyArray;
    case T_HASH: return kRubyHash;
    case T_SYMBOL: return kRubySymbol;
    default: return rb_typeddata_is_kind_of(object, &kNativeType) ? kRubyNative : kRubyOther;
  }
}

static bool is_plain(RubyHandle object) {
  if (RB_OBJ_FROZEN(object) || rb_ivar_count(object) != 0) return false;
  const VALUE type = RBASIC_CLASS(object);
  if (type != rb_cHash) return type == rb_cString || type == rb_cArray;
  return NIL_P(rb_funcall(object, rb_intern("default"), 0)) &&
         NIL_P(rb_funcall(object, rb_intern("default_proc"), 0)) &&
         !RTEST(rb_funcall(object, rb_intern("compare_by_identity?"), 0));
}

static int64_t integer(RubyHandle number) { return FIXNUM_P(number) ? FIX2LONG(number) : pack_bignum(number); }
static double floating(RubyHandle number) { return RFLOAT_VALUE(number); }
static size_t native_id(RubyHandle native) { return (size_t)RTYPEDDATA_DATA(native) - 1; }

static const char* bytes(RubyHandle string, size_t* size) {
  *size = (size_t)RSTRING_LEN(string);
  return RSTRING_PTR(string);
}

static size_t count_parts(RubyHandle container) {
  return RB_TYPE_P(container, T_ARRAY) ? (size_t)RARRAY_LEN(container) : 2 * RHASH_SIZE(container);
}

static int copy_entry(VALUE key, VALUE value, VALUE data) {
  RubyHandle** next = (RubyHandle**)data;
  *(*next)++ = key;
  *(*next)++ = value;
  return ST_CONTINUE;
}

static void copy_parts(RubyHandle container, RubyHandle* out) {
  if (RB_TYPE_P(container, T_HASH)) {
    rb_hash_foreach(container, copy_entry, (VALUE)&out);
    return;
  }
  for (long i = 0; i < RARRAY_LEN(container); ++i) out[i] = RARRAY_AREF(container, i);
}

static VALUE look_up(VALUE data) {
  const VALUE* parts = (const VALUE*)data;
  if (RB_TYPE_P(parts[0], T_HASH)) return rb_hash_lookup2(parts[0], parts[1], Qundef);
  const long index = NUM2LONG(parts[1]);
  return index < RARRAY_LEN(parts[0]) ? rb_ary_entry(parts[0], index) : Qundef;
}

static RubyOutcome find_part(RubyHandle container, RubyHandle key) {
  const VALUE parts[] = {container, key};
  return protect(look_up, parts);
}

const RubyPlugin bunraku_ruby_plugin = {
    .version = kRubyInterfaceVersion,
    .has_timer_thread = RUBY_API_VERSION_CODE >= 30300,
    .boot = boot,
    .finish = ruby_finalize,
    .define_callback = define_callback,
    .call = call,
    .nil = Qnil,
    .true_value = Qtrue,
    .false_value = Qfalse,
    .absent = Qundef,
    .object_class = object_class,
    .new_integer = new_integer,
    .new_float = new_float,
    .new_string = new_string,
    .new_bytes = new_bytes,
    .new_symbol = new_symbol,
    .new_array = new_array,
    .new_hash = rb_hash_new,
    .new_native = new_native,
    .push = push,
    .store = store,
    .freeze = freeze,
    .shape = shape,
    .is_plain = is_plain,
    .integer = integer,
    .floating = floating,
    .bytes = bytes,
    .native_id = native_id,
    .count_parts = count_parts,
    .copy_parts = copy_parts,
    .find_part = find_part,
};

// NOLINTEND(performance-no-int-to-ptr)
