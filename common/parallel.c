#include "common/parallel.h"

void parallel_run(GFunc run, void *tasks, size_t count, size_t task_bytes, void *shared)
{
	GThreadPool *pool = g_thread_pool_new(run, shared, (int)g_get_num_processors(), FALSE, NULL);

	for (size_t i = 0; i < count; i++)
		g_thread_pool_push(pool, (char *)tasks + i * task_bytes, NULL);
	g_thread_pool_free(pool, FALSE, TRUE);
}
