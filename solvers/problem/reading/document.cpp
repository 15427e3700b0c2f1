#include "solvers/problem/reading/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/storage/stable_hash.h"

namespace biritz {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxJsonNesting = 32;
/// In one object, whose keys are searched one by one.
constexpr std::size_t kMaxJsonKeys = 2000;

/// Finds what building the document would pass over or not survive: a repeated key, deep nesting.
class SyntaxCheck : public Json::json_sax_t {
 public:
  SyntaxCheck(std::string_view text, std::string path) : text_(text), path_(std::move(path)) {}

  bool null() override { return value(); }
  bool boolean(bool /*unused*/) override { return value(); }
  bool number_integer(number_integer_t /*unused*/) override { return value(); }
  bool number_unsigned(number_unsigned_t /*unused*/) override { return value(); }
  bool number_float(number_float_t /*unused*/, const string_t& /*unused*/) override {
    return value();
  }
  bool string(string_t& /*unused*/) override { return value(); }
  bool binary(binary_t& /*unused*/) override { return value(); }
  bool start_object(std::size_t /*unused*/) override { return open(false); }
  bool start_array(std::size_t /*unused*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& key) override {
    Level& level = levels_.back();
    level.key = key;
    if (level.keys.size() == kMaxJsonKeys) {
      throw InputError(fmt::format("{}: the keys pass the limit of {}", path(), kMaxJsonKeys));
    }
    const bool is_name = path_.empty() ? levels_.size() > 1 && holds_names(levels_.front().key)
                                       : holds_names(path_.substr(0, path_.find_first_of(".[")));
    if (level.keys.insert(comparable(key, is_name || is_name_of_case())).second) return true;
    throw InputError(path() + ": this key is repeated; keep one of the two");
  }

  bool parse_error(std::size_t end, const std::string& /*unused*/,
                   const Json::exception& error) override {
    const std::string_view before = text_.substr(0, end > 0 ? end - 1 : 0);
    const auto line = std::ranges::count(before, '\n') + 1;
    const std::string_view in_line = before.substr(before.rfind('\n') + 1);
    const auto column =
        std::ranges::count_if(in_line, [](char c) { return (c & 0xC0) != 0x80; }) + 1;
    throw InputError(
        fmt::format("line {}, column {}: broken JSON: {}", line, column, cause(before, error)));
  }

 private:
  struct Level {
    bool is_list = false;
    int items = 0;
    std::string key;
    std::set<std::string> keys;
  };

  [[nodiscard]] bool is_name_of_case() const {
    const std::string section = levels_.size() > 2 ? folded(levels_[1].key) : "";
    return section == "combinations" || (section == "cases" && levels_.size() == 3);
  }

  bool value() {
    if (!levels_.empty()) ++levels_.back().items;
    return true;
  }

