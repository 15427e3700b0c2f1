#pragma once

#include <optional>
#include <string>

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// A supported polygon does not tend to the curve that it approximates (Babuška's paradox), as each
/// vertex holds the slope in every direction. This is the message for a plate with such a polygon,
/// if the file, whose `domain` this is, does not say that it means the corners.
std::optional<std::string> doubt_about_chords(const Problem& problem, const JsonField& domain);

}  // namespace biritz
