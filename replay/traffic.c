#include "replay/traffic.h"

#include "common/diag.h"
#include "replay/visits.h"

struct traffic *traffic_read(const struct traffic_options *options)
{
	struct traffic *traffic = g_new0(struct traffic, 1);
	g_autoptr(GError) error = NULL;

	traffic->options = *options;
	traffic->options.log.methods = log_methods_parse(options->methods, &error);
	if (error)
		die_usage("--methods: %s", error->message);
	if (options->url &&
	    !(traffic->server = http_server_new(options->url, options->allows_remote, &error)))
		die_usage("%s", error->message);

	progress("Reading the logs");
	traffic->reader = log_reader_open(&traffic->options.log, &error);
	if (traffic->reader)
		traffic->sample = sample_read(traffic->reader, &options->sample, &error);
	if (error)
		die("%s", error->message);
	return traffic;
}

void traffic_free(struct traffic *traffic)
{
	g_clear_pointer(&traffic->server, http_server_free);
	sample_free(traffic->sample);
	log_reader_free(traffic->reader);
	g_strfreev(traffic->options.log.methods);
	g_free(traffic);
}

bool traffic_send(const struct traffic *traffic, enum sample_part part, const struct http_listener *listener,
		  struct http_counts *counts, GError **error)
{
	g_autoptr(GPtrArray) visits = visits_plan(traffic->sample->parts[part]);

	return http_send(traffic->server, &traffic->options.http, visits, listener, counts, error);
}
