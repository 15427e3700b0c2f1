// The elementwise kernels between the cuBLAS products of the layered path. They take their sizes at
// run time, so one compilation serves every shape. The includer defines `Real`.
#pragma once

#include "kernels/cuda/adam.cuh"
#include "kernels/cuda/composed.cuh"
#include "kernels/cuda/rules.cuh"
#include "kernels/cuda/table.cuh"

namespace biritz::cuda {

/// One feature of one point in an array.
struct Element {
  Real* first = nullptr;
  long long stream_stride = 0;
  Real gain = 1;  ///< Applied to what is stored.

  BIRITZ_DEVICE bool exists() const { return first != nullptr; }
  BIRITZ_DEVICE Real load(int stream) const { return first[stream * stream_stride]; }
  BIRITZ_DEVICE void store(int stream, Real value) const {
    if (exists()) first[stream * stream_stride] = gain * value;
  }
  BIRITZ_DEVICE void add(int stream, Real value) const {
    first[stream * stream_stride] += gain * value;
  }
};

/// A Fourier layer's features are its cosines, then its sines. Each acts as a unit of its own with
/// the weights kW, but the products are by W: so k scales what comes from a forward product, and
/// what goes to a backward one.
class LayeredSite {
 public:
  static constexpr bool kHasDerivatives = true;

  BIRITZ_DEVICE LayeredSite(const RuleArguments& arguments, int feature, int point)
      : arguments_(arguments), feature_(feature), point_(point) {
    const Operation& operation = arguments.operation;
    output = element(arguments.arrays[Role::output]);
    activation = element(arguments.arrays[Role::activation]);
    skip = element(arguments.arrays[Role::skip]);
    saved = element(arguments.arrays[Role::saved]);
    kept = element(arguments.arrays[Role::kept]);
    product_ = element({arguments.product, operation.streams.count});
    if (operation.fourier) {
      const Real frequency = static_cast<const Real*>(arguments.frequencies)[unit()];
      (operation.product == Product::forward ? product_gain_ : output.gain) = frequency;
    }
  }

  BIRITZ_DEVICE Operation operation() const { return arguments_.operation; }
  BIRITZ_DEVICE Streams streams() const { return arguments_.operation.streams; }
  BIRITZ_DEVICE StreamPair hessian_pair(int entry) const { return arguments_.hessian[entry]; }
  BIRITZ_DEVICE rules::StreamTable stream_table() const {
    return {streams().count, arguments_.products, arguments_.product_count};
  }

  BIRITZ_DEVICE Real constant(float value) const { return value; }
  BIRITZ_DEVICE Real on_feature(int feature, float value) const {
    return feature == feature_ ? value : 0;
  }
  BIRITZ_DEVICE Real product(int stream) const {
    if (!product_.exists()) return 0;
    const auto* const weights = static_cast<const Real*>(arguments_.first_weights);
    if (weights == nullptr || stream == 0) return product_gain_ * product_.load(stream);
    if (stream > streams().first_order) return 0;
    return product_gain_ * weights[(stream - 1) * units() + unit()];
  }
  BIRITZ_DEVICE void set_product(int stream, Real value) const { product_.store(stream, value); }
  BIRITZ_DEVICE Real bias() const {
    return product_gain_ * static_cast<const Real*>(arguments_.biases)[unit()];
  }

  BIRITZ_DEVICE Real network_input(int stream) const {
    const InputSource source =
        arguments_.sources[stream * arguments_.operation.features + feature_];
    if (source.row == InputSource::kNoRow) return static_cast<Real>(source.constant);
    return table_entry(source.row - feature_);
  }
  BIRITZ_DEVICE Real read_rows(int first_row) const { return table_entry(first_row); }
  BIRITZ_DEVICE void write_rows(int first_row, Real value) const { table_entry(first_row) = value; }
  BIRITZ_DEVICE Real scale_cotangent(Real cotangent) const { return cotangent; }

  BIRITZ_DEVICE Activated<Real> activate(Real z) const {
    if (arguments_.operation.fourier) return fourier_feature(::cos(z), ::sin(z));
    const Real value = ::tanh(z);
    return {value, rules::tanh_slopes(value, Real(1))};
  }

