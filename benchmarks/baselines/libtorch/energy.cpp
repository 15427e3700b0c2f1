#include "benchmarks/baselines/libtorch/energy.h"

#include <array>

namespace biritz::libtorch {
namespace {

using Jets = std::vector<Jet>;  // u's, then w's if there is a w.

at::Tensor dirichlet_density(const Jet& y, const at::Tensor& source) {
  return at::addcmul(0.5 * y.gradient.square().sum(1), source, y.value, -1);
}

at::Tensor interior_density(const Workload& workload, const Jets& jets, const Batch& data) {
  const Jet& u = jets[0];
  if (workload.energy == Energy::poisson) return dirichlet_density(u, data["source"]);
  if (workload.energy == Energy::direct) {
    return at::addcmul(0.5 * u.laplacian.square(), data["source"], u.value, -1);
  }
  const Jet& w = jets[1];
  return dirichlet_density(w, data["source"]) +
         dirichlet_density(u, workload.laplacian_size * w.value.detach());
}

at::Tensor boundary_density(const Workload& workload, const Jets& jets, const Batch& data) {
  const auto penalty = [&](const at::Tensor& actual, const std::string& name) {
    return data[name + "_penalty"] * (actual - data[name]).square();
  };
  const Jet& u = jets[0];
  at::Tensor density = penalty(u.value, "u");
  if (workload.energy == Energy::coupled) return density + penalty(jets[1].value, "w");
  if (workload.energy == Energy::poisson) {
    return density + (data["half_coefficient"] * u.value - data["flux"]) * u.value;
  }
  const at::Tensor slope = (u.gradient * data["normals"]).sum(1);
  if (data.fields.contains("slope")) density = density + penalty(slope, "slope");
  return at::addcmul(density + penalty(u.laplacian, "laplacian"), data["moment"], slope, -1);
}

at::Tensor share_of_mean(const Workload& workload, const Jets& jets, const Batch& batch) {
  const auto density = batch.on_boundary ? boundary_density : interior_density;
  return density(workload, jets, batch).sum() / batch.set_size;
}

/// The first `count` rows, and the rest.
std::array<Jet, 2> split(const Jet& jet, std::int64_t count) {
  std::array<Jet, 2> parts;
  for (const auto member : {&Jet::value, &Jet::gradient, &Jet::laplacian}) {
    const at::Tensor& whole = jet.*member;
    if (!whole.defined()) continue;
    const std::vector<at::Tensor> pieces = whole.split_with_sizes({count, whole.size(0) - count});
    parts[0].*member = pieces[0];
    parts[1].*member = pieces[1];
  }
  return parts;
}

}  // namespace

at::Tensor batch_loss(const Workload& workload, const Batch& batch, JetRule rule) {
  const bool direct = workload.energy == Energy::direct;
  const Derivatives wanted{.gradient = direct ? batch.on_boundary : !batch.on_boundary,
                           .laplacian = direct};
  Jets jets;
  for (const Network& network : workload.networks) {
    jets.push_back(rule(network, batch["points"], wanted));
  }
  return share_of_mean(workload, jets, batch);
}

at::Tensor joint_loss(const Workload& workload, const at::Tensor& all_points) {
  const Derivatives wanted{.gradient = true, .laplacian = workload.energy == Energy::direct};
  Jets inside;
  Jets on_boundary;
  for (const Network& network : workload.networks) {
    const auto parts = split(written_jet(network, all_points, wanted), workload.interior.size());
    inside.push_back(parts[0]);
    on_boundary.push_back(parts[1]);
  }
  return share_of_mean(workload, inside, workload.interior) +
         share_of_mean(workload, on_boundary, workload.boundary);
}

}  // namespace biritz::libtorch
