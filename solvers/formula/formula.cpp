#include "solvers/formula/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>

#include "engine/graph/node.h"
#include "solvers/formula/functions.h"
#include "solvers/formula/spelling.h"
#include "solvers/formula/tokens.h"

namespace biritz {
namespace {

constexpr int kMaxNesting = 100;
/// Parts of the engine recurse along a chain of operations.
constexpr int kMaxDepth = 500;
/// Of all formulas, with the body of a sum or a product counted once for each term.
constexpr int kMaxTokens = 500'000;
/// A long sum is added up in runs of this many terms, so that a series makes no deep graph.
constexpr int kTermsInRun = 32;

}  // namespace

/// Recursive descent, with one method for each level of precedence, from the loosest.
class FormulaReader::Parser {
 public:
  Parser(FormulaReader& reader, std::string_view formula)
      : reader_(reader), formula_(in_plain_spelling(formula)), tokens_(tokenize(formula_)) {}

  Quantity whole() {
    if (peek().kind == Token::Kind::end) fail(peek(), "the formula is empty");
    if (const auto equals = std::ranges::find(tokens_, "=", &Token::text);
        equals != tokens_.end()) {
      fail(*equals, "unexpected =; give the right side alone, or use == to compare");
    }
    Quantity result = alternatives();
    expect("");
    return result;
  }

  Expr whole_number() { return scalar(whole(), tokens_.front()); }

  Expr whole_equation() {
    if (std::ranges::count(tokens_, "=", &Token::text) != 1) {
      fail(
          tokens_.back(),
          R"(an equation has one =, as in u_t = u_xx. Several go in a list, as in ["u = 0", "v = 0"])");
    }
    const Expr left = number(&Parser::alternatives);
    expect("=");
    const Expr right = number(&Parser::alternatives);
    expect("");
    return left - right;
  }

 private:
  /// What a level reads, which must not be a vector.
  Expr number(Quantity (Parser::*level)()) {
    const Token& start = peek();
    return scalar((this->*level)(), start);
  }

  [[nodiscard]] Expr scalar(const Quantity& value, const Token& token) const {
    return placed(token, [&] { return value.scalar(); });
  }

  /// Runs an action whose InputError has only the cause.
  template <class Action>
  std::invoke_result_t<Action> placed(const Token& token, const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(token, error.what());
    }
  }

  Quantity alternatives() {
    Quantity result = conjunction();
    while (at("|") || at("||") || at("or")) {
      const Expr first = scalar(result, take());
      result = checked(select(first, 1.0, select(number(&Parser::conjunction), 1.0, 0.0)));
    }
    return result;
  }

  Quantity conjunction() {
    Quantity result = negation();
    while (at("&") || at("&&") || at("and")) {
      const Expr first = scalar(result, take());
      result = checked(select(first, 1.0, 0.0) * select(number(&Parser::negation), 1.0, 0.0));
    }
    return result;
  }

  Quantity negation() {
    return accept("not") ? select(number(&Parser::comparison), 0.0, 1.0) : comparison();
  }

  /// a < b < c means that both hold.
  Quantity comparison() {
    Quantity left = terms();
    ExprVector tests;
    while (at("<") || at("<=") || at(">") || at(">=") || at("==") || at("!=") || at("~=")) {
      const Token& relation = take();
      const Expr right = number(&Parser::terms);
      tests.push_back(compare(scalar(left, relation), relation.text, right));
      left = right;
    }
    return checked(tests.empty() ? left : product(tests));
  }

  static Expr compare(const Expr& a, std::string_view relation, const Expr& b) {
    if (relation == "<") return a < b;
    if (relation == "<=") return a <= b;
    if (relation == ">") return a > b;
    if (relation == ">=") return a >= b;
    return relation == "==" ? equal(a, b) : 1 - equal(a, b);
  }

  Quantity terms() {
    Quantity run = factors();
    std::vector<ExprVector> runs(run.parts.size());  // By component.
    const auto end_run = [&] {
      for (std::size_t i = 0; i < runs.size(); ++i)
        runs[i].push_back(std::exchange(run.parts[i], 0.0));
    };
    for (int count = 1; at("+") || at("-"); ++count) {
      if (count % kTermsInRun == 0) end_run();
      const Token& sign = take();
      const Quantity term = factors();
      run = placed(sign,
                   [&] { return combine(sign.text == "+" ? Op::add : Op::subtract, run, term); });
    }
    end_run();
    std::ranges::transform(runs, run.parts.begin(), [](const ExprVector& own) { return sum(own); });
    return run;
  }

