#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/problem/reading/json_field.h"

namespace biritz {

constexpr std::size_t kMaxProblemBytes = 64'000'000;

/// Whether a resumed run may have another value for this key.
bool is_unseen_by_training(std::string_view key);

/// The JSON of a problem file, with the overrides of solvers/problem/reader.h applied.
class Document {
 public:
  Document(std::string_view text, const std::vector<std::string>& overrides);

  [[nodiscard]] JsonField root() const { return {*json_, ""}; }
  void erase(const std::string& key);
  void put_text(const std::string& section, const std::string& key, const std::string& text);
  /// Puts lists of numbers in the place of the path that `table`, a value of this document, gives.
  void put_columns(const JsonField& table, const std::vector<std::string>& names,
                   const std::vector<std::vector<double>>& numbers);
  /// See `Problem`.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string fingerprint() const;

 private:
  std::shared_ptr<nlohmann::ordered_json> json_;
};

}  // namespace biritz
