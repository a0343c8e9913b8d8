/* A client's requests share a connection until it falls silent. Sampling takes most of a visit away, and
 * what is left would open far more connections than the site saw. So only a request that opened one in the
 * whole log opens one here; the others borrow the latest connection if their own was not sampled. */
#include "replay/visits.h"

#include "common/each.h"

/* So that a profile sees connections open and close, even if one proxy sent everything. */
enum { REQUESTS_PER_VISIT = 100 };

static bool takes(const GPtrArray *visit, const struct request *request)
{
	const struct request *first = visit ? visit->pdata[0] : NULL;

	return first && visit->len < REQUESTS_PER_VISIT && first->version == request->version &&
	       request->version != REQUEST_HTTP_1_0;
}

GPtrArray *visits_plan(const GPtrArray *requests)
{
	GPtrArray *visits = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_client = g_hash_table_new(g_int64_hash, g_int64_equal);
	GPtrArray *latest[REQUEST_HTTP_2 + 1] = {0};

	FOR_EACH_POINTER (struct sampled_request, sampled, requests) {
		struct request *request = &sampled->request;
		GPtrArray *visit =
			g_hash_table_lookup(by_client, &request->client) ?: latest[request->version];

		if (sampled->is_first || !takes(visit, request)) {
			visit = latest[request->version] = g_ptr_array_new();
			g_ptr_array_add(visits, visit);
		}
		g_ptr_array_add(visit, request);
		g_hash_table_insert(by_client, &request->client, visit);
	}
	return visits;
}
