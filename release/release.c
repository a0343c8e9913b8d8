#include "release/release.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "release/durable.h"

#include <inttypes.h>
#include <sys/stat.h>

#define FILES_TYPE "a(ayt)"
#define MANIFEST_TYPE "(utay" FILES_TYPE ")"

const char *const release_kind_names[RELEASE_KINDS] = {"plain", "optimized", "original", "found"};

static uint64_t bytes_digest(GBytes *bytes)
{
	return bytes ? hash_bytes(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : 0;
}

uint64_t file_digest(const char *path)
{
	g_autoptr(GBytes) bytes = file_read(path);

	return bytes_digest(bytes);
}

struct release *release_new(enum release_kind kind, uint64_t recipe, const char *target)
{
	struct release *release = g_new(struct release, 1);

	*release = (struct release){NULL, kind, recipe, text_intern(target ?: ""),
				    g_array_new(FALSE, FALSE, sizeof(struct release_file))};
	return release;
}

void release_free(struct release *release)
{
	g_array_unref(release->files);
	g_free(release);
}

void release_add(struct release *release, const char *live, const char *copy)
{
	FOR_EACH (struct release_file, file, release->files)
		if (g_str_equal(file->live, live))
			return;

	struct release_file file = {text_intern(live), text_intern(copy), file_digest(copy)};

	g_array_append_val(release->files, file);
}

/* The copies mirror the live paths, so that an operator can restore one without Slicer. */
static const char *copy_path(const struct release *release, const char *live)
{
	g_autofree char *path = g_build_filename(RELEASES_FOLDER, release->name, "files", live, NULL);

	return text_intern(path);
}

static char *manifest_path(const char *name)
{
	return g_build_filename(RELEASES_FOLDER, name, "manifest", NULL);
}

static GVariant *pack_manifest(const struct release *release)
{
	GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(FILES_TYPE));

	FOR_EACH (struct release_file, file, release->files)
		g_variant_builder_add(&files, "(^ayt)", file->live, file->digest);
	return g_variant_ref_sink(g_variant_new("(ut^ay" FILES_TYPE ")", release->kind, release->recipe,
						release->target, &files));
}

/* A copy is readable by no more users than its source, and is never set-user-id. */
static void save_file(struct release_file *file, const char *path)
{
	g_autoptr(GBytes) bytes = file_read(file->copy);
	struct stat status;

	if (!bytes || bytes_digest(bytes) != file->digest || stat(file->copy, &status) != 0)
		die("cannot keep a copy of '%s': it is unreadable, or is being changed", file->copy);
	if (file_digest(path) != file->digest)
		durable_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
			      status.st_mode & ACCESSPERMS & ~(S_IWGRP | S_IWOTH));
	file->copy = path;
}

void release_save(struct release *release)
{
	g_autoptr(GVariant) manifest = pack_manifest(release);
	const void *data = g_variant_get_data(manifest);
	size_t size_bytes = g_variant_get_size(manifest);
	g_autofree char *name = g_strdup_printf("%s-%012" PRIx64, release_kind_names[release->kind],
						hash_bytes(0, data, size_bytes) >> 16);
	g_autofree char *path = manifest_path(name);

	release->name = text_intern(name);
	FOR_EACH (struct release_file, file, release->files)
		save_file(file, copy_path(release, file->live));
	/* Last, so that a release with a manifest is whole. */
	durable_write(path, data, size_bytes, DEFFILEMODE);
}

struct release *release_load(const char *name)
{
	g_autofree char *path = manifest_path(name);
	g_autoptr(GVariant) manifest = file_read_variant(path, MANIFEST_TYPE);
	g_autoptr(GVariantIter) files = NULL;
	const char *target = NULL, *live = NULL;
	uint32_t kind = 0;
	uint64_t recipe = 0, digest = 0;

	if (manifest)
		g_variant_get(manifest, "(ut^&ay" FILES_TYPE ")", &kind, &recipe, &target, &files);
	if (!files || !g_variant_iter_n_children(files) || kind >= RELEASE_KINDS)
		die("the release '%s' is missing from " RELEASES_FOLDER ", or is damaged", name);

	struct release *release = release_new(kind, recipe, target);

	release->name = text_intern(name);
	while (g_variant_iter_next(files, "(^&ayt)", &live, &digest)) {
		struct release_file file = {text_intern(live), copy_path(release, live), digest};

		g_array_append_val(release->files, file);
	}
	return release;
}

bool release_is_built(const char *name)
{
	return g_str_has_prefix(name, release_kind_names[RELEASE_PLAIN]) ||
	       g_str_has_prefix(name, release_kind_names[RELEASE_OPTIMIZED]);
}

const char *release_find_difference(const struct release *release)
{
	FOR_EACH (struct release_file, file, release->files)
		if (file_digest(file->live) != file->digest)
			return file->live;
	return NULL;
}
