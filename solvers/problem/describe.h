#pragma once

#include <string>
#include <vector>

#include "solvers/problem/problem.h"

namespace biritz {

/// Whether long lists are cut short.
enum class Detail : unsigned char { brief, all };

/// The domain, the equation, the conditions and the probes in words, as lines for a terminal.
std::string describe(const Problem& problem, Detail detail = Detail::brief);

/// What the file says of itself.
struct ProblemNotes {
  std::string title;
  std::vector<std::string> remarks;
};

ProblemNotes notes_of(const Problem& problem);

/// Such as "a compression of 5 per length, at 0° to the x axis".
std::string force_in_words(const PrincipalForce& principal, int dimension);

/// Such as "1.35 × dead + 1.5 × live".
std::string factors_in_words(const LoadCase& combination, const std::vector<LoadCase>& cases);

}  // namespace biritz
