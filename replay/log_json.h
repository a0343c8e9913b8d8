/* A log line that is a JSON object. */
#pragma once

#include "replay/log_entry.h"

/* Fills the entry from the known keys. The text must begin with {. False if the object is cut short. */
bool log_json_scan(struct log_span text, struct log_entry *entry);
