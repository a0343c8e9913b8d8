#include "driver/cache.h"

#include "common/each.h"
#include "common/files.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <utime.h>

char *cache_path(const char *state, uint64_t key, const char *kind)
{
	char *path = g_strdup_printf("%s/cache/%016" PRIx64 ".%s", state, key, kind);

	utime(path, NULL);
	return path;
}

void cache_prune(const char *state, gint64 since_us)
{
	g_autofree char *folder = g_build_filename(state, "cache", NULL);
	g_autoptr(GPtrArray) entries = folder_list(folder);
	struct stat status;

	/* File times come from a coarser clock, hence the spare second. */
	FOR_EACH_POINTER (char, entry, entries)
		if (stat(entry, &status) == 0 && status.st_mtime < since_us / G_USEC_PER_SEC - 1)
			path_remove(entry);
}
