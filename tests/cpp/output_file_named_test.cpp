// The tests of OutputFile again, as on a system whose temporary files must have names.
#include <fcntl.h>
#undef O_TMPFILE

#include "output_file_test.cpp"  // NOLINT(bugprone-suspicious-include)
