#include "common/trace.h"

#include "common/bytes.h"
#include "common/diag.h"

/* Well above a full ring, which is the most that one burst can hold. */
enum { BURST_LIMIT_BYTES = 1 << 28 };

const char *const grain_names[GRAINS] = {"function", "block"};

enum grain grain_named(const char *name)
{
	return g_strcmp0(name, grain_names[GRAIN_BLOCK]) == 0 ? GRAIN_BLOCK : GRAIN_FUNCTION;
}

struct burst *burst_new(enum phase phase, const GArray *events)
{
	struct burst *burst = g_new(struct burst, 1);

	*burst = (struct burst){phase, events->len,
				bytes_compress(events->data, events->len * sizeof(uint32_t))};
	return burst;
}

static void burst_free(struct burst *burst)
{
	g_bytes_unref(burst->packed);
	g_free(burst);
}

GBytes *burst_unpack(const struct burst *burst)
{
	GBytes *events = bytes_expand(burst->packed, BURST_LIMIT_BYTES);

	if (!events)
		die("a trace in the layout database is damaged; restore the file, or remove it and train "
		    "again");
	return events;
}

struct run *run_new(void)
{
	struct run *run = g_new0(struct run, 1);

	run->hits = g_array_new(FALSE, TRUE, sizeof(struct hit));
	run->bursts = g_ptr_array_new_with_free_func((GDestroyNotify)burst_free);
	return run;
}

void run_free(struct run *run)
{
	g_array_unref(run->hits);
	g_ptr_array_unref(run->bursts);
	g_free(run);
}
