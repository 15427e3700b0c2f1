#include "solvers/problem/reading/json_field.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxKeys = 1000;

}  // namespace

std::string child_path(const std::string& path, std::string_view key) {
  const std::string shown = in_quotes(key, 60);
  return path + (path.empty() ? "" : ".") + shown.substr(1, shown.size() - 2);
}

bool holds_names(std::string_view section) {
  static const std::set<std::string> kSections = {"constants", "parameters", "ranges",
                                                  "tables",    "data",       "reference"};
  return kSections.contains(folded(section));
}

std::string comparable(std::string_view key, bool is_name) {
  return is_name ? std::string(key) : folded(key);
}

std::string spelling_in(const Json& object, const std::string& key, bool is_name) {
  const std::string wanted = comparable(key, is_name);
  for (auto member = object.begin(); member != object.end(); ++member) {
    if (comparable(member.key(), is_name) == wanted) return member.key();
  }
  return key;
}

std::string JsonField::message(const std::string& cause) const {
  return path_.empty() ? cause : path_ + ": " + cause;
}

void JsonField::fail(const std::string& cause) const { throw InputError(message(cause)); }

void JsonField::expected(std::string_view what) const {
  std::string found = value_->is_array() ? "a list" : "an object";
  if (is_text()) found = "the text " + in_quotes(text());
  if (!is_text() && value_->is_primitive()) found = value_->dump();
  fail(fmt::format("expected {}, but found {}", what, found));
}

bool JsonField::is_object() const { return value_->is_object(); }
bool JsonField::is_list() const { return value_->is_array(); }
bool JsonField::is_number() const { return value_->is_number(); }
bool JsonField::is_text() const { return value_->is_string(); }

bool JsonField::boolean() const {
  if (!value_->is_boolean()) expected("true or false");
  return value_->get<bool>();
}

const std::string& JsonField::text() const {
  if (!is_text()) expected("a text in quotes");
  return value_->get_ref<const std::string&>();
}

std::string JsonField::formula() const {
  if (!is_text() && !is_number()) expected("a number or a formula");
  return is_text() ? text() : value_->dump();
}

std::optional<std::uint64_t> JsonField::as_unsigned() const {
  if (!value_->is_number_unsigned()) return std::nullopt;
  return value_->get<std::uint64_t>();
}

double JsonField::number() const {
  if (!is_number()) expected("a number");
  return value_->get<double>();
}

std::size_t JsonField::choice(std::string_view what, const std::vector<std::string>& names) const {
  const auto match = std::ranges::find(names, folded(text()), folded);
  if (match == names.end()) fail(unknown_name(what, text(), names));
  return match - names.begin();
}

void JsonField::require_list(std::size_t limit) const {
  if (!is_list()) expected("a list in [ ]");
  if (value_->size() > limit)
    fail(fmt::format("{} items pass the limit of {}", value_->size(), limit));
}

std::vector<JsonField> JsonField::one_or_items(std::size_t limit) const {
  if (!is_list()) return {*this};
  if (value_->empty()) fail("this list is empty");
  return items(limit);
}

std::vector<double> JsonField::numbers(std::size_t limit) const {
  require_list(limit);
  std::vector<double> all;
  for (const Json& item : *value_) {
    if (!item.is_number())
      JsonField(item, fmt::format("{}[{}]", path_, all.size())).expected("a number");
    all.push_back(item.get<double>());
  }
  return all;
}

std::vector<JsonField> JsonField::items(std::size_t limit) const {
  require_list(limit);
  std::vector<JsonField> fields;
  for (const Json& item : *value_) {
    fields.emplace_back(item, fmt::format("{}[{}]", path_, fields.size()));
  }
  return fields;
}

std::vector<std::pair<std::string, JsonField>> JsonField::members(std::size_t limit) const {
  if (!is_object()) expected("an object in { }");
  if (value_->size() > limit)
    fail(fmt::format("{} keys pass the limit of {}", value_->size(), limit));
  std::vector<std::pair<std::string, JsonField>> fields;
  for (auto entry = value_->begin(); entry != value_->end(); ++entry) {
    fields.emplace_back(entry.key(), member(entry.key(), *entry));
  }
  return fields;
}

std::optional<JsonField> JsonField::find(std::string_view key) const {
  if (!is_object()) expected("an object in { }");
  const auto entry = value_->find(spelling_in(*value_, std::string(key)));
  if (entry == value_->end()) return std::nullopt;
  return member(entry.key(), *entry);
}

JsonField JsonField::at(std::string_view key) const {
  if (const std::optional<JsonField> field = find(key)) return *field;
  const std::string missing = fmt::format("the key \"{}\" is missing", key);
  // This comes before `allow_keys` where the other keys depend on this one's value.
  for (const auto& [present, field] : members(kMaxKeys)) {
    if (is_slip_for(present, key)) field.fail(missing + "; is this meant for it?");
  }
  fail(missing);
}

std::vector<JsonField> JsonField::items_at(std::string_view key, std::size_t limit) const {
  const std::optional<JsonField> list = find(key);
  return list ? list->items(limit) : std::vector<JsonField>();
}

void JsonField::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& [key, field] : members(kMaxKeys)) {
    if (std::ranges::count(keys, folded(key), folded) > 0) continue;
    field.fail(unknown_name("key", key, keys));
  }
}

JsonField JsonField::member(const std::string& key, const Json& value) const {
  return {value, child_path(path_, key)};
}

}  // namespace biritz
