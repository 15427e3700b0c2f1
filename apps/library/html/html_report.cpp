#include "apps/library/html/html_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "apps/library/html/markup.h"
#include "embedded/styles.h"
#include "solvers/problem/describe.h"

namespace biritz::app {
namespace {

/// A table of no more rows stays on one sheet.
constexpr std::size_t kShortTable = 20;
/// One of more columns is printed smaller.
constexpr std::size_t kNarrowTable = 6;
/// A cell of more bytes may wrap.
constexpr std::size_t kShortCell = 32;

// The policy would hold even if a text were not escaped.
constexpr const char* kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
)";

std::string paragraphs(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += element("p", line) + '\n';
  return html;
}

std::string table_html(const std::vector<TextRow>& rows) {
  std::string html = fmt::format(R"(<div class="table{}"><table><thead><tr>)",
                                 rows.front().size() > kNarrowTable ? " wide" : "");
  for (const std::string& name : rows.front()) html += element("th", name);
  html += "</tr></thead>\n";
  for (const TextRow& row : std::span(rows).subspan(1)) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<td{}>{}</td>", cell.size() > kShortCell ? R"( class="long")" : "",
                          escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string section_html(const Section& section) {
  if (section.is_chapter()) return element("h2", section.title) + '\n';
  return fmt::format(
      "<section{}>{}\n{}{}</section>\n",
      section.table.size() <= kShortTable ? R"( class="short")" : "", element("h3", section.title),
      section.table.empty() ? "" : table_html(section.table), paragraphs(section.notes));
}

std::string verdict_html(const Report& report) {
  std::vector<std::string> lines = verdict_lines(report);
  if (!report.result.reason.empty())
    lines.insert(lines.begin() + 1, "The cause: " + report.result.reason + '.');
  const char* tone = report.result.outcome != Outcome::converged ? " failed"
                     : report.warnings.empty()                   ? ""
                                                                 : " warned";
  return fmt::format("<div class=\"verdict{}\">\n{}</div>\n", tone, paragraphs(lines));
}

/// Of `describe`'s lines, those that are indented are the items of the one above.
std::string problem_html(const Problem& problem) {
  std::istringstream lines(describe(problem, Detail::all));
  std::string html = "<div class=\"problem\">\n";
  bool is_in_list = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_item = line.starts_with("  ");
    if (is_item != std::exchange(is_in_list, is_item)) html += is_item ? "<ul>" : "</ul>";
    if (is_item) {
      html +=
          fmt::format("<li{}>{}</li>\n", line.starts_with("    ") ? R"( class="continued")" : "",
                      escaped(line.substr(2)));
      continue;
    }
    const std::size_t topic = line.find(':') + 1;
    html += fmt::format("<p>{}{}</p>\n", element("b", line.substr(0, topic)),
                        escaped(line.substr(topic)));
  }
  return html + (is_in_list ? "</ul>" : "") + "</div>\n";
}

void add_picture(const Picture& picture, std::string& html) {
  html +=
      fmt::format(R"(<figure><img alt="{}" src="data:image/png;base64,)", escaped(picture.title));
  html += base64(picture.png);
  html += "\"></figure>\n";
}

}  // namespace

std::string html_report(const Report& report, const std::vector<Picture>& pictures) {
  const Problem& problem = *report.problem;
  const std::string file = std::filesystem::path(problem.file_name).filename().string();
  const ProblemNotes notes = notes_of(problem);
  const std::string& title = notes.title.empty() ? file : notes.title;
  std::string html = kPageHead + element("title", title);
  html += fmt::format("\n<style>\n{}</style>\n</head>\n<body>\n<header>{}\n{}</header>\n",
                      embedded::styles().begin()->second, element("h1", title),
                      paragraphs(notes.remarks));
  html += verdict_html(report) + element("h2", "The problem") + problem_html(problem);
  for (const Picture& picture : pictures) {
    if (picture.file.empty()) add_picture(picture, html);
  }

  const Sections sections = sections_of(report);
  if (!sections.empty() && !sections.front().is_chapter()) html += element("h2", "Results");
  for (const Section& section : sections) html += section_html(section);
  if (!pictures.empty()) html += element("h2", "Pictures");
  for (const Picture& picture : pictures) {
    if (!picture.file.empty()) add_picture(picture, html);
  }
  const std::string origin =
      fmt::format("Written by Biritz {1}, for {0}. All numbers are in the units of the problem.",
                  file, BIRITZ_VERSION);
  return html + element("footer", origin) + "\n</body>\n</html>\n";
}

}  // namespace biritz::app
