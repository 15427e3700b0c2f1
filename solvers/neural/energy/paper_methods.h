#pragma once

#include <memory>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/neural/energy/energies.h"
#include "solvers/neural/energy/recipe.h"

namespace biritz {

/// A method is a choice of networks and an energy of them.
class RitzSolver {
 public:
  RitzSolver(const RitzSolver&) = delete;
  RitzSolver& operator=(const RitzSolver&) = delete;
  virtual ~RitzSolver() = default;

  /// The first is u.
  [[nodiscard]] const std::vector<Network>& networks() const { return networks_; }
  [[nodiscard]] virtual Loss loss(const RitzProblem& problem) const = 0;

 protected:
  explicit RitzSolver(std::vector<Network> networks) : networks_(std::move(networks)) {}

  [[nodiscard]] const Network& u() const { return networks_.at(0); }

 private:
  std::vector<Network> networks_;
};

Network tanh_network(int dimension, const Recipe& recipe);
Network fourier_network(int dimension, const Recipe& recipe);
/// `order` networks of one shape.
std::vector<Network> chain_of(int order, Network (*make)(int, const Recipe&), int dimension,
                              const Recipe& recipe);

/// The Deep Ritz method: one tanh network, and the energy of Δ²u = f.
class DrmSolver final : public RitzSolver {
 public:
  DrmSolver(int dimension, const Recipe& recipe) : RitzSolver({tanh_network(dimension, recipe)}) {}

  [[nodiscard]] Loss loss(const RitzProblem& problem) const override {
    return direct_energy(u(), problem);
  }
};

/// The Deep Ritz method with a Fourier first layer.
class FdrmSolver final : public RitzSolver {
 public:
  FdrmSolver(int dimension, const Recipe& recipe)
      : RitzSolver({fourier_network(dimension, recipe)}) {}

  [[nodiscard]] Loss loss(const RitzProblem& problem) const override {
    return direct_energy(u(), problem);
  }
};

/// The coupled method: tanh networks for u, w = −Δu and so on up to the equation's order, each with
/// the energy of a Poisson problem.
class CdnnSolver final : public RitzSolver {
 public:
  CdnnSolver(int dimension, int order, const Recipe& recipe)
      : RitzSolver(chain_of(order, tanh_network, dimension, recipe)) {}

  [[nodiscard]] Loss loss(const RitzProblem& problem) const override {
    return coupled_energy(networks(), problem);
  }
};

/// The coupled method with Fourier first layers.
class FcdnnSolver final : public RitzSolver {
 public:
  FcdnnSolver(int dimension, int order, const Recipe& recipe)
      : RitzSolver(chain_of(order, fourier_network, dimension, recipe)) {}

  [[nodiscard]] Loss loss(const RitzProblem& problem) const override {
    return coupled_energy(networks(), problem);
  }
};

/// Why the method has no energy for the problem, or nothing if it has.
std::string why_no_energy(const Problem& problem, NetworkMethod method);

std::unique_ptr<RitzSolver> make_ritz_solver(const Problem& problem, NetworkMethod method,
                                             const Recipe& recipe);

}  // namespace biritz
