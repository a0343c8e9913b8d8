#include "driver/tree.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* make takes 0 for a missing file. */
enum { STALE_TIME_S = 1 };

struct entry {
	const char *path, *relative;
	struct stat status;
	const char *data; /* a file's contents or a link's target */
	size_t size_bytes;
};

struct walk {
	const struct project *project;
	char *layout, *journal;
	void (*visit)(struct walk *walk, const struct entry *entry); /* a folder comes after its contents */
	const char *destination;
	uint64_t digest;
	char *found;
	GHashTable *c_names; /* the last components of the C files' paths */
	GPtrArray *outputs;
};

static bool starts_with(const struct entry *entry, const char *magic)
{
	return entry->size_bytes >= strlen(magic) && memcmp(entry->data, magic, strlen(magic)) == 0;
}

static bool is_slicers_own(const struct walk *walk, const char *path)
{
	return g_str_has_suffix(path, "/" STATE_FOLDER) || g_str_equal(path, walk->project->state) ||
	       g_str_equal(path, walk->layout) || g_str_equal(path, walk->journal) ||
	       project_is_left_out(path);
}

static bool is_split_output(const struct entry *entry)
{
	g_autofree char *mark = g_build_filename(entry->path, SPLIT_OUTPUT_MARK, NULL);

	return S_ISDIR(entry->status.st_mode) && *entry->relative && path_exists(mark);
}

static void walk_path(struct walk *walk, const char *path)
{
	struct entry entry = {.path = path, .relative = path_below(path, walk->project->source), .data = ""};
	g_autoptr(GMappedFile) mapped = NULL;
	g_autofree char *target = NULL;
	g_autoptr(GError) error = NULL;

	if (is_slicers_own(walk, path) || lstat(path, &entry.status) != 0 || is_split_output(&entry))
		return;
	if (S_ISDIR(entry.status.st_mode)) {
		g_autoptr(GPtrArray) children = folder_list(path);

		FOR_EACH_POINTER (char, child, children)
			walk_path(walk, child);
	} else if (S_ISLNK(entry.status.st_mode) && (target = g_file_read_link(path, &error))) {
		entry.data = target;
		entry.size_bytes = strlen(target);
	} else if (S_ISREG(entry.status.st_mode) && (mapped = g_mapped_file_new(path, FALSE, &error))) {
		entry.size_bytes = g_mapped_file_get_length(mapped);
		entry.data = entry.size_bytes ? g_mapped_file_get_contents(mapped) : "";
	} else if (error) {
		die("cannot read the source: %s", error->message);
	} else {
		return;
	}
	if (!starts_with(&entry, REPORT_MARK))
		walk->visit(walk, &entry);
}

static void walk_source(struct walk *walk)
{
	g_autofree char *layout = path_resolve(walk->project->layout);
	g_autofree char *journal = g_strconcat(layout, "-journal", NULL);

	if (!g_file_test(walk->project->source, G_FILE_TEST_IS_DIR))
		die("the source '%s' is gone; run 'slicer instrument' on its new place",
		    walk->project->source);
	walk->layout = layout;
	walk->journal = journal;
	walk_path(walk, walk->project->source);
}

/* Besides ELF: archives, thin archives, LLVM bitcode, and the text files that libtool has stand for them. */
static bool is_compiled(const struct entry *entry)
{
	return starts_with(entry, ELFMAG) || starts_with(entry, ARMAG) || starts_with(entry, "!<thin>\n") ||
	       starts_with(entry, "BC\xc0\xde") || g_str_has_suffix(entry->path, ".lo") ||
	       g_str_has_suffix(entry->path, ".la");
}

/* A relative link that leaves the source would lead nowhere from a copy that is not mounted over it. */
static int copy_link(const struct walk *walk, const struct entry *entry, const char *copy)
{
	g_autofree char *folder = g_path_get_dirname(entry->path);
	g_autofree char *absolute = g_canonicalize_filename(entry->data, folder);

	return symlink(path_below(absolute, walk->project->source) ? entry->data : absolute, copy);
}

/* Reproducible archives date their files to 1970 too, and sources must stay newer than compiled files. */
static struct timespec copy_time(const struct entry *entry)
{
	if (is_compiled(entry))
		return (struct timespec){STALE_TIME_S, 0};
	return entry->status.st_mtime > STALE_TIME_S ? entry->status.st_mtim
						     : (struct timespec){STALE_TIME_S + 1, 0};
}