  BIRITZ_DEVICE rules::Slopes<Real> slopes() const {
    if (!arguments_.operation.fourier) return rules::tanh_slopes(activation.load(0), Real(1));
    const int to_sine = units() * arguments_.arrays[Role::activation].streams;
    const int to_cosine = is_cosine() ? 0 : -to_sine;
    return fourier_feature(activation.load(to_cosine), activation.load(to_cosine + to_sine)).slopes;
  }

  Element output;
  Element activation;
  Element skip;
  Element saved;
  Element kept;

 private:
  BIRITZ_DEVICE int units() const {
    return arguments_.operation.features / (arguments_.operation.fourier ? 2 : 1);
  }
  BIRITZ_DEVICE bool is_cosine() const { return feature_ < units(); }
  BIRITZ_DEVICE int unit() const { return is_cosine() ? feature_ : feature_ - units(); }

  BIRITZ_DEVICE Activated<Real> fourier_feature(Real cosine, Real sine) const {
    if (is_cosine()) return {cosine, rules::cosine_slopes(cosine, sine, Real(0))};
    return {sine, rules::sine_slopes(cosine, sine, Real(0))};
  }

  BIRITZ_DEVICE Element element(LayeredArray array) const {
    if (array.numbers == nullptr) return {};
    const long long points = arguments_.points;
    return {static_cast<Real*>(array.numbers) + feature_ * points * array.streams + point_, points};
  }

  BIRITZ_DEVICE Real& table_entry(int first_row) const {
    const long long row = first_row + feature_;
    return static_cast<Real*>(arguments_.table)[row * arguments_.points + point_];
  }

  const RuleArguments& arguments_;
  int feature_;
  int point_;
  Element product_;
  Real product_gain_ = 1;
};

/// A block takes one feature of up to `kPlainThreads` points.
template <Rule rule>
BIRITZ_DEVICE void run_rule(const RuleArguments& arguments) {
  const int blocks_per_feature = divide_up(arguments.points, kPlainThreads);
  const int point = block_index() % blocks_per_feature * kPlainThreads + thread_index();
  if (point >= arguments.points) return;
  LayeredSite site(arguments, block_index() / blocks_per_feature, point);
  if constexpr (rule == Rule::inputs) inputs_rule(site);
  if constexpr (rule == Rule::composed_forward) composed_forward_rule<Real>(site);
  if constexpr (rule == Rule::composed_adjoint) composed_adjoint_rule<Real>(site);
  apply_rule<rule>(site);
}

#define BIRITZ_RULE_KERNEL(rule) \
  BIRITZ_KERNEL(biritz_##rule, kPlainThreads, RuleArguments) { run_rule<Rule::rule>(arguments); }

BIRITZ_RULE_KERNEL(coordinates)
BIRITZ_RULE_KERNEL(forward)
BIRITZ_RULE_KERNEL(emit)
BIRITZ_RULE_KERNEL(unit)
BIRITZ_RULE_KERNEL(gradient)
BIRITZ_RULE_KERNEL(cotangent)
BIRITZ_RULE_KERNEL(tangent)
BIRITZ_RULE_KERNEL(tangent_adjoint)
BIRITZ_RULE_KERNEL(adjoint)
BIRITZ_RULE_KERNEL(inputs)
BIRITZ_RULE_KERNEL(composed_forward)
BIRITZ_RULE_KERNEL(composed_adjoint)

BIRITZ_KERNEL(biritz_load_samples, kPlainThreads, TableArguments) {
  const long long point = global_thread_index();
  if (point >= arguments.points) return;
  const long long step = arguments.clock->next;
  if (point == 0) arguments.clock->running = step;
  const auto slot = static_cast<int>(step % arguments.samples.steps);
  for (int row = 0; row < arguments.samples.rows; ++row) {
    static_cast<Real*>(arguments.table)[static_cast<long long>(row) * arguments.points + point] =
        read_sample<Real>(arguments.samples, slot, row, static_cast<int>(point));
  }
}

BIRITZ_KERNEL(biritz_adam, kPlainThreads, AdamArguments) {
  const long long index = global_thread_index();
  const long long step = arguments.clock->running;
  if (index == 0) arguments.clock->next = step + 1;
  if (index >= arguments.count) return;
  const AdamArrays& optimizer = arguments.optimizer;
  Real& gradient = static_cast<Real*>(arguments.sums)[index];
  AdamState<Real> state;
  state.load(optimizer, index);
  state.update(optimizer, index, optimizer.rates[step % optimizer.rate_count], gradient);
  gradient = 0;
}

}  // namespace biritz::cuda
