#include "tests/emulator/host_compiler.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "embedded/emulator_headers.h"
#include "engine/cuda/kernel_cache.h"

namespace biritz::emulator {
namespace {

namespace fs = std::filesystem;

/// A folder that goes with this object. No two have the same name, which dlopen would confuse.
class Scratch {
 public:
  Scratch() {
    static int count = 0;
    path_ = fs::path(BIRITZ_EMULATOR_CACHE) / fmt::format("scratch-{}-{}", getpid(), count++);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(path_); }

  [[nodiscard]] std::string path(std::string_view name = "") const { return path_ / name; }

  void write(std::string_view name, std::string_view contents) const {
    fs::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
  }

 private:
  fs::path path_;
};

void run(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("the kernels did not compile for the emulator");
  }
}

/// A misaligned vector access is a fault on a GPU, so here it traps.
const std::vector<std::string> kCommand{BIRITZ_HOST_COMPILER,
                                        "-std=c++20",
                                        "-O0",
                                        "-w",
                                        "-shared",
                                        "-fPIC",
                                        "-fvisibility=hidden",
                                        "-fsanitize=alignment",
                                        "-fsanitize-undefined-trap-on-error"};

std::string compile(const std::string& source, const Scratch& scratch) {
  for (const auto& [name, text] : cuda::kernel_headers()) scratch.write(name, text);
  for (const auto& [name, text] : embedded::emulator_headers()) scratch.write(name, text);
  scratch.write("source/kernels.cpp", source);
  std::vector<std::string> command = kCommand;
  command.insert(command.end(),
                 {"-I", scratch.path("tests/emulator/include"), "-I", scratch.path(),
                  scratch.path("source/kernels.cpp"), "-o", scratch.path("built.so")});
  run(command);
  std::ostringstream bytes;
  bytes << std::ifstream(scratch.path("built.so"), std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace

std::shared_ptr<void> load_kernels(const std::string& source) {
  std::string key = fmt::format("{}\n{}", fmt::join(kCommand, " "), source);
  for (const auto& [name, text] : embedded::emulator_headers()) key += text;
  const Scratch scratch;
  scratch.write("kernels.so",
                cuda::cached(BIRITZ_EMULATOR_CACHE, key, [&] { return compile(source, scratch); }));
  void* const handle = dlopen(scratch.path("kernels.so").c_str(), RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return {handle, dlclose};
}

}  // namespace biritz::emulator
