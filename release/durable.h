/* Writes that survive a crash of the machine. Each dies with the file's name and the cause. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Makes the folders above `path`. The file appears whole or not at all. */
void durable_write(const char *path, const void *data, size_t size_bytes, mode_t mode);

/* Flushes the folder that holds `path`, and with it a new name or a rename. */
void durable_sync_name(const char *path);
