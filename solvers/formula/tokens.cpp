#include "solvers/formula/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/error.h"
#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

constexpr std::size_t kMaxFormulaLength = 100'000;

/// Each comes before any that it starts with.
constexpr std::array<std::string_view, 25> kSymbols = {
    "**", "<=", ">=", "==", "!=", "~=", "&&", "||", "+", "-", "*", "/", "^",
    "<",  ">",  "(",  ")",  "[",  "]",  ",",  "=",  "&", "|", "'", "~"};
constexpr auto kPlainSigns =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"π", " pi "},
                                                                  {"−", "-"},
                                                                  {"×", "*"},
                                                                  {"·", "*"},
                                                                  {"≤", "<="},
                                                                  {"≥", ">="},
                                                                  {"≠", "!="},
                                                                  {"\u00a0", " "},
                                                                  {"²", "^2 "},
                                                                  {"³", "^3 "},
                                                                  {"′", "'"},
                                                                  {"’", "'"},
                                                                  {"″", "''"}});
/// As in np.sin(x).
constexpr std::array<std::string_view, 7> kModules = {"np.",    "numpy.", "math.", "jnp.",
                                                      "torch.", "tf.",    "sympy."};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_name_part(char c) { return is_letter(c) || is_digit(c); }

std::string advice_on(std::string_view rest) {
  if (rest.starts_with("∇") || rest.starts_with("∆") || rest.starts_with("Δ"))
    return "formulas are plain ASCII, with grad(u), div(a) and lap(u)";
  if (rest.starts_with("∂")) return "formulas are plain ASCII, with u_x or diff(a, x)";
  const char stray = rest.front();
  if (stray == '?') return "write if(condition, a, b)";
  if (stray == ':') return "write the coordinates as x, y and z";
  if (stray == '%') return "write mod(a, b)";
  if (stray == '.') return "write functions bare, as in sin(x)";
  return "formulas are plain ASCII, such as 2*pi*x^2 - sin(y)";
}

/// Passes over spaces, and what Python and MATLAB put before functions and operators.
std::string_view without_prefix(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  if (rest.starts_with(".*") || rest.starts_with("./") || rest.starts_with(".^"))
    return rest.substr(1);
  for (const std::string_view module : kModules) {
    if (rest.starts_with(module) && rest.size() > module.size() && is_letter(rest[module.size()]))
      return rest.substr(module.size());
  }
  return rest;
}

/// The token with which `rest`, a tail of the formula, begins.
Token first_token(std::string_view formula, std::string_view rest) {
  if (is_letter(rest[0])) {
    return {Token::Kind::name, {rest.begin(), std::ranges::find_if_not(rest, is_name_part)}};
  }
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc()) refuse_formula(formula, rest, "this number is out of range");
    return {Token::Kind::number, rest.substr(0, end - rest.data()), number};
  }
  for (const std::string_view symbol : kSymbols) {
    if (rest.starts_with(symbol)) return {Token::Kind::symbol, rest.substr(0, symbol.size())};
  }
  refuse_formula(formula, rest, "unexpected character; " + advice_on(rest));
}

}  // namespace

std::string in_plain_spelling(std::string_view formula) {
  // A constant may be called lambda, but no formula has a colon.
  const std::size_t head = formula.starts_with("@(")        ? formula.find(')')
                           : formula.starts_with("lambda ") ? formula.find(':')
                                                            : std::string_view::npos;
  if (head != std::string_view::npos) formula.remove_prefix(head + 1);
  if (formula.ends_with(';')) formula.remove_suffix(1);
  std::string plain;
  for (bool follows_power = false; !formula.empty();) {
    const auto* sign = std::ranges::find_if(
        kPlainSigns, [&](const auto& pair) { return formula.starts_with(pair.first); });
    const bool is_power = sign != kPlainSigns.end() && sign->second.starts_with('^');
    // x²³ is not x^2^3.
    const bool is_kept = sign == kPlainSigns.end() || (is_power && follows_power);
    plain += is_kept ? formula.substr(0, 1) : sign->second;
    formula.remove_prefix(is_kept ? 1 : sign->first.size());
    follows_power = is_power;
  }
  return plain;
}

std::vector<Token> tokenize(std::string_view formula) {
  if (formula.size() > kMaxFormulaLength) {
    throw InputError(fmt::format("the formula has {} characters, and the limit is {}",
                                 formula.size(), kMaxFormulaLength));
  }
  std::vector<Token> tokens;
  for (std::string_view rest = formula;; rest.remove_prefix(tokens.back().text.size())) {
    rest = without_prefix(rest);
    tokens.push_back(rest.empty() ? Token{Token::Kind::end, rest} : first_token(formula, rest));
    if (rest.empty()) return tokens;
  }
}

bool is_name(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_name_part);
}

void refuse_formula(std::string_view formula, std::string_view place, const std::string& cause) {
  constexpr std::size_t kContext = 80;
  const auto offset = static_cast<std::size_t>(place.data() - formula.data());
  const std::size_t first = formula.size() > 2 * kContext ? offset - std::min(offset, kContext) : 0;
  const std::string shown = (first > 0 ? "..." : "") + std::string(formula.substr(first));
  const std::size_t column = offset - first + (first > 0 ? 3 : 0);
  throw InputError(fmt::format("{} (character {})\n  {}\n   {:{}}^", cause, offset + 1,
                               in_quotes(shown, 2 * kContext), "", column));
}

}  // namespace biritz
