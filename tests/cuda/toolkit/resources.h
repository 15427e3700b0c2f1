#pragma once

#include <map>
#include <sstream>
#include <string>

namespace biritz::testing {

struct Resources {
  int registers = 0;
  int stack_bytes = 0;  ///< Spilled registers, and arrays that did not stay in registers.
};

/// What the assembler reports for each kernel, by its name.
inline std::map<std::string, Resources> read_resources(const std::string& log) {
  std::map<std::string, Resources> kernels;
  std::istringstream words(log);
  std::string name;
  for (std::string before_last, last, word; words >> word; before_last = last, last = word) {
    if (before_last == "properties" && last == "for") name = word;
    if (last == "bytes" && word == "stack") kernels[name].stack_bytes = std::stoi(before_last);
    if (before_last == "Used") kernels[name].registers = std::stoi(last);
  }
  return kernels;
}

}  // namespace biritz::testing
