// The same as `biritz reproduce`.

#include "apps/cli/command_line.h"

int main(int argc, char** argv) {
  std::vector<std::string> arguments{"reproduce"};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  return biritz::app::run_command_line(arguments);
}
