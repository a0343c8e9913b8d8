#include "driver/sandbox.h"

#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/scratch_server.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void check(long result, const char *action, const char *path)
{
	if (result < 0)
		die("cannot %s '%s': %s", action, path, g_strerror(errno));
}

static void write_proc(const char *path, const char *text)
{
	int descriptor = open(path, O_WRONLY | O_CLOEXEC);

	check(write(descriptor, text, strlen(text)), "write", path);
	close(descriptor);
}

/* Root needs no user namespace, and must have none: its servers switch to other users. */
static void make_mounts_private(void)
{
	g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
	g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());
	bool is_root = geteuid() == 0;

	check(unshare(CLONE_NEWNS | (is_root ? 0 : CLONE_NEWUSER)), "get private mounts of", "/");
	if (!is_root) {
		write_proc("/proc/self/setgroups", "deny");
		write_proc("/proc/self/uid_map", users);
		write_proc("/proc/self/gid_map", groups);
	}
	check(mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL), "get private mounts of", "/");
}

/* A handle on a folder as it is now, whatever is mounted over its path later. */
static int folder_hold(const char *path)
{
	int descriptor = open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);

	check(descriptor, "mount", path);
	return descriptor;
}

static void folder_mount(int descriptor, const char *path)
{
	check(move_mount(descriptor, "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH), "mount over", path);
	close(descriptor);
}

static void add_folder(GPtrArray *folders, const char *path)
{
	g_autofree char *real = realpath(path, NULL);

	if (real && !g_ptr_array_find_with_equal_func(folders, real, g_str_equal, NULL))
		arguments_add(folders, real, NULL);
}

static GPtrArray *list_temporary_folders(void)
{
	GPtrArray *folders = arguments_new();

	add_folder(folders, "/tmp");
	add_folder(folders, "/var/tmp");
	add_folder(folders, g_get_tmp_dir());
	return folders;
}

/* What a build writes to a temporary folder vanishes with it, so an install prefix there stays clean too.
 * Where the kernel refuses an overlay, the folder stays as it is. */
static void overlay_folder(const char *folder, const char *layers)
{
	g_autofree char *upper = g_strconcat(layers, "/upper", NULL);
	g_autofree char *work = g_strconcat(layers, "/work", NULL);

	check(chdir(folder), "enter", folder);
	check(mount("tmpfs", layers, "tmpfs", 0, NULL), "mount over", layers);
	folder_make(upper);
	folder_make(work);
	check(chmod(upper, ACCESSPERMS | S_ISVTX), "prepare", upper);

	g_autofree char *options = g_strdup_printf("lowerdir=.,upperdir=%s,workdir=%s", upper, work);

	if (mount("overlay", folder, "overlay", 0, options) != 0)
		folder_mount(folder_hold(folder), folder);
}

static void set_writable(const char *path, bool is_writable)
{
	struct mount_attr change = {.attr_set = is_writable ? 0 : MOUNT_ATTR_RDONLY,
				    .attr_clr = is_writable ? MOUNT_ATTR_RDONLY : 0};

	/* A mount that was read-only to begin with stays so. */
	if (mount_setattr(AT_FDCWD, path, is_writable ? 0 : AT_RECURSIVE, &change, sizeof change) != 0 &&
	    !is_writable)
		check(-1, "protect", path);
}

static void mount_for_build(const struct sandbox *sandbox)
{
	g_autoptr(GPtrArray) writable = list_temporary_folders();
	g_autofree char *layers = g_build_filename(sandbox->scratch, "layers", NULL);
	g_autofree char *state = g_build_filename(sandbox->scratch, "state", NULL);
	int held_tree = folder_hold(sandbox->tree), held_state = folder_hold(sandbox->state);

	folder_make(layers);
	FOR_EACH_POINTER (char, folder, writable)
		overlay_folder(folder, layers);
	if (path_exists(g_get_user_cache_dir())) {
		add_folder(writable, g_get_user_cache_dir());
		folder_mount(folder_hold(g_get_user_cache_dir()), writable->pdata[writable->len - 1]);
	}
	folder_mount(held_state, state);
	/* An overlay hides the mounts below its folder, and the source may lie in one. */
	folder_make(sandbox->source);
	folder_mount(held_tree, sandbox->source);

	arguments_add(writable, state, sandbox->source, "/dev", "/dev/shm", "/proc", NULL);
	set_writable("/", false);
	FOR_EACH_POINTER (char, folder, writable)
		set_writable(folder, true);
}

/* The copy would hide the scratch server where the state lies inside the source. */
static void mount_for_run(const struct sandbox *sandbox)
{
	g_autofree char *server = g_build_filename(sandbox->state, SCRATCH_SERVER_NAME, NULL);
	bool is_probe = g_str_equal(sandbox->tree, sandbox->state);
	bool is_hidden = !is_probe && path_below(server, sandbox->source) && path_exists(server);
	int held_server = is_hidden ? folder_hold(server) : -1;

	folder_mount(folder_hold(sandbox->tree), sandbox->source);
	if (is_hidden) {
		folder_make(server);
		folder_mount(held_server, server);
	}
}

static long landlock_version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool sandbox_confines_unmounted(void)
{
	/* Version 1 forbids every rename between folders, which builds need. */
	return landlock_version() >= 2;
}

/* Without a mount the source is in plain view, so no folder above it may be writable. */
static void confine_unmounted(const struct sandbox *sandbox)
{
	enum { TRUNCATE_SINCE = 3, ACCESS_TRUNCATE = 1 << 14 };
	struct landlock_ruleset_attr rules = {
		LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
		LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
		LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM |
		LANDLOCK_ACCESS_FS_REFER | (landlock_version() >= TRUNCATE_SINCE ? ACCESS_TRUNCATE : 0)};
	long ruleset = syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
	g_autoptr(GPtrArray) writable = list_temporary_folders();

	add_folder(writable, g_get_user_cache_dir());
	arguments_add(writable, sandbox->state, sandbox->scratch, "/dev", NULL);
	FOR_EACH_POINTER (char, folder, writable) {
		struct landlock_path_beneath_attr rule = {rules.handled_access_fs,
							  open(folder, O_PATH | O_CLOEXEC)};

		if (!path_below(sandbox->source, folder))
			check(syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
			      "allow writes to", folder);
		close(rule.parent_fd);
	}
	g_setenv("TMPDIR", sandbox->scratch, TRUE);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	check(syscall(SYS_landlock_restrict_self, ruleset, 0), "protect", "/");
	close((int)ruleset);
}

void sandbox_enter(const struct sandbox *sandbox)
{
	const char *root = sandbox->is_mounted ? sandbox->source : sandbox->tree;

	if (sandbox->is_mounted)
		make_mounts_private();
	if (sandbox->is_mounted && sandbox->is_build)
		mount_for_build(sandbox);
	else if (sandbox->is_mounted)
		mount_for_run(sandbox);
	else if (sandbox->is_build && sandbox_confines_unmounted())
		confine_unmounted(sandbox);
	check(chdir(root), "enter", root);
	g_setenv("PWD", root, TRUE);
}