  Quantity factors() {
    Quantity result = signed_power();
    while (at("*") || at("/")) {
      const Token& sign = take();
      const Quantity factor = signed_power();
      result = checked(placed(sign, [&] {
        return combine(sign.text == "*" ? Op::multiply : Op::divide, result, factor);
      }));
    }
    return result;
  }

  /// Every recursion passes through here.
  Quantity signed_power() {
    if (nesting_++ > kMaxNesting) {
      fail(peek(), fmt::format("the formula is nested past the limit of {} levels", kMaxNesting));
    }
    Quantity result;
    if (accept("-")) {
      result = signed_power();
      for (Expr& part : result.parts) part = -part;
    } else if (accept("~")) {
      result = select(number(&Parser::signed_power), 0.0, 1.0);
    } else if (accept("+")) {
      result = signed_power();
    } else {
      const Token& start = peek();
      result = primary();
      if (start.kind == Token::Kind::number && at("'"))
        fail(peek(), "this is the derivative of a number; that of a power is written (u^2)'");
      while (at("'")) {
        result = checked(placed(take(), [&] { return reader_.calculus_.prime(result); }));
        if (at("(") && vocabulary().field_in(start.text)) skip_inputs(start);
      }
      if (at("^") || at("**")) {
        const Expr base = scalar(result, take());
        result = pow(base, number(&Parser::signed_power));
      }
    }
    --nesting_;
    return result;
  }

  Quantity primary() {
    const Token& token = take();
    if (token.kind == Token::Kind::number) return {token.number};
    if (token.kind == Token::Kind::name) {
      // As in Mathematica's Sin[x].
      const bool is_bracketed =
          at("[") && formula_functions().contains(lower_case(token.text)) && !value_of(token);
      if (at("(") || is_bracketed) return call(token);
      return at("[") ? component(token) : variable(token);
    }
    if (token.text == "[") return Quantity(numbers(list_until("]"), token));
    if (token.text == "|") fail(token, "|x| is written abs(x)");
    if (token.text != "(") fail(token, "expected a number, a name or \"(\", but " + found(token));
    Quantity inner = alternatives();
    expect(")");
    return inner;
  }

  std::vector<Quantity> list_until(std::string_view end) {
    std::vector<Quantity> items = {alternatives()};
    while (accept(",")) items.push_back(alternatives());
    expect(end);
    return items;
  }

  [[nodiscard]] ExprVector numbers(const std::vector<Quantity>& items, const Token& token) const {
    ExprVector all;
    all.reserve(items.size());
    for (const Quantity& item : items) all.push_back(scalar(item, token));
    return all;
  }

  Quantity call(const Token& name) {
    const std::string lower = lower_case(name.text);
    if (lower == "sum") return sum(over_coordinates());
    if (lower == "prod") return product(over_coordinates());
    const auto table = vocabulary().tables.find(name.text);
    if (table == vocabulary().tables.end() && !is_function(lower)) return field_at_its_inputs(name);
    const std::vector<Quantity> items = list_until(take().text == "[" ? "]" : ")");
    if (std::ranges::count(VectorCalculus::names(), lower) > 0) {
      return placed(name, [&] { return reader_.calculus_.call(lower, items); });
    }
    const FormulaFunction& function =
        is_function(lower) ? formula_functions().at(lower) : table->second;
    const ExprVector arguments = numbers(items, name);
    const std::size_t least = function.arguments;
    const std::size_t most = least + function.optional_arguments;
    if (arguments.size() < least || arguments.size() > most) {
      fail(name, fmt::format("{} takes {}{} argument{}, not {}", name.text, least,
                             most > least ? fmt::format(" to {}", most) : "", most > 1 ? "s" : "",
                             arguments.size()));
    }
    return placed(name, [&] { return function.build(arguments); });
  }

