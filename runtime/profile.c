/* The runtime of a profiling build, which counts for the compiler's own profile-guided optimization.
 *
 * Left to themselves, compilers keep the counts in each process and write them at exit, so a worker that is
 * killed, calls _exit() or has dropped its privileges counts for nothing. Here all processes count in one
 * shared mapping of a file in SLICER_FOLDER. That folder exists only during training. */

#ifdef __clang__

/* clang can do that itself. */
const char __llvm_profile_filename[] = SLICER_FOLDER "/%c%m.profraw";

#else

#include "profile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define OWN_FOLDER SLICER_FOLDER "/" SLICER_FILE

/* gcc's counters were moved to the section that gates have in a traced build, which has its pages to itself.
 */
extern HIDDEN uint64_t __start_slicer_gates[], __stop_slicer_gates[];

/* libgcov must not write or clear the shared counters at exit, fork or exec. */
HIDDEN void __real___gcov_exit(void) __attribute__((weak));
HIDDEN void __wrap___gcov_exit(void), __gcov_dump(void), __gcov_reset(void);
HIDDEN pid_t __gcov_fork(void);

void __wrap___gcov_exit(void)
{
}

void __gcov_dump(void)
{
}

void __gcov_reset(void)
{
}

pid_t __gcov_fork(void)
{
	return fork();
}

/* Has libgcov write its files with each counter's place for a count. Slicer later puts the counts there, and
 * so needs to know next to nothing of their format. */
static void write_templates(void)
{
	char **users = environ, prefix[] = "GCOV_PREFIX=" OWN_FOLDER, *own[] = {prefix, NULL};

	for (uint64_t *counter = __start_slicer_gates; counter < __stop_slicer_gates; counter++)
		*counter = (uint64_t)COUNTER_MARK << 32 | (uint64_t)(counter - __start_slicer_gates);
	environ = own;
	if (__real___gcov_exit)
		__real___gcov_exit();
	environ = users;
}

/* syscall() is used because the program may give these names other meanings. */
static void attach(void)
{
	int saved_errno = errno;
	size_t size_bytes = (uintptr_t)__stop_slicer_gates - (uintptr_t)__start_slicer_gates;
	long file =
		syscall(SYS_openat, AT_FDCWD, OWN_FOLDER COUNTERS_SUFFIX, O_RDWR | O_CREAT | O_CLOEXEC, 0);

	if (file >= 0) {
		syscall(SYS_fchmod, file, DEFFILEMODE);
		if (syscall(SYS_mkdirat, AT_FDCWD, OWN_FOLDER, S_IRWXU) == 0)
			write_templates();
		/* Without its blocks, a full disk would fault the program. */
		if (posix_fallocate((int)file, 0, (off_t)size_bytes) == 0)
			(void)mmap(__start_slicer_gates, size_bytes, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_FIXED, (int)file, 0);
		syscall(SYS_close, file);
	}
	errno = saved_errno;
}

/* After gcc's own constructors, which have this priority and are linked first, and before the program's. */
__attribute__((used, section(".init_array.00100"))) static void (*attach_early)(void) = attach;

#endif
