#include "apps/cli/command_line.h"

int main(int argc, char** argv) { return biritz::app::run_command_line({argv + 1, argv + argc}); }
