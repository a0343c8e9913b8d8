#include "miner/hosts.h"

#include "common/bytes.h"
#include "common/each.h"

#include <string.h>

/* Everything is memoized by three pointers. */
struct key {
	const void *parts[3];
};

struct hosts {
	GHashTable *functions, *calls, *named_calls;
	GHashTable *distinct; /* hosts, so that equal ones are one pointer */
};

static guint key_hash(const void *key)
{
	return (guint)hash_bytes(0, key, sizeof(struct key));
}

static gboolean key_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key)) == 0;
}

static guint host_hash(const void *key)
{
	const struct host *host = key;

	return (guint)hash_bytes((uintptr_t)host->program, host->units, host->count * sizeof *host->units);
}

static gboolean host_equal(const void *left, const void *right)
{
	const struct host *a = left, *b = right;

	return a->program == b->program && a->count == b->count &&
	       memcmp(a->units, b->units, sizeof a->units) == 0;
}

struct hosts *hosts_new(void)
{
	struct hosts *hosts = g_new(struct hosts, 1);

	*hosts = (struct hosts){
		.functions = g_hash_table_new_full(key_hash, key_equal, g_free, g_free),
		.calls = g_hash_table_new_full(key_hash, key_equal, g_free, NULL),
		.named_calls = g_hash_table_new_full(key_hash, key_equal, g_free, NULL),
		.distinct = g_hash_table_new_full(host_hash, host_equal, g_free, NULL),
	};
	return hosts;
}

void hosts_free(struct hosts *hosts)
{
	g_hash_table_unref(hosts->functions);
	g_hash_table_unref(hosts->calls);
	g_hash_table_unref(hosts->named_calls);
	g_hash_table_unref(hosts->distinct);
	g_free(hosts);
}

static const struct host *host_intern(struct hosts *hosts, const struct host *host)
{
	if (!g_hash_table_contains(hosts->distinct, host))
		g_hash_table_add(hosts->distinct, g_memdup2(host, sizeof *host));
	return g_hash_table_lookup(hosts->distinct, host);
}

static const struct unit *host_unit(const struct host *host, uint32_t i)
{
	return host->program->units->pdata[host->units[i]];
}

static void host_add(struct host *host, uint32_t index)
{
	for (uint32_t i = 0; i < host->count; i++)
		if (host->units[i] == index)
			return;
	if (host->count < HOST_UNITS)
		host->units[host->count++] = index;
}

/* Whether the host's code names `unit`, by any of its names. */
static bool host_names(const struct host *host, const struct unit *unit)
{
	g_auto(GStrv) names = g_strsplit(unit->names, " ", 0);

	for (uint32_t i = 0; i < host->count; i++)
		for (char **name = names; *name; name++)
			if (words_include(host_unit(host, i)->references, *name))
				return true;
	return false;
}

static bool is_copy(const struct unit *unit, const struct source_function *function)
{
	return program_compiled_together(function->program, unit->object, function->object) &&
	       !strstr(unit->symbol, ".cold") && !strstr(unit->symbol, ".resolver");
}

/* gcc splits a function into a head, which it may inline, and the rest. */
static bool is_rest(const struct unit *unit)
{
	return strstr(unit->symbol, ".part.");
}

/* Adds the copies of `function` that `namer` names; with no namer, every one but the rests. */
static void add_copies(struct host *host, const struct source_function *function, const struct host *namer)
{
	const GArray *indexes = program_find(function->program, function->symbol);

	if (!indexes)
		return;
	FOR_EACH (uint32_t, index, indexes) {
		const struct unit *unit = function->program->units->pdata[*index];

		if (is_copy(unit, function) && (namer ? host_names(namer, unit) : !is_rest(unit)))
			host_add(host, *index);
	}
}

/* A call through a pointer reaches the function itself, and none of its clones. */
static struct host find_own(const struct source_function *function)
{
	struct host copies = {.program = function->program}, own = copies;

	add_copies(&copies, function, NULL);
	for (uint32_t i = 0; i < copies.count; i++)
		if (words_include(host_unit(&copies, i)->names, function->symbol) ||
		    !strchr(host_unit(&copies, i)->symbol, '.'))
			host_add(&own, copies.units[i]);
	if (!own.count)
		own = copies;
	add_copies(&own, function, &own);
	return own;
}

struct source_function *hosts_find_function(struct hosts *hosts, struct program *program,
					    const struct hit *hit)
{
	struct key key = {{program, hit->object, hit->symbol}};
	struct source_function *function = g_hash_table_lookup(hosts->functions, &key);

	if (function)
		return function;
	function = g_new(struct source_function, 1);
	*function = (struct source_function){
		.program = program, .object = hit->object, .symbol = hit->symbol, .callees = hit->callees};

	struct host own = find_own(function);

	function->own = function->last = host_intern(hosts, &own);
	g_hash_table_insert(hosts->functions, g_memdup2(&key, sizeof key), function);
	return function;
}

bool hosts_calls_by_name(struct hosts *hosts, const struct source_function *caller,
			 const struct source_function *callee)
{
	struct key key = {{caller, callee, NULL}};
	void *answer = NULL;

	if (!g_hash_table_lookup_extended(hosts->named_calls, &key, NULL, &answer)) {
		answer = GINT_TO_POINTER(words_include(caller->callees, callee->symbol));
		g_hash_table_insert(hosts->named_calls, g_memdup2(&key, sizeof key), answer);
	}
	return answer;
}

static const struct host *resolve_call(struct hosts *hosts, const struct source_function *caller,
				       const struct host *host, const struct source_function *callee)
{
	struct host named = {.program = callee->program};

	if (host->program != callee->program || !host->count)
		return callee->own;
	add_copies(&named, callee, host);
	if (!named.count) {
		bool is_inlined =
			program_compiled_together(callee->program, caller->object, callee->object) &&
			hosts_calls_by_name(hosts, caller, callee);

		return is_inlined || !callee->own->count ? host : callee->own;
	}
	add_copies(&named, callee, &named);
	for (uint32_t i = 0; is_rest(host_unit(&named, 0)) && i < host->count; i++)
		host_add(&named, host->units[i]);
	return host_intern(hosts, &named);
}

const struct host *hosts_resolve_call(struct hosts *hosts, const struct source_function *caller,
				      const struct host *host, struct source_function *callee)
{
	if (callee->caller == caller && callee->caller_host == host)
		return callee->callee_host;

	struct key key = {{caller, host, callee}};
	const struct host *found = g_hash_table_lookup(hosts->calls, &key);

	if (!found) {
		found = resolve_call(hosts, caller, host, callee);
		g_hash_table_insert(hosts->calls, g_memdup2(&key, sizeof key), (void *)found);
	}
	callee->caller = caller;
	callee->caller_host = host;
	return callee->callee_host = found;
}
