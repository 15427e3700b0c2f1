#include "apps/library/output/report_section.h"

namespace biritz::app {

std::string as_text(const Sections& sections) {
  std::string text;
  for (const auto& [title, table, notes, kind] : sections) {
    if (kind == Section::Kind::detail || kind == Section::Kind::detail_chapter) continue;
    text += kind == Section::Kind::chapter ? '\n' + title + '\n' : "\n";
    if (!table.empty()) text += format_table(table);
    for (const std::string& note : notes) text += note + '\n';
  }
  return text;
}

}  // namespace biritz::app
