/* The one gate between a logged target and a file's name. */
#include "replay/site.h"

static bool is_safe_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if (g_ascii_iscntrl(*at))
			return false;
	return strlen(name) <= SITE_MOST_NAME_BYTES && !g_str_equal(name, "..") &&
	       !g_str_has_prefix(name, ".ht") && !g_str_has_suffix(name, SITE_ANSWER_SUFFIX);
}

char *site_path_from_target(const char *target)
{
	/* GLib refuses an encoded NUL too. */
	g_autofree char *decoded = g_uri_unescape_segment(target, target + strcspn(target, "?#"), "/");

	if (!decoded || *decoded != '/' || strlen(decoded) > SITE_MOST_PATH_BYTES)
		return NULL;

	g_auto(GStrv) names = g_strsplit(decoded + 1, "/", -1);
	g_autoptr(GString) path = g_string_new("/");
	unsigned depth = 0;

	for (char **name = names; *name; name++) {
		if (!**name || g_str_equal(*name, "."))
			continue;
		if (!is_safe_name(*name) || ++depth > SITE_MOST_DEPTH)
			return NULL;
		g_string_append_printf(path, "%s%s", *name, name[1] ? "/" : "");
	}
	return g_strdup(path->str);
}
