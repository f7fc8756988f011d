#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace bunraku {

/// The base of everything that a Value points to. Counts are not atomic: values stay within one thread.
class Cell {
 public:
  Cell() = default;
  Cell(const Cell& /*other*/) {}
  Cell& operator=(const Cell&) = delete;
  virtual ~Cell() = default;

  void retain() const { ++references_; }
  void release() const {
    if (--references_ == 0) destroy();
  }
  bool has_one_holder() const { return references_ == 1; }

 private:
  void destroy() const;

  mutable uint32_t references_ = 0;
};

/// A counted pointer to a Cell. The count is in the cell, so a Ref can be made again from a plain pointer.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T* cell) : cell_(cell) {
    if (cell_ != nullptr) cell_->retain();
  }
  template <class Derived>
    requires std::is_convertible_v<Derived*, T*>
  Ref(const Ref<Derived>& other) : Ref(other.get()) {}
  Ref(const Ref& other) : Ref(other.cell_) {}
  Ref(Ref&& other) noexcept : cell_(std::exchange(other.cell_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(cell_, other.cell_);
    return *this;
  }
  ~Ref() {
    if (cell_ != nullptr) cell_->release();
  }

  T* get() const { return cell_; }
  T& operator*() const { return *cell_; }
  T* operator->() const { return cell_; }
  explicit operator bool() const { return cell_ != nullptr; }

 private:
  T* cell_ = nullptr;
};

template <class T, class... Args>
Ref<T> make_ref(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

}  // namespace bunraku
