#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/linalg/qr.h"
#include "solvers/run/run.h"

namespace biritz::fundamental {

/// Tells when finer levels have stopped gaining.
class Patience {
 public:
  void note(bool has_gained) { idle_levels_ = has_gained ? 0 : idle_levels_ + 1; }
  [[nodiscard]] bool is_spent() const { return idle_levels_ >= 2; }

 private:
  int idle_levels_ = 0;
};

/// Solves at rising levels until the tolerance is met, or something prevents that, and fills in the
/// run's result.
class Refinement {
 public:
  Refinement(const Refinement&) = delete;
  Refinement& operator=(const Refinement&) = delete;
  virtual ~Refinement() = default;

  /// Throws InputError if even the first level is too large.
  void check_size();
  void solve();

 protected:
  Refinement(Run& run, double tolerance) : run_(run), tolerance_(tolerance) {}

  /// These two may throw TooLarge. Levels count from 1.
  virtual void size_first_level() = 0;
  /// Returns whether another level is wanted.
  virtual bool solve_level(int number) = 0;

  [[nodiscard]] virtual bool has_answer() const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Solution> answer() const = 0;
  [[nodiscard]] virtual std::optional<double> estimate() const = 0;
  /// What keeps the estimate from the tolerance. `limit` has ended the levels, unless it is empty.
  [[nodiscard]] virtual std::string obstacle(const std::string& limit) const = 0;
  [[nodiscard]] virtual std::string cause_of_size() const = 0;
  /// Throws InputError.
  virtual void refuse_first_level() const = 0;

  void record(int number, double residual, std::optional<double> rel = std::nullopt);

  Run& run_;
  const double tolerance_;
  FitPlace place_{run_.options().device, run_.options().on_note};
};

}  // namespace biritz::fundamental
