#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/log.h"

// Values as bytes, for another process of this program. The bytes have no version, so never store them.
namespace bunraku {

/// Travels as it lies in memory, so both sides must name the same type.
template <class T>
concept PackedAsIs = std::is_arithmetic_v<T> || std::is_enum_v<T>;
/// A pair or a tuple. With `std::tie`, one list of a struct's members serves both directions.
template <class T>
concept PackedByMembers = requires { std::tuple_size<T>::value; };

template <PackedAsIs T>
void pack(std::string& out, T number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}
/// Throws Error "message-too-large" from 4 GiB on.
void pack(std::string& out, std::string_view string);
/// With its source line, unless that may hold secrets.
void pack(std::string& out, Location location);
void pack(std::string& out, const log::Entry& entry);
void pack(std::string& out, const Error& error);

template <class T>
void pack(std::string& out, const std::vector<T>& items);

template <PackedByMembers T>
void pack(std::string& out, const T& members) {
  std::apply([&](const auto&... member) { (pack(out, member), ...); }, members);
}

template <class T>
void pack(std::string& out, const std::vector<T>& items) {
  pack(out, static_cast<uint32_t>(items.size()));
  for (const T& item : items) pack(out, item);
}

template <class... Values>
std::string packed(const Values&... values) {
  std::string out;
  (pack(out, values), ...);
  return out;
}

/// Reads back, in the same order. Any bytes are safe to read: those that `pack` did not write give some value, or throw
/// Error "message-malformed". Views point into `bytes`.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  template <class... Values>
  void read(Values&&... values) {
    (read_one(values), ...);
  }
  template <class T>
  T get() {
    T value{};
    read_one(value);
    return value;
  }
  uint32_t number() { return get<uint32_t>(); }
  std::string_view text() { return take(number()); }
  Error error();

 private:
  template <PackedAsIs T>
  void read_one(T& number) {
    take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  }
  void read_one(bool& flag) { flag = get<uint8_t>() != 0; }
  void read_one(std::string& string) { string = text(); }
  void read_one(Location& location);
  void read_one(log::Entry& entry);

  template <PackedByMembers T>
  void read_one(T& members) {
    std::apply([&](auto&... member) { read(member...); }, members);
  }

  /// Grows item by item, since the count may be false.
  template <class T>
  void read_one(std::vector<T>& items) {
    items.clear();
    for (uint32_t left = number(); left > 0; --left) items.push_back(get<T>());
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) throw_malformed("is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  [[noreturn]] static void throw_malformed(std::string_view problem);

  std::string_view rest_;
};

}  // namespace bunraku
