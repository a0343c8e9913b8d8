#include "common/residency.h"

#include "common/files.h"

#include <stdlib.h>
#include <string.h>

struct residency residency_read(pid_t process, bool (*is_wanted)(const char *path, const void *data),
				const void *data)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/smaps", process);
	g_autoptr(GBytes) maps = file_read(path);
	g_auto(GStrv) lines = g_strsplit(maps ? g_bytes_get_data(maps, NULL) : "", "\n", 0);
	struct residency residency = {0};
	bool is_counted = false;

	for (char **line = lines; *line; line++) {
		/* A mapping's line starts with its address, and the lines of its figures with a capital. */
		if (!g_ascii_isupper(**line))
			is_counted = strstr(*line, " r-xp ") && strchr(*line, '/') &&
				     is_wanted(strchr(*line, '/'), data);
		else if (is_counted && g_str_has_prefix(*line, "Rss:"))
			residency.resident_kib += strtoull(*line + strlen("Rss:"), NULL, 10);
		else if (is_counted && g_str_has_prefix(*line, "Pss:"))
			residency.proportional_kib += strtoull(*line + strlen("Pss:"), NULL, 10);
	}
	return residency;
}