  Quantity field_at_its_inputs(const Token& name) {
    const std::optional<Quantity> value = value_of(name);
    if (!value) refuse_function(name);
    if (!vocabulary().field_in(name.text)) {
      fail(name, fmt::format("{0} is no function; did you mean {0}*(...)?", name.text));
    }
    skip_inputs(name);
    return *value;
  }

  /// u(x, t) is u, u_x(x, t) is u_x, and u'(t) is u'.
  void skip_inputs(const Token& name) {
    const std::string_view spelling(name.text.begin(), tokens_[next_ - 1].text.end());
    expect("(");
    const auto axis_of = [](const Expr& a) {
      return a.node().op == Op::input ? a.node().index : -1;
    };
    if (std::ranges::equal(numbers(list_until(")"), name),
                           vocabulary().field_in(name.text)->node().symbol->axes, {}, axis_of))
      return;
    fail(
        name,
        fmt::format(
            R"(a field is read only at the point itself, so write {0} or {0}*(...). The place of a condition is given by "initial", "on" or "at")",
            spelling));
  }

  /// Reads "(i, body)", and the body again for each value of i.
  ExprVector over_coordinates() {
    expect("(");
    const Token& index = take();
    if (index.kind != Token::Kind::name || !accept(",")) {
      fail(index, "expected the name of an index and a comma, as in sum(i, x[i]^2)");
    }
    if (dimension() == 0)
      fail(index, "the index runs over space, and this problem has no \"domain\"");
    if (value_of(index) && !is_normal(index.text))
      fail(index, "this name is taken; give the index another");
    const std::size_t body = next_;
    ExprVector values;
    for (int i = 1; i <= dimension(); ++i) {
      next_ = body;
      indices_[index.text] = i;
      values.push_back(number(&Parser::alternatives));
    }
    indices_.erase(index.text);
    expect(")");
    return values;
  }

  /// x[i], or the same of a vector.
  Expr component(const Token& name) {
    const ExprVector vector =
        lower_case(name.text) == "x" ? reader_.coordinates_ : variable(name).parts;
    if (std::ssize(vector) != dimension())
      fail(peek(), "only x takes an index, and a vector; group with ( )");
    expect("[");
    const Token& start = peek();
    const std::size_t first = next_;
    const std::optional<double> index = number(&Parser::alternatives).constant();
    expect("]");
    if (!index) fail(start, "an index cannot depend on the coordinates");
    if (*index != std::floor(*index) || *index < 1 || *index > dimension()) {
      fail(start, fmt::format("the index is {}, but a {}-D domain has x[1] to x[{}]{}", *index,
                              dimension(), dimension(),
                              *index == 0 ? ": indices count from 1. Add 1 to every index, or "
                                            "write the coordinates' names"
                                          : ""));
    }
    const auto position = static_cast<int>(*index);
    const bool is_literal = std::none_of(&tokens_[first], &tokens_[next_], [&](const Token& token) {
      return indices_.contains(token.text);
    });
    if (is_literal) reader_.highest_index_ = std::max(reader_.highest_index_, position);
    return vector[position - 1];
  }

  /// The user's own names keep their case, as R and r often differ. So does e, as E is a modulus.
  [[nodiscard]] std::optional<Quantity> value_of(const Token& token) const {
    const std::string_view name = token.text;
    if (const auto index = indices_.find(name); index != indices_.end()) return Expr(index->second);
    if (const auto constant = reader_.constants_.find(name); constant != reader_.constants_.end()) {
      if (used_constants_.insert(name).second) {
        std::ranges::copy(constant->second.differentiated,
                          std::back_inserter(reader_.calculus_.differentiated));
      }
      return constant->second.value;
    }
    if (const auto own = vocabulary().names.find(name); own != vocabulary().names.end())
      return own->second;
    if (vocabulary().is_derivative(name)) {
      return placed(token, [&] { return vocabulary().derivative_named(name); });
    }
    // Beside an E, an e is far likelier a slip than Euler's number.
    if (name == "e" && !reader_.constants_.contains("E") && !vocabulary().names.contains("E")) {
      return Expr(std::numbers::e);
    }
    const std::string lower = lower_case(name);
    if (lower == "pi") return Expr(std::numbers::pi);
    if (is_normal(name)) {
      return name == "n" ? Quantity(vocabulary().normal)
                         : vocabulary().normal[*Vocabulary::axis_named(name.substr(1))];
    }
    const int axis = Vocabulary::axis_named(lower).value_or(dimension());
    return axis < dimension() ? std::optional(Quantity(reader_.coordinates_[axis])) : std::nullopt;
  }

