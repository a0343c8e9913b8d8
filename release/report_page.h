/* The report as one HTML page. Its data goes in as JSON, and templates/report.js draws it. */
#pragma once

#include "release/report.h"

/* As file_write(). Equal reports give equal bytes. */
void report_page_write(const struct report *report, const char *path);
