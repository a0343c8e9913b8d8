#include "release/swap.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "release/durable.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MARK ".slicer-"
#define ACCESS_LIST "system.posix_acl_access"

enum { SWITCH_MODE = 0755 };

static const char *const side_names[SWAP_SIDES] = {"old", "new"};

static char *sibling(const char *live, const char *role)
{
	const char *name = path_name(live);

	return g_strdup_printf("%.*s.%s" MARK "%s", (int)(name - live), live, name, role);
}

char *swap_resolve(const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	const char *name = real ? path_name(real) : "";
	const char *mark = name[0] == '.' ? g_strrstr(name + 1, MARK) : NULL;

	return mark ? g_strdup_printf("%.*s%.*s", (int)(name - real), real, (int)(mark - name - 1), name + 1)
		    : g_steal_pointer(&real);
}

static const char *live_path(const struct release *release, unsigned index)
{
	return g_array_index(release->files, struct release_file, index).live;
}

static char *switch_path(const struct release *release, const char *entry)
{
	g_autofree char *folder = sibling(live_path(release, 0), "switch");

	return g_build_filename(folder, entry, NULL);
}

static char *switch_link(const struct release *release, const char *entry, unsigned index)
{
	g_autofree char *folder = switch_path(release, entry);

	return g_strdup_printf("%s/%u", folder, index);
}

/* These two vouch for the old contents, and would get the new ones refused. */
static bool is_signature(const char *attribute)
{
	return g_str_equal(attribute, "security.ima") || g_str_equal(attribute, "security.evm");
}

static bool copy_attributes(const char *from, int to)
{
	g_autofree char *names = g_malloc(XATTR_LIST_MAX);
	g_autofree char *value = g_malloc(XATTR_SIZE_MAX);
	ssize_t names_bytes = listxattr(from, names, XATTR_LIST_MAX);

	if (names_bytes < 0)
		return errno == ENOTSUP;
	/* The folder may have lent the new file an access list that the old one lacks. */
	fremovexattr(to, ACCESS_LIST);
	for (const char *name = names; name < names + names_bytes; name += strlen(name) + 1) {
		ssize_t value_bytes = getxattr(from, name, value, XATTR_SIZE_MAX);

		if (!is_signature(name) &&
		    (value_bytes < 0 || fsetxattr(to, name, value, value_bytes, 0) != 0))
			return false;
	}
	return true;
}

static bool copy_contents(const char *from, int to)
{
	g_autoptr(GBytes) bytes = file_read(from);
	size_t left_bytes = 0;
	const char *data = bytes ? g_bytes_get_data(bytes, &left_bytes) : NULL;

	for (ssize_t written = 0; left_bytes; data += written, left_bytes -= written)
		if ((written = write(to, data, left_bytes)) < 0)
			return false;
	return bytes;
}

/* Writing and changing the owner both drop capabilities and set-user-id bits, so those come last. Returns
 * what could not be done, with errno set, or NULL. */
static const char *fill_new_side(const struct release_file *file, int descriptor)
{
	struct stat status;

	if (descriptor < 0 || !copy_contents(file->copy, descriptor))
		return "write beside";
	if (stat(file->live, &status) != 0 || fchown(descriptor, status.st_uid, status.st_gid) != 0)
		return "keep the owner of";
	if (!copy_attributes(file->live, descriptor))
		return "keep the capabilities and attributes of";
	if (fchmod(descriptor, status.st_mode & ALLPERMS) != 0)
		return "keep the mode of";
	return fsync(descriptor) != 0 ? "write beside" : NULL;
}

G_NORETURN static void give_up(const struct release *release, const char *action, const char *path)
{
	const char *cause = g_strerror(errno);

	swap_clean(release);
	die("cannot %s '%s': %s; the live files are unchanged", action, path, cause);
}

