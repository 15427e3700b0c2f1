#include "engine/tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "engine/cuda/cuda.h"

namespace biritz {
namespace {

/// A cache line, and the widest vector.
constexpr std::align_val_t kHostAlignment{64};

void release_host(void* memory) { ::operator delete(memory, kHostAlignment); }

template <class From>
void convert(std::span<const From> from, Tensor& to) {
  if (to.type() == DataType::fp32) {
    std::ranges::copy(from, to.elements<float>().begin());
  } else {
    std::ranges::copy(from, to.elements<double>().begin());
  }
}

}  // namespace

Tensor::Tensor(Shape shape, DataType type, Device device)
    : shape_(std::move(shape)), type_(type), device_(device) {
  if (device.kind == Device::Kind::cuda) {
    memory_ = cuda::allocate(device.index, bytes());
  } else {
    memory_ = {::operator new(bytes(), kHostAlignment), release_host};
    std::memset(memory_.get(), 0, bytes());
  }
}

Tensor Tensor::from(std::span<const double> values, DataType type) {
  Tensor result({values.size()}, type);
  convert(values, result);
  return result;
}

std::size_t Tensor::size() const {
  return std::accumulate(shape_.begin(), shape_.end(), std::size_t{1}, std::multiplies<>());
}

bool Tensor::is_finite() const {
  const auto finite = [](auto value) { return std::isfinite(value); };
  return type_ == DataType::fp32 ? std::ranges::all_of(elements<float>(), finite)
                                 : std::ranges::all_of(elements<double>(), finite);
}

Tensor Tensor::reshaped(Shape shape) && {
  const std::size_t count = size();
  shape_ = std::move(shape);
  if (size() != count) throw std::logic_error("the new shape has another number of elements");
  return std::move(*this);
}

Tensor Tensor::to(Device device, DataType type) const {
  const Device host;
  if (device_ == host && device == host) {
    Tensor result(shape_, type);
    if (type_ == DataType::fp32) {
      convert(elements<float>(), result);
    } else {
      convert(elements<double>(), result);
    }
    return result;
  }
  // Types are converted on the host.
  if (type != type_) return to(host, device_ == host ? type : type_).to(device, type);
  Tensor result(shape_, type, device);
  cuda::copy((device == host ? device_ : device).index, result.data(), data(), bytes());
  return result;
}

std::vector<double> Tensor::to_vector() const {
  const Tensor host = to(Device{}, DataType::fp64);
  const std::span<const double> values = host.elements<double>();
  return {values.begin(), values.end()};
}

void Tensor::require_host(DataType type) const {
  if (device_.kind != Device::Kind::cpu || type != type_) {
    throw std::logic_error("the tensor is not on the CPU with this data type");
  }
}

}  // namespace biritz
