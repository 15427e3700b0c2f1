#include "engine/cuda/phases/phase_order.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>
#include <utility>

#include "engine/cuda/phases/fixed_streams.h"

namespace biritz::cuda {
namespace {

enum class Timing : unsigned char { after_previous, beside_previous };
using Binding = std::pair<Role, int>;

int add_array(Pipeline& pipeline, int features, int streams) {
  if (streams == 0) return kNoArray;
  pipeline.arrays.push_back({.features = features, .streams = streams, .written = -1});
  return static_cast<int>(pipeline.arrays.size()) - 1;
}

/// The first phase to name an array writes it.
void add_phase(Pipeline& pipeline, Phase phase, Timing timing,
               std::initializer_list<Binding> bindings = {}) {
  if (!pipeline.phases.empty()) {
    phase.interval = pipeline.phases.back().interval + (timing == Timing::after_previous ? 1 : 0);
  }
  phase.arrays.fill(kNoArray);
  for (const auto& [role, index] : bindings) {
    phase.arrays[role] = index;
    if (index == kNoArray) continue;
    Array& array = pipeline.arrays[index];
    if (array.written < 0) array.written = phase.interval;
    array.last_read = phase.interval;
  }
  pipeline.phases.push_back(std::move(phase));
}

/// A power of two that brings the highest frequency down to 8 at most.
float reach_for(const NetworkShape& shape) {
  double highest = 8;
  for (const double frequency : shape.frequencies) highest = std::max(highest, std::abs(frequency));
  return static_cast<float>(std::exp2(std::ceil(std::log2(highest / 8))));
}

/// Writes the phases of one network in one term.
class PhaseWriter {
 public:
  PhaseWriter(Pipeline& pipeline, const NetworkShape& shape, const NetworkUse& use,
              bool keep_in_range)
      : pipeline_(pipeline),
        shape_(shape),
        use_(use),
        layers_(shape.layers.size()),
        fixed_(fixed_streams(use.jet)) {
    streams_ = fixed_ ? fixed_->streams : Streams{.count = static_cast<int>(use.jet.inputs.size())};
    if (keep_in_range && streams_.count > 1) streams_.reach = reach_for(shape);
  }

  void add_jet() {
    add_forward_pass();
    if (has_gradient_pass()) {
      layers_[top()].delta = add_array(pipeline_, 1, 1);
      add_phase(pipeline_, table_phase(Rule::unit, 1, 0), Timing::beside_previous,
                {{Role::output, layers_[top()].delta}});
    }
    add_emit(Product::forward, top(), use_.first_row, layers_[top()].input);
    if (has_gradient_pass()) add_gradient_pass();
  }

  void add_adjoint(int first_cotangent_row) {
    const int cotangents = add_array(pipeline_, 1, streams_.count);
    add_phase(pipeline_, table_phase(Rule::cotangent, 1, first_cotangent_row),
              Timing::after_previous, {{Role::output, cotangents}});
    if (has_gradient_pass()) add_tangent_pass(first_cotangent_row + 1);
    add_adjoint_pass(cotangents);
  }

 private:
  /// Array indices.
  struct LayerArrays {
    int input = kNoArray;
    int tangent_input = kNoArray;
    int activation = kNoArray;
    int delta = kNoArray;
    int saved = kNoArray;  ///< What the latest pass kept.
  };

  [[nodiscard]] int top() const { return static_cast<int>(layers_.size()) - 1; }
  [[nodiscard]] bool has_gradient_pass() const { return use_.jet.scheme == JetScheme::gradient; }
  [[nodiscard]] bool is_composed() const { return !fixed_ && streams_.count > 1; }
  [[nodiscard]] int if_skip(int layer, int array) const {
    return shape_.layers[layer].skip ? array : kNoArray;
  }

  int array_for(int layer, int streams, bool needed = true) {
    return needed ? add_array(pipeline_, shape_.layers[layer].outputs(), streams) : kNoArray;
  }

  [[nodiscard]] Phase table_phase(Rule rule, int features, int first_row) const {
    return {.operation = {.rule = rule,
                          .features = features,
                          .streams = streams_,
                          .first_row = first_row,
                          .network = use_.network}};
  }

  /// A phase that computes this layer's features. Going backward, that takes the weights above it.
  [[nodiscard]] Phase layer_phase(Rule rule, Product product, int layer) const {
    Phase phase = table_phase(rule, shape_.layers[layer].outputs(), 0);
    phase.operation.product = product;
    phase.operation.fourier = shape_.layers[layer].activation == Activation::fourier;
    phase.layer = product == Product::backward ? layer + 1 : layer;
    if (fixed_) phase.hessian = fixed_->hessian;
    if (is_composed() && product != Product::none) phase.products = use_.jet.products;
    return phase;
  }

  [[nodiscard]] Phase input_phase() const {
    Phase phase = table_phase(fixed_ ? Rule::coordinates : Rule::inputs, shape_.dimension(), 0);
    if (fixed_) return phase;
    for (const InputStream& stream : use_.jet.inputs) {
      const auto row = phase.sources.insert(phase.sources.end(), shape_.dimension(), {});
      std::ranges::copy(stream.sources, row + stream.first);
    }
    return phase;
  }

  void add_emit(Product product, int layer, int first_row, int operand) {
    Phase phase =
        table_phase(Rule::emit, product == Product::forward ? 1 : shape_.dimension(), first_row);
    phase.operation.product = product;
    phase.layer = layer;
    add_phase(pipeline_, phase, Timing::after_previous, {{Role::operand, operand}});
  }

