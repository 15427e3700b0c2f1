#include "solvers/formula/spelling.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace biritz {
namespace {

/// Past this length a name is no typing slip, and comparing all of it would only take time.
constexpr std::size_t kLongestCompared = 40;
constexpr std::size_t kMostListed = 50;

/// Textbooks' symbols and words, folded, with the keys that they stand for.
constexpr auto kSymbolsOfKeys =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"e", "youngs_modulus"},
                                                                  {"nu", "poisson_ratio"},
                                                                  {"h", "thickness"},
                                                                  {"t", "thickness"},
                                                                  {"d", "rigidity"},
                                                                  {"ei", "rigidity"},
                                                                  {"k", "foundation"},
                                                                  {"q", "load"},
                                                                  {"p", "force"},
                                                                  {"r", "radius"},
                                                                  {"settlement", "u"},
                                                                  {"spring", "stiffness"}});

bool is_symbol_for(std::string_view typed, std::string_view name) {
  return std::ranges::count(kSymbolsOfKeys, std::pair(typed, name)) > 0;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string folded(std::string_view name) {
  std::string result = lower_case(name);
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '\''; });
  // A hyphen in front is a sign: "-u" does not name u.
  return name.starts_with('-') ? '-' + result : result;
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string typed = folded(name.substr(0, kLongestCompared));
  return std::ranges::min(candidates, {}, [&](const std::string& candidate) {
    const std::string valid = folded(candidate.substr(0, kLongestCompared));
    // Half of a long name, as in "modulus" or "points", is nearer than its length suggests. So is
    // its symbol.
    const bool is_part = (typed.size() > 2 && valid.find(typed) != std::string::npos) ||
                         is_symbol_for(typed, candidate);
    return std::pair(std::min(2 * edit_distance(typed, valid), is_part ? 3 : std::string::npos),
                     valid.size());
  });
}

bool is_slip_for(std::string_view typed, std::string_view name) {
  return 2 * edit_distance(folded(typed.substr(0, kLongestCompared)), folded(name)) <= name.size();
}

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& candidates) {
  return "unknown " + std::string(what) + ' ' + in_quotes(name) + "; the nearest valid one is " +
         in_quotes(nearest_name(name, candidates)) +
         ". Valid here: " + in_words(candidates, kMostListed);
}

std::string in_quotes(std::string_view text, std::size_t limit) {
  const bool is_cut = text.size() > limit;
  // Never inside a UTF-8 character.
  while (is_cut && limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;
  std::string line(text.substr(0, limit));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + line + (is_cut ? "...\"" : "\"");
}

std::string in_words(const std::vector<std::string>& items, std::size_t limit) {
  std::string words;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == limit) return words + " and " + std::to_string(items.size() - limit) + " more";
    if (i > 0) words += i + 1 == items.size() ? " and " : ", ";
    words += items[i];
  }
  return words;
}

}  // namespace biritz
