/* The tracer runtime. Every traced executable and shared object links one copy.
 *
 * It is built by the user's compiler with SLICER_CHANNEL (the name of the collector's socket) and
 * SLICER_OWNER (who may listen there) defined. Asking over a socket needs no environment variable, open
 * descriptor or file permission, so it works after exec, chroot and a change of user. With nobody
 * listening, every gate stays shut and nothing here runs again. */
#include "arena.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(condition, 0)

#if defined __x86_64__ && defined __LP64__
/* Block tracers call from the middle of a function, where any register may be in use. A call that the
 * compiler saw would make the caller save them all, so it is hidden; that is safe under -mno-red-zone. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))
#define CALL_KEEPING_REGISTERS(function, argument) \
	__asm__ volatile("call " #function : : "D"(argument) : "cc", "memory")
#else
#define KEEPS_REGISTERS
#define CALL_KEEPING_REGISTERS(function, argument) function(argument)
#endif

/* For words that publish nothing else, where ordering would only cost time. */
#define LOAD(word) atomic_load_explicit(&(word), memory_order_relaxed)

extern HIDDEN _Atomic uint8_t __start_slicer_gates[], __stop_slicer_gates[];
extern HIDDEN const struct slicer_object __start_slicer_objects[], __stop_slicer_objects[];
extern HIDDEN const char slicer_file_name[], slicer_file_name_end[];

/* These two are exported, so that a process's files share one mapping and one sequence for each thread.
 * That also spares the loader's small reserve of static thread-local storage. */
struct slicer_arena *slicer_arena;
__attribute__((tls_model("initial-exec"))) __thread struct slicer_thread {
	uint32_t *next; /* in its chunk; the chunk is full when this is aligned to a chunk's size */
	uint32_t burst;
	uint32_t number;
} slicer_thread;

/* pthread_atfork() needs this, and a link with -nostartfiles lacks it. */
HIDDEN __attribute__((weak)) void *__dso_handle = &__dso_handle;

static uint32_t first_site;

INLINE uint32_t site_of(const _Atomic uint8_t *gate)
{
	return first_site + (uint32_t)(gate - __start_slicer_gates);
}

INLINE uint32_t thread_number(struct slicer_arena *arena)
{
	if (!slicer_thread.number)
		slicer_thread.number = ++arena->threads;
	return slicer_thread.number;
}

/* Fails unless the thread has room in a chunk of `burst`. A signal handler that runs in the middle of this
 * may have its events overwritten, and no worse. */
INLINE bool event_append(uint32_t burst, uint32_t site)
{
	if (RARELY(slicer_thread.burst != burst))
		return false;

	uint32_t *next = slicer_thread.next;

	if (RARELY((uintptr_t)next % (CHUNK_WORDS * sizeof *next) == 0))
		return false;
	*next = site + 1;
	slicer_thread.next = next + 1;
	return true;
}

/* At the limit, this ends the burst and fails. Workers can write the arena, so nothing read from it is
 * trusted to be in range. */
INLINE bool chunk_claim(struct slicer_arena *arena, uint32_t burst)
{
	uint32_t index = arena->claimed;

	do {
		if ((int32_t)(arena->limit - index) <= 0) {
			atomic_compare_exchange_strong(&arena->burst, &burst, 0);
			return false;
		}
	} while (!atomic_compare_exchange_weak(&arena->claimed, &index, index + 1));

	uint32_t *chunk = arena->ring[index % RING_CHUNKS];

	chunk[0] = thread_number(arena);
	slicer_thread.next = chunk + 1;
	slicer_thread.burst = burst;
	return true;
}

/* Threads that share a stripe may lose a tick, which costs less than a locked instruction. */
INLINE void clock_tick(struct slicer_arena *arena)
{
	_Atomic uint32_t *ticks = &arena->clock[thread_number(arena) % CLOCK_STRIPES].ticks;

	atomic_store_explicit(ticks, LOAD(*ticks) + 1, memory_order_relaxed);
}

/* Fails unless the gate is just open. */
INLINE bool gate_shut(struct slicer_arena *arena, _Atomic uint8_t *gate)
{
	uint8_t open = GATE_OPEN;

	if (*gate != open || !atomic_compare_exchange_strong(gate, &open, GATE_SHUT))
		return false;
	/* The collector may have opened the gates since they were read. */
	if (arena->burst)
		*gate |= GATE_OPEN;
	return true;
}

HIDDEN KEEPS_REGISTERS void slicer_hit(_Atomic uint8_t *gate);
HIDDEN KEEPS_REGISTERS void slicer_hit_slowly(_Atomic uint8_t *gate);

