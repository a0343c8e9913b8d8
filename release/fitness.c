#include "release/fitness.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "instrumenter/gates.h"
#include "object/object.h"
#include "stuffer/stuffer.h"

#include <stdlib.h>

#define INSTALL_ADVICE "set '[deploy] install' to the command that installs this build under $DESTDIR"

G_NORETURN static void refuse_other_file(const char *path)
{
	g_autoptr(GBytes) bytes = file_read(path);
	const char *text = bytes ? g_bytes_get_data(bytes, NULL) : NULL;

	if (text && g_str_has_prefix(text, "#!") && strstr(text, "libtool"))
		die("cannot deploy '%s': it is a libtool wrapper script; " INSTALL_ADVICE, path);
	die("cannot deploy '%s': it is no ELF program or module", path);
}

/* Where the loader would take a path to lead, from the file's live place. */
static char *resolve_loader_path(const char *path, const char *live)
{
	g_autofree char *origin = g_path_get_dirname(live);
	g_autoptr(GString) expanded = g_string_new(path);

	g_string_replace(expanded, "${ORIGIN}", origin, 0);
	g_string_replace(expanded, "$ORIGIN", origin, 0);
	if (!g_path_is_absolute(expanded->str))
		return NULL;
	return realpath(expanded->str, NULL) ?: path_resolve(expanded->str);
}

static void check_loader_path(const struct project *project, const struct release_file *file,
			      const char *path)
{
	g_autofree char *real = resolve_loader_path(path, file->live);

	if (real && (path_below(real, project->source) || path_below(real, project->state)))
		die("cannot deploy '%s': its run path or library '%s' leads into a build tree; link without "
		    "that, or " INSTALL_ADVICE,
		    file->copy, path);
}

void fitness_check(const struct project *project, const struct release_file *file)
{
	OWNED(object) object = object_read(file->copy);

	if (!object)
		refuse_other_file(file->copy);
	if (object_find_section(object, GATES_SECTION))
		die("cannot deploy '%s': it has tracers in it", file->copy);
	FOR_EACH_POINTER (char, library, object->libraries)
		check_loader_path(project, file, library);
	FOR_EACH_POINTER (char, run_path, object->run_paths) {
		g_auto(GStrv) folders = g_strsplit(run_path, ":", 0);

		for (char **folder = folders; *folder; folder++)
			check_loader_path(project, file, *folder);
	}
}

/* The section survives stripping, and a relink through Slicer gives it the same size. */
static uint64_t measure_layout(const char *path)
{
	OWNED(object) object = object_read(path);
	const struct object_section *section = object ? object_find_section(object, LAYOUT_SECTION) : NULL;

	return section ? section->size_bytes : 0;
}

void fitness_check_layout(const char *installed, const char *linked)
{
	if (measure_layout(installed) != measure_layout(linked))
		die("cannot deploy '%s': installing linked it anew, without the layout of '%s'", installed,
		    linked);
}
