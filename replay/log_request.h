/* Makes a request that is safe to send out of a log's entry. */
#pragma once

#include "replay/log_entry.h"
#include "replay/request.h"

#include <glib.h>

/* A request with the storage of its strings, which is reused so that a line costs no allocation. */
struct log_request {
	struct request request;
	GString *texts[LOG_FIELD_COUNT];
};

void log_request_init(struct log_request *made);
void log_request_clear(struct log_request *made);

/* Sets all of the request but its line number, if the verdict is REQUEST_VALID. */
enum request_verdict log_request_fill(struct log_request *made, const struct log_entry *entry);
