#pragma once

#include <string>
#include <vector>

namespace biritz::app {

/// What stands in place of a number that theory makes infinite.
constexpr const char* kUnbounded = "unbounded";
/// The same for a moment or a shear that is withheld, in text and as a key.
constexpr const char* kNotConverged = "not converged";
constexpr const char* kUnconvergedKey = "unconverged";

/// To seven digits, or `kUnbounded` if it is not finite.
std::string number_text(double value);

using TextRow = std::vector<std::string>;

/// A Markdown table, padded so that it reads well as plain text. The first row is the header. The
/// first column is aligned to the left and the others to the right.
std::string format_table(const std::vector<TextRow>& rows);

}  // namespace biritz::app