HIDDEN KEEPS_REGISTERS void slicer_hit_slowly(_Atomic uint8_t *gate)
{
	struct slicer_arena *arena = slicer_arena;
	uint32_t site = site_of(gate);
	uint32_t burst = arena->burst;

	/* In this order, a phase that begins meanwhile is either noted now or leaves the gate new. */
	if (*gate & GATE_NEW) {
		*gate &= (uint8_t)~GATE_NEW;
		arena->phases[site] |= (uint8_t)arena->phase_bit;
	}
	if (burst) {
		if (!event_append(burst, site) && chunk_claim(arena, burst))
			event_append(burst, site);
	} else if (!gate_shut(arena, gate)) {
		/* It is a clock, or a block that is shut itself and was recorded by a clock's tracer. */
		clock_tick(arena);
	}
}

/* Nearly every event of a burst ends here, with few registers saved and nothing shared written. */
HIDDEN KEEPS_REGISTERS void slicer_hit(_Atomic uint8_t *gate)
{
	if (RARELY((LOAD(*gate) & GATE_NEW) || !event_append(LOAD(slicer_arena->burst), site_of(gate))))
		CALL_KEEPING_REGISTERS(slicer_hit_slowly, gate);
}

static void leave_parents_chunk(void)
{
	slicer_thread = (struct slicer_thread){0};
}

/* From here on, syscall() is used because the program may give names such as "connect" other meanings. */
static bool collector_connect(long channel)
{
	struct sockaddr_un address = {AF_UNIX, "\0" SLICER_CHANNEL};
	struct ucred peer = {.uid = (uid_t)-1};
	socklen_t peer_bytes = sizeof peer;

	return syscall(SYS_connect, channel, &address, sizeof address.sun_family + sizeof SLICER_CHANNEL) ==
		       0 &&
	       syscall(SYS_getsockopt, channel, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) == 0 &&
	       (peer.uid == SLICER_OWNER || peer.uid == 0);
}

static bool hello_send(long channel, size_t gate_bytes)
{
	struct slicer_hello hello = {
		.version = ARENA_VERSION,
		.name_bytes = (uint32_t)((uintptr_t)slicer_file_name_end - (uintptr_t)slicer_file_name),
		.object_count =
			(uint32_t)(((uintptr_t)__stop_slicer_objects - (uintptr_t)__start_slicer_objects) /
				   sizeof(struct slicer_object)),
		.gate_bytes = (uint32_t)gate_bytes,
		.table_offset = (int32_t)((intptr_t)__start_slicer_objects - (intptr_t)__start_slicer_gates),
	};
	struct iovec parts[] = {
		{&hello, sizeof hello},
		{(void *)slicer_file_name, hello.name_bytes},
		{(void *)__start_slicer_objects, hello.object_count * sizeof(struct slicer_object)},
	};
	struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};

	return syscall(SYS_sendmsg, channel, &message, MSG_NOSIGNAL) > 0;
}

/* Returns the arena's descriptor, or -1. */
static int answer_receive(long channel)
{
	union {
		char bytes[CMSG_SPACE(sizeof(int))];
		struct cmsghdr header;
	} control = {{0}};
	struct iovec part = {&first_site, sizeof first_site};
	struct msghdr message = {
		.msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
	long received = 0;

	do
		received = syscall(SYS_recvmsg, channel, &message, MSG_CMSG_CLOEXEC);
	while (received < 0 && errno == EINTR);
	return received == sizeof first_site && message.msg_controllen ? *(int *)CMSG_DATA(&control.header)
								       : -1;
}

static void arena_map(int descriptor, size_t gate_bytes)
{
	int access = PROT_READ | PROT_WRITE;

	if (!slicer_arena) {
		void *mapped = mmap(NULL, sizeof *slicer_arena, access, MAP_SHARED, descriptor, 0);

		if (mapped == MAP_FAILED)
			return;
		slicer_arena = mapped;
	}
	pthread_atfork(NULL, NULL, leave_parents_chunk);
	/* The link is checked to leave the gates alone on their pages. This call opens them. */
	(void)mmap(__start_slicer_gates, gate_bytes, access, MAP_SHARED | MAP_FIXED, descriptor,
		   (off_t)(offsetof(struct slicer_arena, gates) + first_site));
}

static void attach(void)
{
	int saved_errno = errno;
	size_t gate_bytes = (uintptr_t)__stop_slicer_gates - (uintptr_t)__start_slicer_gates;
	long channel = syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int descriptor =
		collector_connect(channel) && hello_send(channel, gate_bytes) ? answer_receive(channel) : -1;

	if (descriptor >= 0) {
		arena_map(descriptor, gate_bytes);
		syscall(SYS_close, descriptor);
	}
	syscall(SYS_close, channel);
	errno = saved_errno;
}

/* Ahead of the program's own constructors, whose priorities start at 101. */
__attribute__((used, section(".init_array.00001"))) static void (*attach_first)(void) = attach;
