#include "driver/build_settings.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/files.h"

#define TYPE "(ayayayayuububut)"
#define FORMAT "(^&ay^&ay^&ay^&ayuububut)"

const char *const tree_names[TREES] = {"plain", "traced", "optimized", "profiling", "guided"};

void build_settings_save(const struct build_settings *settings, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "settings", NULL);

	file_write_variant(path,
			   g_variant_new(FORMAT, settings->state, settings->root, settings->source,
					 settings->channel, settings->tree, settings->grain,
					 settings->keeps_sources, settings->split, settings->ignores_plans,
					 settings->pgo, settings->profile_key));
}

struct build_settings build_settings_load(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "settings", NULL);
	g_autoptr(GVariant) value = file_read_variant(path, TYPE);
	const char *state = NULL, *root = NULL, *source = NULL, *channel = NULL;
	uint32_t tree = 0, grain = 0, split = 0, pgo = 0;
	uint64_t profile_key = 0;
	gboolean keeps_sources = FALSE, ignores_plans = FALSE;

	if (!value)
		die("the build that started this compiler has ended");
	g_variant_get(value, FORMAT, &state, &root, &source, &channel, &tree, &grain, &keeps_sources, &split,
		      &ignores_plans, &pgo, &profile_key);
	return (struct build_settings){text_intern(state),
				       text_intern(root),
				       text_intern(source),
				       text_intern(channel),
				       tree,
				       grain,
				       keeps_sources,
				       split,
				       ignores_plans,
				       pgo,
				       profile_key,
				       text_intern(folder)};
}

char *build_settings_name(const struct build_settings *settings, const char *path)
{
	g_autofree char *absolute = path_resolve(path);
	const char *relative = path_below(absolute, settings->root);

	return g_strdup(relative ? relative : absolute);
}

char *support_path(const char *name)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);

	if (!program)
		die("cannot find Slicer's own files without /proc");

	/* The command is PREFIX/bin/slicer, and its helper is PREFIX/lib/slicer/helper. */
	const char *way = g_str_has_suffix(program, "/helper") ? ".." : "../../lib/slicer";
	g_autofree char *relative = g_build_filename(way, name, NULL);
	char *path = g_canonicalize_filename(relative, program);

	if (!path_exists(path))
		die("'%s' is missing; build or install Slicer again", path);
	return path;
}
