#pragma once

#include <stdexcept>

namespace biritz {

/// The request cannot be met as it stands. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace biritz