  bool open(bool is_list) {
    value();
    if (levels_.size() == kMaxJsonNesting) {
      throw InputError(fmt::format("{}: the JSON is nested past the limit of {} levels", path(),
                                   kMaxJsonNesting));
    }
    levels_.push_back({is_list});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  [[nodiscard]] std::string path() const {
    std::string path = path_;
    for (const Level& level : levels_) {
      path = level.is_list ? fmt::format("{}[{}]", path, level.items - 1)
                           : child_path(path, level.key);
    }
    return path;
  }

  [[nodiscard]] std::string cause(std::string_view before, const Json::exception& error) const {
    if (text_.find('\0') != std::string_view::npos)
      return "this is not UTF-8 text; save it as such";
    const std::size_t last = before.find_last_not_of(" \t\r\n");
    const std::string_view next = text_.substr(before.size(), 1);
    if (last != std::string_view::npos && before[last] == ',' && (next == "}" || next == "]")) {
      return "remove the comma before this bracket";
    }
    std::string_view words = error.what();
    if (words.find("invalid literal") != std::string_view::npos) {
      return "unexpected text. Keys, names and formulas go in double quotes, comments start with "
             "//, and numbers are finite";
    }
    // The library's words, less its error code, its position, and the raw bytes that it quotes.
    const std::size_t dash = words.find(" - ");
    words.remove_prefix(dash != std::string_view::npos ? dash + 3 : words.find("] ") + 2);
    return std::string(words.substr(0, std::min<std::size_t>(words.find("; last read"), 200)));
  }

  std::string_view text_;
  std::string path_;
  std::vector<Level> levels_;
};

Json parse_json(std::string_view text, const std::string& path) {
  if (text.size() > kMaxProblemBytes) {
    throw InputError(
        fmt::format("the file is larger than the limit of {} bytes", kMaxProblemBytes));
  }
  SyntaxCheck check(text, path);
  Json::sax_parse(text, &check, Json::input_format_t::json, true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
}

/// "a.b[0].c" and "a.b.0.c" both give a, b, 0 and c.
std::vector<std::string> split_path(std::string path) {
  std::erase(path, ']');
  std::vector<std::string> steps(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      steps.emplace_back();
    } else if (c != ' ') {
      steps.back() += c;
    }
  }
  if (steps.size() > kMaxJsonNesting || std::ranges::count(steps, "") > 0) {
    throw InputError("expected a path of keys, such as solver.steps or boundary[0].type");
  }
  return steps;
}

/// An item of the list, or the place just past its end.
std::size_t list_index(const Json& list, const std::string& step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (error == std::errc() && end == step.data() + step.size() && index <= list.size())
    return index;
  throw InputError(fmt::format("expected an index from 0 to {} into this list, but found {}",
                               list.size(), in_quotes(step)));
}

void apply_override(Json& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    throw InputError("expected KEY=VALUE, such as solver.steps=5000");
  const std::string path = assignment.substr(0, equals);
  const std::string text = assignment.substr(equals + 1);
  const bool is_json = Json::accept(text) || text.starts_with('[') || text.starts_with('{');
  const Json value = is_json ? parse_json(text, path) : Json(text);

  const std::vector<std::string> steps = split_path(path);
  Json* place = &root;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const bool removes = value.is_null() && i + 1 == steps.size();
    if (place->is_null()) *place = steps[i] == "0" ? Json::array() : Json::object();
    if (place->is_array()) {
      const std::size_t index = list_index(*place, steps[i]);
      Json& item = (*place)[index];
      if (removes) return place->erase(index);
      place = &item;
    } else if (place->is_object()) {
      const std::string key = spelling_in(*place, steps[i], i > 0 && holds_names(steps[0]));
      if (removes) return static_cast<void>(place->erase(key));
      place = &(*place)[key];
    } else {
      throw InputError(fmt::format("{} is a plain value, with no keys in it", steps[i - 1]));
    }
  }
  *place = value;
}

/// The same for any spelling of keys and numbers, and without what training never sees.
nlohmann::json essentials(const Json& value, bool has_names, bool is_root = false) {
  using Sorted = nlohmann::json;
  if (value.is_number()) {
    const auto number = value.get<double>();
    return std::abs(number) < 0x1p53 ? Sorted(number) : Sorted(value);
  }
  if (!value.is_structured()) return value;
  Sorted result = value.is_array() ? Sorted::array() : Sorted::object();
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_array()) {
      result.push_back(essentials(*member, has_names));
      continue;
    }
    const std::string key = comparable(member.key(), has_names);
    if (!has_names && is_unseen_by_training(key)) continue;
    Sorted kept = essentials(*member, has_names || (is_root && holds_names(key)));
    if (!kept.empty()) result[key] = std::move(kept);
    if (!is_root || key != "ranges") continue;
    for (const auto& range : member->items()) result["order of ranges"].push_back(range.key());
  }
  return result;
}

}  // namespace

bool is_unseen_by_training(std::string_view key) {
  static const std::set<std::string> kIgnored = {"$schema",   "title",    "description",
                                                 "comment",   "probes",   "maxseconds",
                                                 "tolerance", "reference"};
  return kIgnored.contains(folded(key));
}

Document::Document(std::string_view text, const std::vector<std::string>& overrides)
    : json_(std::make_shared<Json>(parse_json(text, ""))) {
  if (!json_->is_object()) root().expected("an object with a domain, an equation and a boundary");
  for (const std::string& assignment : overrides) {
    try {
      apply_override(*json_, assignment);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--set {}: {}", in_quotes(assignment), error.what()));
    }
  }
}

void Document::erase(const std::string& key) { json_->erase(spelling_in(*json_, key)); }

void Document::put_text(const std::string& section, const std::string& key,
                        const std::string& text) {
  (*json_)[spelling_in(*json_, section)][key] = text;
}

void Document::put_columns(const JsonField& table, const std::vector<std::string>& names,
                           const std::vector<std::vector<double>>& numbers) {
  Json& value = const_cast<Json&>(*table.value_);  // It lies in `json_`.
  if (value.is_string()) value = Json::object();
  value.erase(spelling_in(value, "file"));
  for (std::size_t i = 0; i < names.size(); ++i) value[names[i]] = numbers[i];
}

std::string Document::text() const {
  return json_->dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string Document::fingerprint() const {
  StableHash hash;
  hash.add(essentials(*json_, false, true).dump(-1, ' ', false, Json::error_handler_t::replace));
  return fmt::format("{:016x}", hash.value());
}

}  // namespace biritz