static void prepare_file(const struct release *release, const struct release_file *file)
{
	g_autofree char *old = sibling(file->live, side_names[SWAP_OLD]);
	g_autofree char *new = sibling(file->live, side_names[SWAP_NEW]);
	int descriptor = open(new, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	const char *failure = fill_new_side(file, descriptor);

	if (failure)
		give_up(release, failure, file->live);
	close(descriptor);
	if (link(file->live, old) != 0)
		give_up(release, "link to", file->live);
	durable_sync_name(new);
}

/* The server's user must be able to follow the links, whatever our umask. */
static void make_switch_folder(const struct release *release, const char *entry)
{
	g_autofree char *folder = switch_path(release, entry);

	if (mkdir(folder, SWITCH_MODE) != 0 || chmod(folder, SWITCH_MODE) != 0)
		give_up(release, "make", folder);
}

static void prepare_switch_side(const struct release *release, const char *side)
{
	make_switch_folder(release, side);
	for (unsigned i = 0; i < release->files->len; i++) {
		g_autofree char *contents = sibling(live_path(release, i), side);
		g_autofree char *path = switch_link(release, side, i);

		if (symlink(contents, path) != 0)
			give_up(release, "make", path);
		if (i + 1 == release->files->len)
			durable_sync_name(path);
	}
}

static void prepare_switch(const struct release *release)
{
	g_autofree char *folder = switch_path(release, NULL);
	g_autofree char *current = switch_path(release, "current");

	make_switch_folder(release, NULL);
	for (enum swap_side side = 0; side < SWAP_SIDES; side++)
		prepare_switch_side(release, side_names[side]);
	if (symlink(side_names[SWAP_OLD], current) != 0)
		give_up(release, "make", current);
	durable_sync_name(current);
	durable_sync_name(folder);
}

static void check_file(const struct release_file *file)
{
	struct stat status;

	if (lstat(file->live, &status) != 0 || !S_ISREG(status.st_mode))
		die("cannot replace '%s': it is no longer a regular file", file->live);
	if (file_digest(file->copy) != file->digest)
		die("cannot use '%s': it is missing or damaged", file->copy);
}

void swap_prepare(const struct release *release)
{
	FOR_EACH (struct release_file, file, release->files)
		check_file(file);
	swap_clean(release);
	FOR_EACH (struct release_file, file, release->files)
		prepare_file(release, file);
	if (release->files->len > 1)
		prepare_switch(release);
}

static int link_followed(const char *from, const char *to)
{
	return linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

/* Puts a link to `destination` in the place of `path`. */
static void replace(const char *path, int (*make_link)(const char *, const char *), const char *destination)
{
	g_autofree char *next = sibling(path, "next");

	unlink(next);
	if (make_link(destination, next) != 0 || rename(next, path) != 0)
		die("cannot replace '%s': %s; the live files are whole, and the next deployment or rollback "
		    "will finish this one",
		    path, g_strerror(errno));
	durable_sync_name(path);
}

void swap_settle(const struct release *release)
{
	for (unsigned i = 0; i < release->files->len; i++) {
		const char *live = live_path(release, i);
		g_autofree char *destination = g_file_read_link(live, NULL);

		if (destination && strstr(destination, MARK))
			replace(live, link_followed, destination);
	}
}

static void turn_switch(const struct release *release, enum swap_side side)
{
	g_autofree char *current = switch_path(release, "current");

	for (unsigned i = 0; i < release->files->len; i++) {
		g_autofree char *way = switch_link(release, "current", i);

		replace(live_path(release, i), symlink, way);
	}
	replace(current, symlink, side_names[side]);
	swap_settle(release);
}

void swap_turn(const struct release *release, enum swap_side side)
{
	g_autofree char *contents = sibling(live_path(release, 0), side_names[side]);

	if (release->files->len > 1)
		turn_switch(release, side);
	else
		replace(live_path(release, 0), link_followed, contents);
}

void swap_clean(const struct release *release)
{
	const char *const roles[] = {"switch", "next", side_names[SWAP_OLD], side_names[SWAP_NEW]};

	FOR_EACH (struct release_file, file, release->files)
		for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
			g_autofree char *path = sibling(file->live, roles[i]);

			path_remove(path);
		}
}
