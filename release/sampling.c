/* An event that children inherit can have a buffer only if it is bound to one CPU. So there is an event for
 * each thread on each CPU, and those of a CPU share a ring buffer; see perf_event_open(2). */
#include "release/sampling.h"

#include "common/cleanup.h"
#include "common/diag.h"
#include "common/each.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	PERIOD_NS = 125003,  /* a prime, so as not to keep step with the server's timers */
	RING_DATA_PAGES = 4, /* room for a burst that lasts several times too long */
};

struct ring {
	struct perf_event_mmap_page *control; /* NULL until the CPU has an event */
	int event;
};

struct sampling {
	GArray *events; /* int */
	GArray *rings;  /* struct ring, by CPU */
};

struct sample_record {
	struct perf_event_header header;
	uint64_t address;
	uint32_t process, thread;
};

static size_t ring_bytes(void)
{
	return (RING_DATA_PAGES + 1) * (size_t)getpagesize();
}

/* Returns false, with errno set, on failure. */
static bool add_event(struct sampling *sampling, pid_t thread, int cpu)
{
	struct perf_event_attr attributes = {.size = sizeof attributes,
					     .type = PERF_TYPE_SOFTWARE,
					     .config = PERF_COUNT_SW_CPU_CLOCK,
					     .sample_period = PERIOD_NS,
					     .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
					     .disabled = 1,
					     .inherit = 1,
					     .exclude_kernel = 1,
					     .exclude_hv = 1};
	int event = (int)syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	struct ring *ring = &g_array_index(sampling->rings, struct ring, cpu);

	if (event < 0)
		return errno == ESRCH || errno == ENODEV; /* the thread has ended, or the CPU is offline */
	g_array_append_val(sampling->events, event);
	if (ring->control)
		return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->event) == 0;

	void *memory = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);

	if (memory != MAP_FAILED)
		*ring = (struct ring){memory, event};
	return ring->control;
}

static void explain_failure(int cause, GError **error)
{
	const char *advice = "";

	if (cause == EACCES || cause == EPERM)
		advice = "\n" SAMPLING_ADVICE;
	else if (cause == EMFILE)
		advice = "\nRaise 'ulimit -Hn' above the number of the server's threads times that of the "
			 "CPUs.";
	g_set_error(error, SLICER_ERROR, 0, "cannot sample the server with perf events: %s%s",
		    g_strerror(cause), advice);
}

static bool add_events(struct sampling *sampling, const GArray *threads, GError **error)
{
	FOR_EACH (pid_t, thread, threads) {
		for (int cpu = 0; cpu < (int)sampling->rings->len; cpu++) {
			if (!add_event(sampling, *thread, cpu)) {
				explain_failure(errno, error);
				return false;
			}
		}
	}
	return true;
}

static struct sampling *sampling_new(void)
{
	struct sampling *sampling = g_new0(struct sampling, 1);

	sampling->events = g_array_new(FALSE, FALSE, sizeof(int));
	sampling->rings = g_array_new(FALSE, TRUE, sizeof(struct ring));
	g_array_set_size(sampling->rings, sysconf(_SC_NPROCESSORS_CONF));
	return sampling;
}

static void sampling_free(struct sampling *sampling)
{
	FOR_EACH (struct ring, ring, sampling->rings)
		if (ring->control)
			munmap(ring->control, ring_bytes());
	FOR_EACH (int, event, sampling->events)
		close(*event);
	g_array_unref(sampling->rings);
	g_array_unref(sampling->events);
	g_free(sampling);
}

DEFINE_OWNED(sampling)

/* Nothing is ever consumed, so the kernel stops at the ring's end rather than wrap around. */
static void read_samples(const struct perf_event_mmap_page *control, GArray *samples)
{
	const char *data = (const char *)control + control->data_offset;
	const char *end = data + __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);

	while (data < end) {
		const struct sample_record *record = (const void *)data;

		if (record->header.type == PERF_RECORD_SAMPLE)
			g_array_append_vals(
				samples, &(struct code_sample){record->address, (pid_t)record->process}, 1);
		data += record->header.size;
	}
}

GArray *sampling_take_burst(const GArray *threads, GError **error)
{
	OWNED(sampling) sampling = sampling_new();
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	if (!add_events(sampling, threads, error))
		return NULL;
	/* Opening is slow, and would give the first threads more time if they began at once. */
	FOR_EACH (int, event, sampling->events)
		ioctl(*event, PERF_EVENT_IOC_ENABLE, 0);
	g_usleep(SAMPLING_BURST_US);
	FOR_EACH (int, event, sampling->events)
		ioctl(*event, PERF_EVENT_IOC_DISABLE, 0);

	GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct code_sample));

	FOR_EACH (struct ring, ring, sampling->rings)
		if (ring->control)
			read_samples(ring->control, samples);
	return samples;
}
