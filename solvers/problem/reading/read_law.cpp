#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/problem/audit/finite.h"
#include "solvers/problem/plates/edges.h"
#include "solvers/problem/plates/formulas.h"
#include "solvers/problem/reading/sections.h"

namespace biritz {
namespace {

/// Reissner's, for a solid section.
constexpr double kShearFactor = 5.0 / 6;

/// The keys that say how stiff and how strong a plate or a beam is.
struct CrossSection {
  std::optional<Expr> rigidity;  ///< Along x.
  std::optional<Expr> youngs_modulus;
  std::optional<Expr> thickness;
  std::optional<double> poisson_ratio;
  std::optional<Expr> width;
  std::optional<Expr> section_modulus;
};

void check_keys_fit(const JsonField& equation, const CrossSection& given, bool is_beam,
                    Theory theory) {
  if (given.rigidity && given.youngs_modulus) {
    equation.fail(R"(give "rigidity" or "youngs_modulus", but not both)");
  }
  if (!given.rigidity && !(given.youngs_modulus && given.thickness)) {
    equation.fail(
        is_beam
            ? R"(a beam needs "rigidity", which is EI, or "youngs_modulus", "thickness" and "width")"
            : R"(a plate needs "rigidity", or both "youngs_modulus" and "thickness")");
  }
  if (!given.width && !given.section_modulus) return;

  const JsonField section = equation.at(given.width ? "width" : "section_modulus");
  if (!is_beam) section.fail("only a beam, in 1-D, has a section. A plate's outline is its domain");
  if (given.width && given.section_modulus) {
    equation.fail(
        R"(give "width" for a rectangle or "section_modulus" for any section, but not both)");
  }
  if (given.width && !given.thickness) {
    section.fail(R"(a rectangular section needs its depth too, as "thickness")");
  }
  if (given.rigidity) return;
  if (given.section_modulus) {
    section.fail(
        R"(this does not tell how stiff the section is. Give EI as "rigidity", in place of "youngs_modulus")");
  }
  // It gives the shear modulus there.
  if (given.poisson_ratio && theory != Theory::mindlin) {
    equation.fail(
        R"(this has two readings: a beam with a "width" has EI = E b h^3/12, and a plate strip with a "poisson_ratio" has D = E h^3/(12 (1 - nu^2)) for each unit of width. Leave out one of the two keys)");
  }
}

/// Fails at a point of the closed domain, if it finds one, at which the test gives 0.
void require_everywhere(const Expr& test, const Domain& domain, const JsonField& field,
                        const std::string& demand) {
  std::vector<double> points = test_points(interior_sampler(domain), 4096);
  std::ranges::copy(test_points(boundary_sampler(domain), 512), std::back_inserter(points));
  for (const Junction& junction : junctions_of(domain)) {
    std::ranges::copy(junction.at, std::back_inserter(points));
  }
  const std::vector<double> holds = Evaluator({test}, domain.dimension())(points, 1);
  const auto row = std::ranges::find(holds, 0) - holds.begin();
  if (row == std::ssize(holds)) return;
  const auto place = std::span(points).subspan(row * domain.dimension(), domain.dimension());
  field.fail(fmt::format("{}, but at {} it is not", demand, point_in_words(place)));
}

class LawReader {
 public:
  LawReader(const JsonField& equation, ValueReader& values, Problem& problem)
      : equation_(equation), values_(values), problem_(problem), plate_(problem.equation.plate) {}

  void read() {
    if (const auto theory = equation_.find("theory")) {
      law_.theory =
          static_cast<Theory>(theory->choice("theory", {kTheoryNames.begin(), kTheoryNames.end()}));
    }
    if (law_.theory != Theory::kirchhoff) {
      law_.distinction =
          "the theory " + in_quotes(kTheoryNames.at(static_cast<std::size_t>(law_.theory)));
    }
    read_section();
    read_shear_rigidities();
    if (law_.theory == Theory::von_karman && !is_solid_) {
      equation_.at("theory").fail(
          is_line() ? R"(this needs a rectangular section, with "thickness" and "width")"
                    : R"(this needs the "thickness")");
    }
    if (const auto field = equation_.find("foundation")) {
      law_.foundation = property(*field, kNotNegative);
    }

    plate_.rigidity = mean_of(law_.bending.dx);
    if (!std::isnormal(plate_.rigidity)) {
      equation_.fail(R"(the rigidity from "youngs_modulus" and "thickness" is out of range)");
    }
    plate_.foundation = mean_of(law_.foundation);
    if (law_.thickness) plate_.thickness = mean_of(*law_.thickness);
    if (law_.section_modulus) plate_.section_modulus = mean_of(*law_.section_modulus);
    if (!law_.distinction.empty()) plate_.law = law_;
  }

 private:
  [[nodiscard]] bool is_line() const { return problem_.dimension() == 1; }

  [[nodiscard]] double mean_of(const Expr& formula) const {
    if (formula.constant()) return *formula.constant();
    return integral_over(problem_.domain, formula) / problem_.domain.volume();
  }

  /// A number or a formula, whose range has no upper end.
  Expr property(const JsonField& field, NumberRange range) {
    Expr formula = read_function(field, problem_.domain, values_);
    if (formula.constant()) return values_.number(field, range);
    if (law_.distinction.empty()) law_.distinction = "a formula for " + field.path();
    if (values_.audits) {
      require_everywhere(range.includes_low ? formula >= range.low : formula > range.low,
                         problem_.domain, field,
                         range.includes_low ? "this must be 0 or more" : "this must be positive");
    }
    return formula;
  }

