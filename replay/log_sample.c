/* Every request draws a number, and the lowest draws are kept. Whenever the kept ones outgrow their room, the
 * highest are dropped and the bar is lowered, so most requests of a long log cost one hash. */
#include "replay/log_sample.h"

#include "common/bytes.h"
#include "common/each.h"

enum {
	IDLE_S = 15,       /* a client that is silent for longer has lost its connection */
	DISORDER_S = 300,  /* a longer step back in time is the start of another log */
	CLIENTS = 1 << 16, /* that are followed at once */
	/* Long lines make a smaller sample rather than a larger process. */
	ROOM_BYTES_PER_REQUEST = 600,
	LEAST_ROOM_BYTES = 48 << 20,
	SLACK_DIVISOR = 4,
};

struct recent_client {
	uint64_t client;
	int64_t time_s;
};

struct sampling {
	const struct sample_options *options;
	GPtrArray *kept;
	uint64_t bar, kept_bytes, room_bytes;
	struct recent_client *clients;
};

#define TEXTS_OF(request)                                                                        \
	{                                                                                        \
		&(request)->method, &(request)->target, &(request)->referrer, &(request)->agent, \
			&(request)->host, &(request)->encodings                                  \
	}

static size_t measure(const struct request *request)
{
	const char *const *texts[] = TEXTS_OF(request);
	size_t size_bytes = sizeof(struct sampled_request);

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		size_bytes += *texts[i] ? strlen(*texts[i]) + 1 : 0;
	return size_bytes;
}

/* The strings go in the same allocation. */
static struct sampled_request *copy(const struct sampled_request *original)
{
	struct sampled_request *sampled = g_malloc(measure(&original->request));
	const char **texts[] = TEXTS_OF(&sampled->request);
	char *end = (char *)(sampled + 1);

	*sampled = *original;
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		char *start = end;

		if (*texts[i]) {
			end = g_stpcpy(start, *texts[i]) + 1;
			*texts[i] = start;
		}
	}
	return sampled;
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE((*(struct sampled_request *const *)a)->number,
		       (*(struct sampled_request *const *)b)->number);
}

static int compare_draws(const void *a, const void *b)
{
	return COMPARE((*(struct sampled_request *const *)a)->draw,
		       (*(struct sampled_request *const *)b)->draw)
		       ?: compare_numbers(a, b);
}

/* Whether the kept requests exceed their room by more than `slack` parts of SLACK_DIVISOR. */
static bool overflows(const struct sampling *sampling, unsigned slack)
{
	uint64_t parts = SLACK_DIVISOR + slack;

	return sampling->kept->len > (uint64_t)sampling->options->most_requests * parts / SLACK_DIVISOR ||
	       sampling->kept_bytes > sampling->room_bytes * parts / SLACK_DIVISOR;
}

static void trim(struct sampling *sampling)
{
	g_ptr_array_sort(sampling->kept, compare_draws);
	while (overflows(sampling, 0)) {
		g_autofree struct sampled_request *last =
			g_ptr_array_steal_index(sampling->kept, sampling->kept->len - 1);

		sampling->kept_bytes -= measure(&last->request);
		sampling->bar = last->draw;
	}
}

/* A log is written as requests end, so its times may run backwards, and that is no silence. */
static bool note_client(struct sampling *sampling, const struct request *request)
{
	struct recent_client *recent = &sampling->clients[request->client % CLIENTS];
	int64_t silence_s = request->time_s - recent->time_s;
	bool is_first = recent->client != request->client || silence_s > IDLE_S || silence_s < -DISORDER_S;

	*recent = (struct recent_client){request->client,
					 is_first ? request->time_s : MAX(request->time_s, recent->time_s)};
	return is_first;
}

static void offer(struct sampling *sampling, const struct request *request, uint64_t number)
{
	uint64_t draw =
		hash_text(hash_bytes((uint64_t)sampling->options->seed, &request->line, sizeof request->line),
			  request->target);
	bool is_first = note_client(sampling, request);

	if (draw >= sampling->bar)
		return;
	g_ptr_array_add(sampling->kept, copy(&(struct sampled_request){*request, is_first, number, draw}));
	sampling->kept_bytes += measure(request);
	if (overflows(sampling, 1))
		trim(sampling);
}

/* The low digits of a draw are as good as a second draw. Training is never left with nothing. */
static struct sample *divide(GPtrArray *kept, uint64_t held_out_percent)
{
	struct sample *sample = g_new(struct sample, 1);

	for (enum sample_part part = 0; part < PARTS; part++)
		sample->parts[part] = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_sort(kept, compare_numbers);
	FOR_EACH_POINTER (struct sampled_request, sampled, kept) {
		bool is_held_out =
			sampled->draw % 100 < held_out_percent && sample->parts[PART_TRAINING]->len;

		g_ptr_array_add(sample->parts[is_held_out ? PART_HELD_OUT : PART_TRAINING], sampled);
	}
	return sample;
}

struct sample *sample_read(struct log_reader *reader, const struct sample_options *options, GError **error)
{
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	g_autofree struct recent_client *clients = g_new0(struct recent_client, CLIENTS);
	struct sampling sampling = {options,
				    kept,
				    UINT64_MAX,
				    0,
				    MAX(LEAST_ROOM_BYTES, options->most_requests * ROOM_BYTES_PER_REQUEST),
				    clients};
	GError *failure = NULL;
	uint64_t count = 0;

	for (const struct request *request; (request = log_reader_next(reader, &failure));)
		offer(&sampling, request, count++);
	trim(&sampling);

	OWNED(sample) sample =
		divide(kept, count < FEWEST_REQUESTS_TO_HOLD_OUT ? 0 : options->held_out_percent);

	if (!failure)
		return g_steal_pointer(&sample);
	g_propagate_error(error, failure);
	return NULL;
}

void sample_free(struct sample *sample)
{
	for (enum sample_part part = 0; part < PARTS; part++)
		g_ptr_array_unref(sample->parts[part]);
	g_free(sample);
}
