#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "engine/device.h"

namespace biritz {

enum class DataType : unsigned char { fp32, fp64 };

template <class T>
constexpr DataType kDataTypeOf = std::is_same_v<T, float> ? DataType::fp32 : DataType::fp64;

inline std::size_t size_of(DataType type) {
  return type == DataType::fp32 ? sizeof(float) : sizeof(double);
}

/// A dense row-major array on one device. It owns its memory, so `to` is the only way to copy it.
class Tensor {
 public:
  using Shape = std::vector<std::size_t>;

  Tensor() = default;
  Tensor(Tensor&&) = default;
  Tensor& operator=(Tensor&&) = default;
  /// Filled with zeros.
  Tensor(Shape shape, DataType type, Device device = {});
  /// A vector of these numbers.
  static Tensor from(std::span<const double> values, DataType type = DataType::fp64);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t bytes() const { return size() * size_of(type_); }

  /// The memory, on the tensor's device.
  [[nodiscard]] void* data() { return memory_.get(); }
  [[nodiscard]] const void* data() const { return memory_.get(); }

  /// Of one element, for kernels and libraries, which may write there.
  template <class T = void>
  [[nodiscard]] T* address(std::size_t index = 0) const {
    void* const element = static_cast<std::byte*>(memory_.get()) + index * size_of(type_);
    return static_cast<T*>(element);
  }

  /// The elements of a CPU tensor of this type.
  template <class T>
  [[nodiscard]] std::span<T> elements() {
    require_host(kDataTypeOf<T>);
    return {static_cast<T*>(data()), size()};
  }
  template <class T>
  [[nodiscard]] std::span<const T> elements() const {
    require_host(kDataTypeOf<T>);
    return {static_cast<const T*>(data()), size()};
  }

  /// For a CPU tensor.
  [[nodiscard]] bool is_finite() const;

  /// The same elements in another shape.
  [[nodiscard]] Tensor reshaped(Shape shape) &&;
  [[nodiscard]] Tensor to(Device device, DataType type) const;
  [[nodiscard]] std::vector<double> to_vector() const;

 private:
  void require_host(DataType type) const;

  Shape shape_{0};
  DataType type_ = DataType::fp32;
  Device device_;
  std::shared_ptr<void> memory_;
};

}  // namespace biritz
