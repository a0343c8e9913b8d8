/* The ways in which logs write a time. */
#pragma once

#include "replay/log_entry.h"

#include <stdint.h>

/*
 * Seconds since 1970 of the time that the text begins with, or 0 if it begins with none. It reads
 * "03/Mar/2026:09:15:02 +0100", "2026-03-03T09:15:02.1+01:00", "2026/03/03 08:15:02", and a count of seconds
 * or of their thousandths, millionths or billionths. A time without a zone is taken as UTC.
 */
int64_t log_time_parse(struct log_span text);
