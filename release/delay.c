#include "release/delay.h"

#include "common/each.h"
#include "common/files.h"
#include "release/live_server.h"

#include <stdlib.h>
#include <string.h>

enum {
	RELIST_US = G_USEC_PER_SEC, /* listing reads all of /proc, so it is not done for each reading */
	MAJOR_FAULT_US = 500,       /* between a solid-state disk's time and a network volume's */
};

struct delay_meter {
	char *server;
	GArray *threads; /* struct thread_delay */
	int64_t listed_us, read_us;
};

struct thread_delay {
	pid_t id;
	int64_t total_us; /* in run queues and major faults, over its life */
	bool awaits_disk;
};

static struct thread_delay read_thread(pid_t id)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/schedstat", id);
	g_autoptr(GBytes) bytes = file_read(path);
	/* The nanoseconds on a CPU come first, then those in a run queue. */
	const char *queued = bytes ? strchr(g_bytes_get_data(bytes, NULL), ' ') : NULL;
	struct process thread = {0};

	thread_read(id, &thread);
	return (struct thread_delay){
		.id = id,
		.total_us = (queued ? strtoll(queued, NULL, 10) / 1000 : 0) +
			    (int64_t)thread.usage.major_faults * MAJOR_FAULT_US,
		.awaits_disk = thread.state == 'D',
	};
}

static void list_threads(struct delay_meter *meter)
{
	g_autoptr(GArray) processes = live_server_list_processes(live_server_find(meter->server, NULL));
	g_autoptr(GArray) ids = live_server_list_threads(processes);

	g_array_set_size(meter->threads, 0);
	FOR_EACH (pid_t, id, ids) {
		struct thread_delay thread = read_thread(*id);

		g_array_append_val(meter->threads, thread);
	}
	meter->listed_us = meter->read_us = g_get_monotonic_time();
}

struct delay_meter *delay_meter_new(const char *server)
{
	struct delay_meter *meter = g_new0(struct delay_meter, 1);

	meter->server = g_strdup(server);
	meter->threads = g_array_new(FALSE, FALSE, sizeof(struct thread_delay));
	list_threads(meter);
	return meter;
}

void delay_meter_free(struct delay_meter *meter)
{
	g_array_unref(meter->threads);
	g_free(meter->server);
	g_free(meter);
}

double delay_meter_read(struct delay_meter *meter)
{
	int64_t now_us = g_get_monotonic_time(), passed_us = MAX(now_us - meter->read_us, 1), waited_us = 0;

	FOR_EACH (struct thread_delay, thread, meter->threads) {
		struct thread_delay fresh = read_thread(thread->id);

		/* Kernels time waits for the disk only on request. Charging the whole period to a thread that
		 * is caught waiting comes to the same on average. */
		waited_us += fresh.awaits_disk ? passed_us : MAX(fresh.total_us - thread->total_us, 0);
		*thread = fresh;
	}
	meter->read_us = now_us;
	if (now_us - meter->listed_us > RELIST_US)
		list_threads(meter);
	return (double)waited_us / (double)passed_us;
}
