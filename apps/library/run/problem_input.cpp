#include "apps/library/run/problem_input.h"

#include "solvers/problem/reader.h"

namespace biritz::app {

Problem load_problem(const std::filesystem::path& path, const std::optional<std::string>& text,
                     const std::vector<std::string>& overrides, bool resume, Console& console) {
  const Doubts doubts = resume ? Doubts::keep : Doubts::refuse;
  Problem problem = text ? read_problem(*text, path, overrides, doubts)
                         : read_problem_file(path, overrides, doubts);
  for (const std::string& warning : problem.warnings) console.warn("Warning: " + warning);
  return problem;
}

}  // namespace biritz::app