  /// A plate's equations take its derivatives, which would miss a step or a kink.
  Expr smooth_property(const JsonField& field, NumberRange range = kPositive) {
    Expr formula = property(field, range);
    if (!is_line() && values_.audits && may_kink(formula, problem_.domain)) {
      field.fail(in_quotes(field.formula()) +
                 " has a step or a kink, across which the networks cannot solve a plate. Round it "
                 "off, as 1 + tanh((x - 2)/0.1) does for a step at x = 2");
    }
    return formula;
  }

  std::optional<Expr> property_at(std::string_view key) {
    const std::optional<JsonField> field = equation_.find(key);
    return field ? std::optional(smooth_property(*field)) : std::nullopt;
  }

  Rigidities read_orthotropic(const JsonField& field) {
    if (is_line()) field.fail("a beam has one rigidity, EI");
    if (const auto ratio = equation_.find("poisson_ratio")) {
      ratio->fail(R"(an orthotropic "rigidity" has this effect in its "d1". Leave it out)");
    }
    field.allow_keys({"dx", "dy", "d1", "dxy"});
    if (law_.distinction.empty()) law_.distinction = "an orthotropic rigidity";
    Rigidities given{smooth_property(field.at("dx")), smooth_property(field.at("dy")),
                     smooth_property(field.at("d1"), {}), smooth_property(field.at("dxy"))};
    require_everywhere(abs(given.d1) < sqrt(given.dx) * sqrt(given.dy), problem_.domain,
                       field.at("d1"), "in a real material |d1| is less than sqrt(dx*dy)");
    return given;
  }

  void read_section() {
    const std::optional<JsonField> rigidity = equation_.find("rigidity");
    is_orthotropic_ = rigidity && rigidity->is_object();
    if (is_orthotropic_) law_.bending = read_orthotropic(*rigidity);
    const CrossSection given{
        .rigidity = is_orthotropic_ ? law_.bending.dx : property_at("rigidity"),
        .youngs_modulus = property_at("youngs_modulus"),
        .thickness = property_at("thickness"),
        .poisson_ratio = values_.number_at(equation_, "poisson_ratio", {-1, 0.5, false}),
        .width = property_at("width"),
        .section_modulus = property_at("section_modulus")};
    check_keys_fit(equation_, given, is_line(), law_.theory);

    plate_.poisson_ratio = given.poisson_ratio.value_or(plate_.poisson_ratio);
    plate_.is_strip = is_line() && given.youngs_modulus && !given.width;
    if (plate_.is_strip && !given.poisson_ratio) {
      problem_.doubts.push_back(equation_.message(
          R"(in 1-D, "youngs_modulus" and "thickness" have two readings. For a beam, with EI = E b h^3/12, give its "width". For a plate strip of unit width, with D = E h^3/(12 (1 - nu^2)), give its "poisson_ratio")"));
    }

    const Expr h = given.thickness.value_or(0);
    const std::optional<Expr> width = is_line() && !plate_.is_strip ? given.width : Expr(1);
    is_solid_ = given.thickness && width;
    law_.thickness = given.thickness;
    law_.section_modulus = is_solid_ ? *width * h * h / 6 : given.section_modulus;
    const double nu = plate_.poisson_ratio;
    // The sides of a narrow beam are free to bulge.
    modulus_ratio_ = given.width ? 1 : 1 - nu * nu;
    if (is_orthotropic_) return;
    const Expr d = given.rigidity
                       ? *given.rigidity
                       : *given.youngs_modulus * *width * pow(h, 3) / (12 * modulus_ratio_);
    law_.bending = is_line() ? Rigidities{d} : Rigidities{d, d, nu * d, (1 - nu) / 2 * d};
  }

  void read_shear_rigidities() {
    const std::optional<JsonField> field = equation_.find("shear_rigidity");
    if (!field && law_.theory != Theory::mindlin) return;
    if (field && field->is_object() && !is_line()) {
      field->allow_keys({"x", "y"});
      law_.shear_rigidities = {smooth_property(field->at("x")), smooth_property(field->at("y"))};
    } else if (field) {
      law_.shear_rigidities.fill(smooth_property(*field));
    } else if (is_solid_ && !is_orthotropic_) {
      // κGh, with G = E/(2(1 + ν)).
      law_.shear_rigidities.fill(6 * kShearFactor * modulus_ratio_ / (1 + plate_.poisson_ratio) *
                                 law_.bending.dx / square(*law_.thickness));
    } else {
      equation_.at("theory").fail(
          fmt::format(R"(this needs the "shear_rigidity", or {})",
                      is_line() ? R"(a rectangular section with "thickness" and "width")"
                                : R"(the "thickness" of an isotropic plate)"));
    }
    if (law_.theory != Theory::mindlin) field->fail(R"(this goes with "theory": "mindlin")");
  }

  const JsonField& equation_;
  ValueReader& values_;
  Problem& problem_;
  Plate& plate_;
  PlateLaw law_;
  bool is_orthotropic_ = false;
  bool is_solid_ = false;     ///< Whether the section is a rectangle of known size.
  double modulus_ratio_ = 1;  ///< E over the modulus in bending.
};

}  // namespace

void read_law(const JsonField& equation, ValueReader& values, Problem& problem) {
  LawReader(equation, values, problem).read();
}

}  // namespace biritz
