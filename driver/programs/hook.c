/* Loaded into every program of a build with LD_PRELOAD. Whenever one of them starts gcc or clang, by any
 * name or path, Slicer's helper starts in its place:
 *
 *	FOLDER/helper compile FOLDER COMPILER ARG...
 *
 * FOLDER is the one that this library was loaded from. These functions run between vfork() and exec, so
 * they use the stack alone. */
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
/* A compiler cache would keep traced objects, and hand them to the user's next ordinary build. */
#define NO_CCACHE "CCACHE_DISABLE=1"

typedef int exec_function(const char *, char *const[], char *const[]);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *,
			   const posix_spawnattr_t *, char *const[], char *const[]);

static exec_function *real_execve, *real_execvpe;
static spawn_function *real_spawn, *real_spawnp;
static char hook[PATH_MAX], folder[PATH_MAX], helper[PATH_MAX + sizeof "/helper"];

__attribute__((constructor)) static void locate(void)
{
	Dl_info self;

	dladdr(hook, &self);
	snprintf(hook, sizeof hook, "%s", self.dli_fname);
	snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(hook, '/') - hook), hook);
	snprintf(helper, sizeof helper, "%s/helper", folder);
	real_execve = (exec_function *)dlsym(RTLD_NEXT, "execve");
	real_execvpe = (exec_function *)dlsym(RTLD_NEXT, "execvpe");
	real_spawn = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawn");
	real_spawnp = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawnp");
}

/* Matches gcc, x86_64-linux-gnu-gcc-12 and clang-14, but not gcc-ar or clang-tidy. */
static bool has_compiler_name(const char *name)
{
	static const char *const drivers[] = {"cc", "gcc", "clang", "c++", "g++", "clang++"};
	const char *end = name + strlen(name), *dash = strrchr(name, '-');

	if (dash && dash[1 + strspn(dash + 1, "0123456789.")] == '\0')
		end = dash;
	dash = memrchr(name, '-', (size_t)(end - name));
	name = dash ? dash + 1 : name;
	for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
		if (name + strlen(drivers[i]) == end && strncmp(name, drivers[i], strlen(drivers[i])) == 0)
			return true;
	return false;
}

/* A script or a cache that stands in front of a compiler is left to run: it will start the real one. */
static bool is_compiler(const char *path)
{
	char real[PATH_MAX], magic[4] = "";

	if (!realpath(path, real) || !has_compiler_name(strrchr(real, '/') + 1) || access(real, X_OK) != 0)
		return false;

	int descriptor = open(real, O_RDONLY | O_CLOEXEC);
	bool is_elf =
		read(descriptor, magic, sizeof magic) == sizeof magic && memcmp(magic, "\177ELF", 4) == 0;

	close(descriptor);
	return is_elf;
}

static const char *search_path(const char *name, char found[PATH_MAX])
{
	const char *path = getenv("PATH");

	if (strchr(name, '/'))
		return name;
	for (const char *at = path ? path : "/bin:/usr/bin";; at++) {
		int length = (int)strcspn(at, ":");

		snprintf(found, PATH_MAX, "%.*s/%s", length ? length : 1, length ? at : ".", name);
		if (access(found, X_OK) == 0)
			return found;
		at += length;
		if (!*at)
			return "";
	}
}

static size_t count_strings(char *const strings[])
{
	size_t count = 0;

	while (strings && strings[count])
		count++;
	return count;
}

struct launch {
	const char *path;
	char *const *arguments, *const *environment;
	bool searches;
	pid_t *child; /* with the next two, for posix_spawn() */
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
	bool spawns;
};

static const char *other_preloads(char *const environment[])
{
	for (; environment && *environment; environment++)
		if (strncmp(*environment, PRELOAD, strlen(PRELOAD)) == 0)
			return *environment + strlen(PRELOAD);
	return "";
}

/* Whatever environment was asked for, tools get the hook and the helper does not. */
static int launch_with_hook(const struct launch *launch, bool is_hooked)
{
	const char *others = other_preloads(launch->environment), *self = strstr(others, hook);
	char *preload = alloca(sizeof PRELOAD + strlen(others) + strlen(hook) + 1);
	size_t count = count_strings(launch->environment), kept = 0;
	char **environment = alloca((count + 3) * sizeof *environment);

	if (self && !is_hooked)
		sprintf(preload, PRELOAD "%.*s%s", (int)(self - others), others, self + strlen(hook));
	else
		sprintf(preload, PRELOAD "%s%s%s", others, *others && !self ? ":" : "",
			is_hooked && !self ? hook : "");
	for (size_t i = 0; i < count; i++)
		if (strncmp(launch->environment[i], PRELOAD, strlen(PRELOAD)) != 0 &&
		    strcmp(launch->environment[i], NO_CCACHE) != 0)
			environment[kept++] = launch->environment[i];
	environment[kept++] = preload;
	environment[kept++] = (char *)NO_CCACHE;
	environment[kept] = NULL;

	if (launch->spawns)
		return (launch->searches ? real_spawnp : real_spawn)(launch->child, launch->path,
								     launch->actions, launch->attributes,
								     launch->arguments, environment);
	return (launch->searches ? real_execvpe : real_execve)(launch->path, launch->arguments, environment);
}

static int launch_program(struct launch launch)
{
	char found[PATH_MAX];
	const char *path = launch.searches ? search_path(launch.path, found) : launch.path;
	size_t count = count_strings(launch.arguments);

	/* Another library's constructor may start a program before ours has run. */
	if (!real_execve)
		locate();
	if (!count || !is_compiler(path))
		return launch_with_hook(&launch, true);

	const char *start[] = {helper, "compile", folder, path};
	char **arguments = alloca(sizeof start + count * sizeof *arguments);

	memcpy(mempcpy(arguments, start, sizeof start), launch.arguments + 1, count * sizeof *arguments);
	launch.path = helper;
	launch.arguments = arguments;
	return launch_with_hook(&launch, false);
}

int execve(const char *path, char *const argv[], char *const envp[])
{
	return launch_program((struct launch){.path = path, .arguments = argv, .environment = envp});
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return launch_program(
		(struct launch){.path = file, .arguments = argv, .environment = envp, .searches = true});
}

int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int launch_list(exec_function *exec, const char *path, const char *first, va_list rest,
		       bool has_environment)
{
	va_list counted;
	size_t count = 1;

	va_copy(counted, rest);
	while (va_arg(counted, char *))
		count++;
	va_end(counted);

	char **arguments = alloca((count + 1) * sizeof *arguments);

	arguments[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		arguments[i] = va_arg(rest, char *);
	return exec(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_environment)                             \
	int name(const char *path, const char *arg, ...)                          \
	{                                                                         \
		va_list rest;                                                     \
		va_start(rest, arg);                                              \
		int result = launch_list(exec, path, arg, rest, has_environment); \
		va_end(rest);                                                     \
		return result;                                                    \
	}

#define DEFINE_SPAWN(name, searches)                                                                  \
	int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,        \
		 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])              \
	{                                                                                             \
		return launch_program(                                                                \
			(struct launch){path, argv, envp, searches, pid, file_actions, attrp, true}); \
	}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): one macro defines several. */
DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)
DEFINE_SPAWN(posix_spawn, false)
DEFINE_SPAWN(posix_spawnp, true)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
