#include "release/durable.h"

#include "common/diag.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void durable_sync_name(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (descriptor < 0 || fsync(descriptor) != 0)
		die("cannot flush the folder '%s': %s", folder, g_strerror(errno));
	close(descriptor);
}

static void make_folders_above(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (path_exists(folder))
		return;
	make_folders_above(folder);
	folder_make(folder);
	durable_sync_name(folder);
}

void durable_write(const char *path, const void *data, size_t size_bytes, mode_t mode)
{
	g_autoptr(GError) error = NULL;

	make_folders_above(path);
	if (!g_file_set_contents_full(path, data, (gssize)size_bytes,
				      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, (int)mode,
				      &error))
		die("cannot write '%s': %s", path, error->message);
}
