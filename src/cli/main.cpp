#include "cli/command.h"

int main(int count, char** arguments) {
  return bunraku::cli::finish(bunraku::cli::run_program({arguments, arguments + count}));
}
