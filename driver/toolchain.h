/* What a command's compiler is, and running it on Slicer's behalf. */
#pragma once

#include "driver/build_settings.h"
#include "driver/command.h"

struct toolchain {
	const struct build_settings *settings;
	const struct command *command;
	uint64_t key;        /* changes with the compiler and its target */
	uint64_t slicer_key; /* changes with Slicer itself */
	bool is_clang, is_x86_64;
};

struct toolchain toolchain_identify(const struct build_settings *settings, const struct command *command);

/* As command_select(), for a step that may not use every option. */
GPtrArray *toolchain_select(const struct toolchain *toolchain, enum role roles);

/* As process_run() in this folder, with no limit on the length of the command. */
int toolchain_run(const GPtrArray *arguments, char **diagnostics);

/* Assembles Slicer's own `text`, after preprocessing it, and returns the object's path. The object asks for
 * no executable stack and withdraws none of the program's hardening. */
char *toolchain_assemble_glue(const struct toolchain *toolchain, const char *text);

/* The path of one of the runtimes, compiled for this toolchain with two definitions. */
char *toolchain_runtime(const struct toolchain *toolchain, const char *name, const char *first,
			const char *second);

/* Runs a step of Slicer's own whose output is the cache entry `path`, unless that exists. */
void toolchain_fill_cache(const char *path, GPtrArray *arguments, const char *purpose);
