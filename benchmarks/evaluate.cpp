// evaluate MODEL POINTS THREADS: the C++ side of evaluate.py. POINTS holds raw doubles. It prints
// the seconds that `Solution::evaluate` takes, and the sum of the values.

#include <cstdio>
#include <numeric>

#include "engine/machine/stopwatch.h"
#include "solvers/storage/files.h"
#include "solvers/storage/model_file.h"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const biritz::Model model = biritz::load_model(argv[1]);
  std::vector<double> points(std::filesystem::file_size(argv[2]) / sizeof(double));
  biritz::open_input(argv[2]).read(reinterpret_cast<char*>(points.data()),
                                   std::ssize(points) * sizeof(double));
  const int threads = std::stoi(argv[3]);

  // The first pass starts the threads and warms the allocator, as earlier calls have in Python.
  for (const bool timed : {false, true}) {
    const biritz::Stopwatch watch;
    const std::vector<double> u = model.solution->evaluate(points, {}, threads).value;
    const double seconds = watch.seconds();
    if (timed) std::printf("%.6f %.17g\n", seconds, std::reduce(u.begin(), u.end()));
  }
}
