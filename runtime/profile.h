/* What a program that was built by gcc for profiling leaves in its folder. For each linked file,
 * NAME.counters has the counters, and the folder NAME has gcc's .gcda files, with a mark and an index in
 * place of each count. */
#pragma once

#include <stdint.h>

#define COUNTERS_SUFFIX ".counters"

/* The high half of a marked count. */
enum { COUNTER_MARK = 0x536c6963 };
