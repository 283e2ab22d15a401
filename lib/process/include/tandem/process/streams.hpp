#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace tandem::process {

/// Call first in `main`. A closed standard stream leaves its number to the next file or socket that
/// is opened, which would then get all that is printed.
inline void open_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

}  // namespace tandem::process
