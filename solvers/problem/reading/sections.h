#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/problem/audit/exact_audit.h"
#include "solvers/problem/problem.h"
#include "solvers/problem/reading/columns.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/values.h"

namespace biritz {

// The readers of a problem file's sections. Each throws as `JsonField` does.

/// From the lengths of the shape's lists alone, as the formulas in them need the dimension.
int read_dimension(const JsonField& domain);
Domain read_domain(const JsonField& field, ValueReader& values);

/// A formula that is finite throughout the domain.
Expr read_function(const JsonField& field, const Domain& domain, ValueReader& values);

/// Fills in the equation of a problem that has its domain. `exact` is null if the file has none.
void read_equation(const JsonField& field, ExactAudit* exact, ValueReader& values,
                   Problem& problem);

/// Fills in the theory, the rigidities, the section and the foundation of a plate or a beam.
void read_law(const JsonField& equation, ValueReader& values, Problem& problem);

/// A straight line with the keys "from" and "to".
Segment read_line(const JsonField& field, const Domain& domain, ValueReader& values);
/// Refuses a name of the user's that a table could not show.
void require_name(const std::string& name, const JsonField& field);

/// Those of an equation or a load case.
std::vector<PointLoad> read_point_loads(const JsonField& section, const Domain& domain,
                                        ValueReader& values);
/// Fills in the loads of a plate or a beam, or else its cases and combinations.
void read_loads(const JsonField& equation, ValueReader& values, Problem& problem);

/// Fills in the supports and the cuts of a plate or a beam.
void read_supports(const JsonField& equation, ValueReader& values, Problem& problem);

/// Fills in the mass of a plate or a beam that has its cross-section.
void read_mass(const JsonField& equation, ValueReader& values, Problem& problem);

/// Fills in the analysis of a problem that has its equation and its conditions.
void read_analysis(const JsonField& root, ValueReader& values, Problem& problem);

/// Fills in the conditions of a problem that has its domain and its equation.
void read_boundary(const JsonField& field, const PartNames& names, ExactAudit* exact,
                   ValueReader& values, Problem& problem);

/// A table is opened beside the problem's `file_name`.
void read_reference(const JsonField& field, ValueReader& values, Problem& problem);

/// The index of the field that is the key of this value.
int field_keyed(const Pde& pde, const std::string& key, const JsonField& value,
                const std::vector<std::string>& other_keys = {});

SolverSettings read_settings(const JsonField& field, ValueReader& values);

}  // namespace biritz
