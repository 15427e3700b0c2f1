#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace biritz {

struct Token {
  enum class Kind : unsigned char { number, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< A view into the formula.
  double number = 0;
};

/// With signs such as π, ² and − in ASCII, and without the head of a function that is pasted whole,
/// as in "lambda x, y: x*y" or "@(x, y) x.*y;".
std::string in_plain_spelling(std::string_view formula);

/// The last token is of kind `end`. Throws InputError.
std::vector<Token> tokenize(std::string_view formula);

/// A letter or an underscore, then any number of those and of digits.
bool is_name(std::string_view text);

/// Throws an InputError that quotes the formula and points at `place`, a view into it.
[[noreturn]] void refuse_formula(std::string_view formula, std::string_view place,
                                 const std::string& cause);

}  // namespace biritz
