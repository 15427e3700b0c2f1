#pragma once

#include <string>
#include <vector>

#include "apps/library/output/text_table.h"

namespace biritz::app {

/// A part of what is said about a result, in plain text. The console and the HTML report each set
/// the same sections in their own way.
struct Section {
  enum class Kind : unsigned char {
    plain,
    detail,   ///< The console leaves it out.
    chapter,  ///< Only a title, for the sections that follow. The console shows it too.
    detail_chapter,
  };

  std::string title;
  std::vector<TextRow> table;      ///< Empty, or with its header first.
  std::vector<std::string> notes;  ///< A line each, after the table.
  Kind kind = Kind::plain;

  [[nodiscard]] bool is_chapter() const { return kind >= Kind::chapter; }
};

using Sections = std::vector<Section>;

/// For a terminal, with an empty line before each.
std::string as_text(const Sections& sections);

}  // namespace biritz::app
