#pragma once

#include <cstddef>
#include <limits>
#include <set>
#include <string>
#include <vector>

namespace biritz::emulator {

struct Card {
  std::string name;
  int architecture = 0;
  int multiprocessors = 0;
  int shared_bytes = 0;
  std::size_t memory_bytes = 0;
  int megahertz = 0;
  int fp64_ratio = 0;
  /// What other processes have left.
  std::size_t free_bytes = std::numeric_limits<std::size_t>::max();
  bool is_busy = false;
};

/// Strikes some of the calls or launches whose names contain `text`.
struct Fault {
  enum class Kind : unsigned char { fail, idle, crash };

  Kind kind = Kind::fail;
  std::string text;
  int first = 1;
  int last = std::numeric_limits<int>::max();
  int matches = 0;  ///< So far.
};

/// docs/internals/testing.md says what each word of a description means.
struct Description {
  /// Throws std::invalid_argument at a word that it does not know.
  explicit Description(const std::string& words);

  std::vector<Card> cards;
  int driver_version = 0;
  std::set<std::string> missing;
  std::vector<Fault> faults;
  std::string fault_time = "always";
  std::string kernels = "run";
  bool has_real_nvrtc = false;
  bool reports = false;
  unsigned seed = 1;

 private:
  void read_word(const std::string& key, const std::string& value);
  Card& last_card();
};

}  // namespace biritz::emulator
