/* The requests of access logs, and the server that they are for. */
#pragma once

#include "replay/http_sender.h"
#include "replay/log_sample.h"

struct traffic_options {
	struct log_options log; /* but for its methods, which come from the list below */
	const char *methods;
	struct sample_options sample;
	const char *url;
	bool allows_remote;
	struct http_options http;
};

struct traffic {
	struct traffic_options options;
	struct log_reader *reader; /* at its end; it has the counts */
	struct sample *sample;
	struct http_server *server; /* NULL if the options have no URL */
};

/* Checks the URL and reads the logs. Dies on any failure. */
struct traffic *traffic_read(const struct traffic_options *options);
void traffic_free(struct traffic *traffic);
DEFINE_OWNED(traffic)

/* As http_send(). */
bool traffic_send(const struct traffic *traffic, enum sample_part part, const struct http_listener *listener,
		  struct http_counts *counts, GError **error);
