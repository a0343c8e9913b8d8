/* usage: prog HOW
 * Four workers each call work() 5,000 times, in the way that HOW names. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4, CALLS = 5000, NOBODY = 65534 };

__attribute__((noinline)) void work(void) { __asm__ volatile(""); }

static void *work_all(void *unused)
{
	for (int i = 0; i < CALLS; i++)
		work();
	return unused;
}

static void run_threads(void)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		pthread_create(&threads[i], NULL, work_all, NULL);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
}

static void be_worker(const char *how, int keep)
{
	if (strstr(how, "setuid") && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
		_exit(1);
	if (strstr(how, "exec"))
		execve("/proc/self/exe", (char *[]){"prog", "alone", NULL}, (char *[]){NULL});
	if (strstr(how, "daemon") && daemon(0, 0) != 0)
		_exit(1);
	for (int descriptor = 0; descriptor < 256; descriptor++)
		if (descriptor != keep)
			close(descriptor);
	if (!strstr(how, "exec"))
		work_all(NULL);
	if (strstr(how, "kill"))
		raise(SIGKILL);
	_exit(0);
}

/* The pipe closes when the last worker is gone, daemon or not. */
static int run_processes(const char *how)
{
	int ends[2];

	if (pipe(ends) != 0)
		return 1;
	for (int i = 0; i < WORKERS; i++)
		if (fork() == 0)
			be_worker(how, ends[1]);
	close(ends[1]);
	return read(ends[0], &(char){0}, 1);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "alone") == 0)
		work_all(NULL);
	else if (strcmp(argv[1], "threads") == 0)
		run_threads();
	else
		return run_processes(argv[1]);
	return 0;
}