/* Nobody reads a copy until it is whole, so this spares file_write()'s temporary file, which costs as much
 * again. */
static void copy_file(const struct entry *entry, const char *copy)
{
	g_autoptr(GError) error = NULL;

	if (!g_file_set_contents_full(copy, entry->data, (gssize)entry->size_bytes, G_FILE_SET_CONTENTS_NONE,
				      0600, &error))
		die("cannot write '%s': %s", copy, error->message);
}

static void copy_entry(struct walk *walk, const struct entry *entry)
{
	mode_t mode = entry->status.st_mode;

	if (!S_ISDIR(mode) && !path_below(entry->relative, ".git"))
		walk->digest =
			hash_bytes(hash_text(walk->digest, entry->relative), entry->data, entry->size_bytes);
	if (!walk->destination)
		return;

	g_autofree char *copy = g_build_filename(walk->destination, entry->relative, NULL);
	g_autofree char *folder = S_ISDIR(mode) ? g_strdup(copy) : g_path_get_dirname(copy);
	struct timespec time = copy_time(entry);

	folder_make(folder);
	if (S_ISREG(mode))
		copy_file(entry, copy);
	/* The source may be read-only; its copy is for building in. */
	if ((S_ISLNK(mode) ? copy_link(walk, entry, copy) : chmod(copy, (mode & ACCESSPERMS) | S_IWUSR)) !=
		    0 ||
	    utimensat(AT_FDCWD, copy, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) != 0)
		die("cannot write '%s': %s", copy, g_strerror(errno));
}

uint64_t tree_copy(const struct project *project, const char *destination)
{
	struct walk walk = {.project = project, .visit = copy_entry, .destination = destination};

	walk_source(&walk);
	return walk.digest;
}

static void note_c_name(struct walk *walk, const struct entry *entry)
{
	if (g_str_has_suffix(entry->path, ".c"))
		g_hash_table_add(walk->c_names, g_path_get_basename(entry->path));
}

/* Symbol tables name the C files that were compiled. A vendor's library may share a name or two with the
 * tree, so most must match. */
static bool comes_from_tree(const struct walk *walk, const struct entry *entry)
{
	const char *end = entry->data + entry->size_bytes;
	int balance = 0;

	for (const char *at = entry->data; (at = memmem(at, (size_t)(end - at), ".c", sizeof ".c")); at++) {
		const char *name = at;

		while (name > entry->data && name[-1] && name[-1] != '/')
			name--;
		if (!g_str_equal(name, "crtstuff.c"))
			balance += g_hash_table_contains(walk->c_names, name) ? 1 : -1;
	}
	return balance > 0;
}

static void note_output(struct walk *walk, const struct entry *entry)
{
	if (is_compiled(entry) && comes_from_tree(walk, entry))
		g_ptr_array_add(walk->outputs, g_strdup(entry->relative));
}

GPtrArray *tree_list_outputs(const struct project *project)
{
	g_autoptr(GHashTable) c_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct walk walk = {.project = project,
			    .visit = note_c_name,
			    .c_names = c_names,
			    .outputs = g_ptr_array_new_with_free_func(g_free)};

	walk_source(&walk);
	walk.visit = note_output;
	walk_source(&walk);
	return walk.outputs;
}

static bool is_dated_back(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_mtime == STALE_TIME_S;
}

static bool is_stale_object(const char *path)
{
	g_autofree char *source = path_with_extension(path, ".c");

	return g_str_has_suffix(path, ".o") && is_dated_back(path) && path_exists(source);
}

bool tree_is_stale_output(const char *path)
{
	if (!g_str_has_suffix(path, ".a") || !is_dated_back(path))
		return is_stale_object(path);

	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GPtrArray) neighbours = folder_list(folder);

	FOR_EACH_POINTER (char, neighbour, neighbours)
		if (is_stale_object(neighbour))
			return true;
	return false;
}

static void look_for_own_path(struct walk *walk, const struct entry *entry)
{
	const char *source = walk->project->source;

	if (!walk->found && !is_compiled(entry) &&
	    memmem(entry->data, entry->size_bytes, source, strlen(source)))
		walk->found = g_strdup(entry->path);
}

char *tree_find_own_path(const struct project *project)
{
	struct walk walk = {.project = project, .visit = look_for_own_path};

	walk_source(&walk);
	return walk.found;
}
