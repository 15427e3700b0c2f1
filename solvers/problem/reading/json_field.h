#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/error.h"

namespace biritz {

/// The path of an object's member, for a message.
std::string child_path(const std::string& path, std::string_view key);

/// Whether the keys below this one of a problem file are the user's own names, in which letter case
/// counts.
bool holds_names(std::string_view section);

/// The form in which two keys are compared.
std::string comparable(std::string_view key, bool is_name);

/// The key as the object spells it, if it has it.
std::string spelling_in(const nlohmann::ordered_json& object, const std::string& key,
                        bool is_name = false);

/// A value in a JSON document, with the path that leads to it. Whatever it cannot give as asked, it
/// refuses with an InputError of the form "PATH: CAUSE". Keys match in their `folded` form.
class JsonField {
 public:
  JsonField(const nlohmann::ordered_json& value, std::string path)
      : value_(&value), path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  /// "PATH: CAUSE".
  [[nodiscard]] std::string message(const std::string& cause) const;
  [[noreturn]] void fail(const std::string& cause) const;
  /// Fails with what was expected here, and what was found.
  [[noreturn]] void expected(std::string_view what) const;

  /// Runs `action`, and reports its InputError as a fault of this value, after `preface`.
  template <class Action>
  auto blame(const Action& action, const std::string& preface = "") const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(preface + error.what());
    }
  }

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_text() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  /// A string's text, or a number's.
  [[nodiscard]] std::string formula() const;
  /// A number written with no sign, point or exponent, which a double may not hold exactly.
  [[nodiscard]] std::optional<std::uint64_t> as_unsigned() const;
  [[nodiscard]] double number() const;
  /// The index of the name that this string spells.
  [[nodiscard]] std::size_t choice(std::string_view what,
                                   const std::vector<std::string>& names) const;

  [[nodiscard]] std::vector<JsonField> items(std::size_t limit) const;
  /// A list that is not empty, or else the value alone.
  [[nodiscard]] std::vector<JsonField> one_or_items(std::size_t limit) const;
  /// A list of plain numbers, which may be long.
  [[nodiscard]] std::vector<double> numbers(std::size_t limit) const;
  /// In the order of the file.
  [[nodiscard]] std::vector<std::pair<std::string, JsonField>> members(std::size_t limit) const;
  [[nodiscard]] std::optional<JsonField> find(std::string_view key) const;
  [[nodiscard]] JsonField at(std::string_view key) const;
  /// The items of a list that may be left out.
  [[nodiscard]] std::vector<JsonField> items_at(std::string_view key, std::size_t limit) const;
  /// Refuses any other key.
  void allow_keys(const std::vector<std::string>& keys) const;

 private:
  friend class Document;

  void require_list(std::size_t limit) const;
  [[nodiscard]] JsonField member(const std::string& key, const nlohmann::ordered_json& value) const;

  const nlohmann::ordered_json* value_;
  std::string path_;
};

}  // namespace biritz