  void add_forward_pass() {
    // The Jacobian's kernel loads, and then ignores, an input even of a trained scalar.
    layers_[0].input = add_array(pipeline_, std::max(1, shape_.dimension()), streams_.count);
    add_phase(pipeline_, input_phase(), Timing::beside_previous,
              {{Role::output, layers_[0].input}});
    const bool returns = use_.trained || has_gradient_pass();
    for (int layer = 0; layer < top(); ++layer) {
      LayerArrays& arrays = layers_[layer];
      const int output = layers_[layer + 1].input = array_for(layer, streams_.count);
      // Without a skip, the activation is the output's first stream.
      const int activation = array_for(layer, 1, returns && shape_.layers[layer].skip);
      arrays.activation = activation == kNoArray ? output : activation;
      arrays.saved = array_for(layer, streams_.count - 1, use_.trained);
      add_phase(pipeline_,
                layer_phase(is_composed() ? Rule::composed_forward : Rule::forward,
                            Product::forward, layer),
                Timing::after_previous,
                {{Role::operand, arrays.input},
                 {Role::output, output},
                 {Role::activation, activation},
                 {Role::skip, if_skip(layer, arrays.input)},
                 {Role::kept, arrays.saved}});
    }
  }

  void add_gradient_pass() {
    for (int layer = top() - 1; layer >= 0; --layer) {
      LayerArrays& arrays = layers_[layer];
      arrays.delta = array_for(layer, 1);
      arrays.saved = array_for(layer, 1, use_.trained || shape_.layers[layer].skip);
      add_phase(pipeline_, layer_phase(Rule::gradient, Product::backward, layer),
                layer == top() - 1 ? Timing::beside_previous : Timing::after_previous,
                {{Role::operand, layers_[layer + 1].delta},
                 {Role::output, arrays.delta},
                 {Role::activation, arrays.activation},
                 {Role::skip, if_skip(layer + 1, layers_[layer + 1].saved)},
                 {Role::kept, arrays.saved}});
    }
    add_emit(Product::backward, 0, use_.first_row + 1, layers_[0].delta);
  }

  void add_tangent_pass(int first_cotangent_row) {
    layers_[0].tangent_input = add_array(pipeline_, shape_.dimension(), 1);
    add_phase(pipeline_, table_phase(Rule::cotangent, shape_.dimension(), first_cotangent_row),
              Timing::beside_previous, {{Role::output, layers_[0].tangent_input}});
    for (int layer = 0; layer < top(); ++layer) {
      LayerArrays& arrays = layers_[layer];
      const int output = layers_[layer + 1].tangent_input = array_for(layer, 1);
      const int slope_of_y = std::exchange(arrays.saved, array_for(layer, 1));
      add_phase(pipeline_, layer_phase(Rule::tangent, Product::forward, layer),
                Timing::after_previous,
                {{Role::operand, arrays.tangent_input},
                 {Role::output, output},
                 {Role::activation, arrays.activation},
                 {Role::skip, if_skip(layer, arrays.tangent_input)},
                 {Role::saved, slope_of_y},
                 {Role::kept, arrays.saved}});
    }
  }

  void add_adjoint_pass(int adjoint) {
    const Rule rule = has_gradient_pass() ? Rule::tangent_adjoint
                      : is_composed()     ? Rule::composed_adjoint
                                          : Rule::adjoint;
    int carried = kNoArray;
    for (int layer = top() - 1; layer >= 0; --layer) {
      const int above = std::exchange(adjoint, array_for(layer, streams_.count));
      const int skipped =
          std::exchange(carried, array_for(layer, streams_.count, shape_.layers[layer].skip));
      add_phase(pipeline_, layer_phase(rule, Product::backward, layer), Timing::after_previous,
                {{Role::operand, above},
                 {Role::output, adjoint},
                 {Role::activation, layers_[layer].activation},
                 {Role::skip, skipped},
                 {Role::saved, layers_[layer].saved},
                 {Role::kept, carried}});
      add_weight_gradient(layer + 1, above, Timing::beside_previous);
    }
    add_weight_gradient(0, adjoint, Timing::after_previous);
  }

  void add_weight_gradient(int layer, int adjoint, Timing timing) {
    add_phase(pipeline_, layer_phase(Rule::weight_gradient, Product::none, layer), timing,
              {{Role::inputs, layers_[layer].input},
               {Role::adjoints, adjoint},
               {Role::tangents, layers_[layer].tangent_input},
               {Role::deltas, layers_[layer].delta}});
  }

  Pipeline& pipeline_;
  const NetworkShape& shape_;
  const NetworkUse& use_;
  std::vector<LayerArrays> layers_;
  std::optional<FixedStreams> fixed_;
  Streams streams_;
};

}  // namespace

Pipeline make_pipeline(const Plan& plan, const PlannedTerm& term, const Stage& stage,
                       bool keep_in_range) {
  Pipeline pipeline{.table_rows = term.row_count};
  std::vector<PhaseWriter> uses;
  uses.reserve(stage.uses.size());
  for (const NetworkUse& use : stage.uses) {
    uses.emplace_back(pipeline, plan.networks[use.network].shape, use, keep_in_range).add_jet();
  }
  add_phase(
      pipeline,
      {.operation = {.rule = Rule::cotangents_program, .network = stage.uses.front().network}},
      Timing::after_previous);
  for (const Adjoint& adjoint : stage.adjoints) {
    const std::size_t first = pipeline.phases.size();
    // A copy, so that each output starts from the arrays of the forward pass.
    PhaseWriter(uses[adjoint.use]).add_adjoint(pipeline.table_rows);
    for (Phase& phase : std::span(pipeline.phases).subspan(first)) phase.output = adjoint.output;
    pipeline.table_rows += stage.uses[adjoint.use].jet.rows();
  }
  return pipeline;
}

}  // namespace biritz::cuda
