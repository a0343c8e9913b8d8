#include "driver/cache.h"

#include "common/bytes.h"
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

GBytes *cache_get(const char *state, uint64_t key, const char *kind, GVariant **notes)
{
	g_autofree char *path = cache_path(state, key, kind);
	g_autoptr(GVariant) entry = file_read_variant(path, "(vay)");
	g_autoptr(GVariant) packed = NULL;

	if (!entry)
		return NULL;
	g_variant_get(entry, "(v@ay)", notes, &packed);

	g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(packed);

	return bytes_expand(bytes, G_MAXSSIZE);
}

void cache_put(const char *state, uint64_t key, const char *kind, GBytes *bytes, GVariant *notes)
{
	g_autofree char *path = cache_path(state, key, kind);
	g_autoptr(GBytes) packed = bytes_compress(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

	file_write_variant(path,
			   g_variant_new("(v@ay)", notes,
					 g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, packed, TRUE)));
}

void cache_prune(const char *state, const char *kind, gint64 since_us)
{
	g_autofree char *folder = g_build_filename(state, "cache", NULL);
	g_autoptr(GPtrArray) entries = folder_list(folder);
	struct stat status;

	/* File times come from a coarser clock, hence the spare second. */
	FOR_EACH_POINTER (char, entry, entries)
		if (g_str_has_suffix(entry, kind) && stat(entry, &status) == 0 &&
		    status.st_mtime < since_us / G_USEC_PER_SEC - 1)
			path_remove(entry);
}