  /// "n", or a component such as "nx".
  [[nodiscard]] bool is_normal(std::string_view name) const {
    if (vocabulary().normal.empty() || !name.starts_with('n')) return false;
    return name == "n" ||
           Vocabulary::axis_named(name.substr(1)).value_or(dimension()) < dimension();
  }

  [[nodiscard]] Quantity variable(const Token& name) const {
    if (const std::optional<Quantity> value = value_of(name)) return *value;
    if (is_function(name.text) || vocabulary().tables.contains(name.text)) {
      fail(name, fmt::format("{0} is a function; write {0}(...)", name.text));
    }
    std::set<std::string> names{"pi"};
    for (int axis = 0; axis < std::min(dimension(), 3); ++axis) names.emplace(1, 'x' + axis);
    for (const auto& [own, value] : reader_.constants_) names.insert(own);
    for (const auto& [own, value] : vocabulary().names) names.insert(own);
    const bool is_miscased = std::ranges::count(names, lower_case(name.text), lower_case) > 0;
    const std::string advice =
        is_miscased ? "" : vocabulary().advice_on(std::string(name.text), at("'"));
    if (!advice.empty()) fail(name, advice);
    const char* kind = vocabulary().fields().empty() ? "name" : "field or name";
    fail(name, unknown_name(kind, name.text, {names.begin(), names.end()}) +
                   R"(. Numbers of your own go under "constants")");
  }

  [[noreturn]] void refuse_function(const Token& name) const {
    const std::string advice = vocabulary().advice_on(std::string(name.text));
    if (!advice.empty()) fail(name, advice);
    std::vector<std::string> names = VectorCalculus::names();
    names.insert(names.end(), {"sum", "prod"});
    for (const auto& [known, function] : formula_functions()) names.push_back(known);
    for (const auto& [known, table] : vocabulary().tables) names.push_back(known);
    const std::string lower = lower_case(name.text);
    if (lower.starts_with("dirac") || lower == "delta") {
      const char* remedy =
          vocabulary().fields().empty()
              ? R"(Give a force or a source in "point_loads")"
              : "Give it a small width, as in exp(-((x - 0.5)/0.01)^2)/(0.01*sqrt(pi))";
      fail(name, fmt::format("a formula has no delta function. {}", remedy));
    }
    const std::string nearest = lower.starts_with("lap")    ? "lap"
                                : lower.starts_with("grad") ? "grad"
                                                            : nearest_name(name.text, names);
    const bool is_near = lower.starts_with(nearest) || is_slip_for(lower, nearest);
    fail(name, fmt::format("unknown function {}{}", in_quotes(name.text),
                           is_near ? "; the nearest valid one is " + in_quotes(nearest) : ""));
  }

  /// The empty symbol stands for the end.
  void expect(std::string_view symbol) {
    if (accept(symbol)) return;
    const Token& token = peek();
    if (at("if")) fail(token, "write if(condition, a, b)");
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::name || at("(")) {
      fail(token, fmt::format("an operator is missing; did you mean {}*{}?",
                              tokens_[next_ - 1].text, token.text));
    }
    if (at(",")) fail(token, "unexpected comma; decimals are written with a point, as in 0.5");
    fail(token,
         fmt::format("expected {}, but {}",
                     symbol.empty() ? "an operator or the end" : in_quotes(symbol), found(token)));
  }

  static std::string found(const Token& token) {
    return token.kind == Token::Kind::end ? "the formula ends" : "found " + in_quotes(token.text);
  }

  Quantity checked(const Quantity& value) {
    const auto is_shallow = [&](const Expr& part) { return reader_.depth_of(part) <= kMaxDepth; };
    if (std::ranges::all_of(value.parts, is_shallow)) return value;
    fail(peek(), fmt::format("with its constants written out, the formula chains more operations "
                             "than the limit of {}",
                             kMaxDepth));
  }

  [[nodiscard]] const Vocabulary& vocabulary() const { return reader_.vocabulary_; }
  [[nodiscard]] int dimension() const { return vocabulary().dimension; }
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  [[nodiscard]] bool at(std::string_view symbol) const { return peek().text == symbol; }

  const Token& take() {
    const Token& token = peek();
    if (++reader_.tokens_read_ > kMaxTokens) {
      fail(token, fmt::format("with sums and products written out, the formulas pass the limit of "
                              "{} numbers, names and signs",
                              kMaxTokens));
    }
    if (token.kind != Token::Kind::end) ++next_;
    return token;
  }

  bool accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    take();
    return true;
  }

  [[noreturn]] void fail(const Token& token, const std::string& cause) const {
    refuse_formula(formula_, token.text, cause);
  }

  FormulaReader& reader_;
  std::string formula_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
  std::map<std::string_view, double> indices_;
  mutable std::set<std::string_view> used_constants_;
};

