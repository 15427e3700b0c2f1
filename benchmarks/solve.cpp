// solve THREADS PROBLEM...: the C++ side of sizes.py. It reads and solves each problem, and prints
// the seconds that all of that takes.

#include "solvers/solve.h"

#include <cstdio>

#include "engine/machine/stopwatch.h"
#include "solvers/problem/reader.h"

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const biritz::SolveOptions options{.threads = std::stoi(argv[1])};
  const biritz::Stopwatch watch;
  for (int i = 2; i < argc; ++i) biritz::solve(biritz::read_problem_file(argv[i]), options);
  std::printf("%.6f\n", watch.seconds());
}
