/* A stand-in for a live server. Without an argument it runs usual() once and ends; with one, it does this
 * until it is killed:
 *   usual, novel   runs that function
 *   library        fills memory in libc
 *   kernel         faults fresh pages in
 *   idle           sleeps
 *   thread, forks  runs novel() in a thread, or in short-lived children, once the file "go" exists
 *   PATH           runs spin() of that shared object
 * It makes the file "ready" first. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned sink;
char block[1 << 20];

__attribute__((noipa)) void usual(void)
{
	for (int i = 0; i < 100000; i++)
		sink += i;
}

__attribute__((noipa)) void novel(void)
{
	for (int i = 0; i < 3000000; i++)
		sink ^= i;
}

static void library(void)
{
	memset(block, sink, sizeof block);
}

static void kernel(void)
{
	munmap(mmap(0, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), 1 << 20);
}

static void idle(void)
{
	pause();
}

static void await_go(void)
{
	while (access("go", F_OK))
		usleep(10000);
}

static void *repeat(void *work)
{
	for (;;)
		((void (*)(void))work)();
}

static void thread(void)
{
	pthread_t id;

	await_go();
	pthread_create(&id, 0, repeat, novel);
	pause();
}

static void forks(void)
{
	await_go();
	if (!fork()) {
		novel();
		_exit(0);
	}
	wait(0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void *work;
	} modes[] = {{"usual", usual}, {"novel", novel},   {"library", library}, {"kernel", kernel},
		     {"idle", idle},   {"thread", thread}, {"forks", forks}};
	void *work = 0;

	if (argc < 2) {
		usual();
		return 0;
	}
	for (unsigned i = 0; i < sizeof modes / sizeof *modes; i++)
		if (!strcmp(argv[1], modes[i].name))
			work = modes[i].work;
	if (!work)
		work = dlsym(dlopen(argv[1], RTLD_NOW), "spin");
	close(creat("ready", 0644));
	repeat(work);
}