bool FormulaReader::is_function(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower == "sum" || lower == "prod" || formula_functions().contains(lower) ||
         std::ranges::count(VectorCalculus::names(), lower) > 0;
}

Statement FormulaReader::read(std::string_view formula, bool is_equation) {
  calculus_.differentiated.clear();
  Parser parser(*this, formula);
  const Expr expression = is_equation ? parser.whole_equation() : parser.whole_number();
  return {expression, calculus_.differentiated};
}

FormulaReader::FormulaReader(Vocabulary vocabulary,
                             const std::map<std::string, std::string>& constants)
    : vocabulary_(std::move(vocabulary)),
      calculus_(vocabulary_.dimension, vocabulary_.has_time,
                vocabulary_.dimension + static_cast<int>(vocabulary_.has_time) + vocabulary_.ranges,
                vocabulary_.normal),
      coordinates_(coordinates(vocabulary_.dimension)) {
  for (const auto& [name, formula] : constants) {
    const std::string objection = vocabulary_.objection_to(name);
    if (!objection.empty()) throw ConstantError(name, objection);
  }
  std::vector<std::string> pending;
  for (const auto& [name, formula] : constants) define(name, constants, pending);
}

/// First defines the constants that it uses. `pending` holds those that wait for this one.
void FormulaReader::define(const std::string& name,
                           const std::map<std::string, std::string>& definitions,
                           std::vector<std::string>& pending) {
  if (constants_.contains(name)) return;
  if (const auto first = std::ranges::find(pending, name); first != pending.end()) {
    const std::string through = in_words({first + 1, pending.end()});
    throw ConstantError(name, name + " is defined in terms of itself" +
                                  (through.empty() ? "" : ", through " + through));
  }
  const std::string formula = in_plain_spelling(definitions.at(name));
  pending.push_back(name);
  try {
    const std::vector<Token> tokens = tokenize(formula);
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      const std::string used(tokens[i].text);
      const bool is_call = tokens[i + 1].text == "(" && is_function(used);
      if (definitions.contains(used) && !is_call) define(used, definitions, pending);
    }
    const int earlier_index = highest_index_;
    calculus_.differentiated.clear();
    const Quantity value = Parser(*this, formula).whole();
    ExprVector& operands = calculus_.differentiated;
    // Or each level of constants that use each other would double the list.
    std::set<const Node*> seen;
    std::erase_if(operands, [&](const Expr& a) { return !seen.insert(&a.node()).second; });
    constants_.emplace(name, Constant{value, operands});
    if (highest_index_ > earlier_index) indexing_constant_ = name;
  } catch (const ConstantError&) {
    throw;
  } catch (const InputError& error) {
    throw ConstantError(name, error.what());
  }
  pending.pop_back();
}

int FormulaReader::depth_of(const Expr& expression) {
  const Node& node = expression.node();
  if (node.operands.empty()) return 0;
  if (const auto known = depths_.find(&node); known != depths_.end()) return known->second.second;
  int depth = 0;
  for (const Expr& operand : node.operands) depth = std::max(depth, depth_of(operand) + 1);
  depths_.emplace(&node, std::pair(expression, depth));
  return depth;
}

}  // namespace biritz
