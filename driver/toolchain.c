#include "driver/toolchain.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/each.h"
#include "common/files.h"
#include "common/process.h"
#include "driver/cache.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>
#include <unistd.h>

/* Well under the kernel's limit on a command line. */
enum { RESPONSE_FILE_FROM_BYTES = 1 << 17 };

/* A linker keeps a hardening property only if every object has it, so these claim all: x86's indirect
 * branch tracking and shadow stack, and AArch64's branch targets and signed returns. */
static const char GLUE_NOTES[] = ".section .note.GNU-stack,\"\",%progbits\n"
				 "#if defined __x86_64__ || defined __i386__\n"
				 "#define FEATURES 0xc0000002\n"
				 "#elif defined __aarch64__\n"
				 "#define FEATURES 0xc0000000\n"
				 "#endif\n"
				 "#ifdef FEATURES\n"
				 ".section .note.gnu.property,\"a\",%note\n"
				 ".balign __SIZEOF_POINTER__\n"
				 ".long 4, 8 + __SIZEOF_POINTER__, 5\n"
				 ".asciz \"GNU\"\n"
				 ".long FEATURES, 4, 3\n"
				 ".balign __SIZEOF_POINTER__\n"
				 "#endif\n";

void toolchain_fill_cache(const char *path, GPtrArray *arguments, const char *purpose)
{
	if (path_exists(path))
		return;

	g_autofree char *output = scratch_path(".out");
	g_autofree char *diagnostics = NULL;

	arguments_add(arguments, "-o", output, NULL);
	if (toolchain_run(arguments, &diagnostics) != 0)
		die("cannot %s:\n%s", purpose, diagnostics);

	g_autoptr(GBytes) bytes = file_read(output);

	file_write_bytes(path, bytes);
}

struct toolchain toolchain_identify(const struct build_settings *settings, const struct command *command)
{
	struct toolchain toolchain = {.settings = settings, .command = command};
	g_autoptr(GPtrArray) arguments = command_select(command, ROLE_TARGET);

	toolchain.key = file_hash_version(0, command->compiler);
	toolchain.slicer_key = file_hash_version(0, "/proc/self/exe");
	FOR_EACH_POINTER (char, argument, arguments)
		toolchain.key = hash_text(toolchain.key, argument);

	g_autofree char *path = cache_path(settings->state, toolchain.key, "macros");

	arguments_add(arguments, "-dM", "-E", "-x", "c", "/dev/null", NULL);
	toolchain_fill_cache(path, arguments, "ask the compiler for its target");

	g_autoptr(GBytes) bytes = file_read(path);
	const char *macros = g_bytes_get_data(bytes, NULL);

	toolchain.is_clang = strstr(macros, "#define __clang__ ");
	toolchain.is_x86_64 = strstr(macros, "#define __x86_64__ ") && strstr(macros, "#define __LP64__ ");
	return toolchain;
}

GPtrArray *toolchain_select(const struct toolchain *toolchain, enum role roles)
{
	GPtrArray *arguments = command_select(toolchain->command, roles);

	if (toolchain->is_clang)
		arguments_add(arguments, "-Qunused-arguments", NULL);
	return arguments;
}

int toolchain_run(const GPtrArray *arguments, char **diagnostics)
{
	size_t size_bytes = 0;

	FOR_EACH_POINTER (char, argument, arguments)
		size_bytes += strlen(argument) + 1;
	if (size_bytes < RESPONSE_FILE_FROM_BYTES)
		return process_run(arguments, NULL, NULL, diagnostics);

	g_autofree char *path = scratch_path(".rsp");
	g_autofree char *option = g_strconcat("@", path, NULL);
	g_autoptr(GPtrArray) brief = arguments_new();
	FILE *file = fopen(path, "we");

	if (!file || writeargv((char **)arguments->pdata + 1, file) != 0 || fclose(file) != 0)
		die("cannot write '%s'", path);
	arguments_add(brief, arguments->pdata[0], option, NULL);
	return process_run(brief, NULL, NULL, diagnostics);
}

char *toolchain_assemble_glue(const struct toolchain *toolchain, const char *text)
{
	g_autofree char *source = scratch_path(".S");
	/* Without a .file line, the temporary name would end up in the program's symbol table. */
	g_autofree char *whole = g_strconcat(".file \"slicer\"\n", text, GLUE_NOTES, NULL);
	char *object = cache_path(toolchain->settings->state, hash_text(toolchain->key, whole), "glue.o");
	g_autoptr(GPtrArray) arguments = toolchain_select(toolchain, ROLE_TARGET);

	file_write_text(source, whole);
	arguments_add(arguments, "-c", source, NULL);
	toolchain_fill_cache(object, arguments, "assemble Slicer's own code");
	return object;
}

char *toolchain_runtime(const struct toolchain *toolchain, const char *name, const char *first,
			const char *second)
{
	g_autofree char *source = support_path(name);
	uint64_t key = file_hash_version(hash_text(hash_text(toolchain->key, first), second), source);
	char *object = cache_path(toolchain->settings->state, key, "runtime.o");
	g_autoptr(GPtrArray) arguments = toolchain_select(toolchain, ROLE_TARGET);

	arguments_add(arguments, "-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fno-stack-protector", first,
		      second, "-c", "-x", "c", source, NULL);
	if (toolchain->is_x86_64)
		arguments_add(arguments, "-mgeneral-regs-only", "-mno-red-zone", NULL);
	toolchain_fill_cache(object, arguments, "compile Slicer's runtime");
	return object;
}
