#pragma once

#include <string>
#include <vector>

#include "solvers/run/method.h"

namespace biritz {

/// All of them, in the order in which `auto` tries them.
const std::vector<Method>& methods();

/// The names or the optimisers of all methods, each once.
std::vector<std::string> names_of_methods(std::string Method::* which = &Method::name);

/// Those that fit the method and the optimiser that the file names, if it names any.
std::vector<const Method*> methods_named_by(const SolverSettings& settings);

/// The first of those that has no objection. `checkpoint` is that of a run to resume, or null.
/// If all object, it throws an InputError that names the methods that would not.
const Method& choose_method(const Problem& problem, const Archive* checkpoint = nullptr);

}  // namespace biritz
