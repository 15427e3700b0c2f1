#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "solvers/geometry/sampler.h"
#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// Finds an `exact` that is no solution of the data that a file gives, and yet supplies others. It
/// was then meant for comparison, and would change the problem.
class ExactAudit {
 public:
  /// The source, or one datum of one boundary condition.
  struct Datum {
    std::string name;  ///< Such as "the load".
    Sampler sampler;   ///< Of the place where it holds.
    int order = 0;     ///< It is `factor` times derivatives of u of this order.
    double factor = 1;
  };

  ExactAudit(const Expr& u, const Domain& domain);

  void note_supplied(std::string name) { supplied_.push_back(std::move(name)); }
  /// The same, unless it is only rounding.
  void note_derived(const Datum& datum, const Expr& derived);
  /// `patches` add to `given`. `derive` may take long, so it is called only if that can matter.
  void note_given(Datum datum, Expr given, std::vector<PatchLoad> patches,
                  std::function<Expr()> derive);

  /// The names of the data that `exact` supplies.
  [[nodiscard]] const std::vector<std::string>& supplied() const { return supplied_; }
  [[nodiscard]] std::optional<std::string> doubt(const JsonField& exact) const;

 private:
  struct Given {
    Datum datum;
    Expr value;
    std::vector<PatchLoad> patches;
    std::function<Expr()> derive;
  };

  /// The size of a datum that would move the solution by about its own size.
  [[nodiscard]] double scale_of(const Datum& datum) const;
  /// Where and how `exact` misses it, if it does.
  [[nodiscard]] std::optional<std::string> misfit(const Given& given) const;

  double height_;
  double wave_number_;  ///< About that of the domain's lowest mode.
  std::vector<std::string> supplied_;
  std::vector<Given> given_;
};

}  // namespace biritz
