/* Priority decides who runs first, but a build still fills caches, memory and disk queues. So the job is
 * also paused while the server waits clearly more than it does without the job. Each pause shows how much
 * that is, and a server that is merely overloaded soon causes no more of them. */
#include "release/protect.h"

#include "common/diag.h"
#include "release/delay.h"
#include "release/live_server.h"
#include "release/restraint.h"

#include <fcntl.h>
#include <linux/ioprio.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	/* The job runs between any two pauses, so it keeps a third of the time. */
	RUN_US = 100000,
	PAUSE_US = 200000,
	SESSIONS_US = 300000, /* between searches for new sessions */
	RUN_PER_COST = 50,    /* with many processes to read, checks get rarer rather than take over 2% */
	LOWEST_NICE = 19,
};

/* The server suffers when its delay is above the usual one by both this factor and this share of the time. */
static const double TOLERATED_FACTOR = 1.25, TOLERATED_DELAY = 0.01;
/* The weight of a new reading in the usual delay. */
static const double LEARNING_RATE = 0.25;

struct protector {
	struct delay_meter *meter;
	double usual_delay;
	int64_t next_check_us, next_sessions_us, paused_us;
};

struct protector *protector_new(const char *server)
{
	g_autoptr(GError) error = NULL;

	if (!live_server_find(server, &error))
		die("cannot protect the server: %s", error->message);

	struct protector *protector = g_new0(struct protector, 1);

	protector->meter = delay_meter_new(server);
	return protector;
}

void protector_free(struct protector *protector)
{
	delay_meter_free(protector->meter);
	g_free(protector);
}

void protect_lower_priority(void)
{
	int badness = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	G_GNUC_UNUSED ssize_t written = write(badness, "1000", 4);

	close(badness);
	/* Only a session of its own can be lowered by restrain_sessions(). */
	setsid();
	setpriority(PRIO_PROCESS, 0, LOWEST_NICE);
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
	syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

static void learn_usual_delay(struct protector *protector, double delay)
{
	protector->usual_delay += LEARNING_RATE * (delay - protector->usual_delay);
}

static void pause_if_suffering(struct protector *protector, pid_t stage)
{
	double delay = delay_meter_read(protector->meter);

	if (delay > protector->usual_delay * TOLERATED_FACTOR + TOLERATED_DELAY) {
		restrain_for(stage, PAUSE_US);
		protector->paused_us += PAUSE_US;
		learn_usual_delay(protector, delay_meter_read(protector->meter));
	} else if (delay < protector->usual_delay) {
		/* Or one bad moment would end the pauses for good. */
		learn_usual_delay(protector, delay);
	}
}

void protector_poll(struct protector *protector, pid_t stage)
{
	int64_t now_us = g_get_monotonic_time();

	if (now_us < protector->next_check_us)
		return;

	int64_t start_cost_us = process_cpu_us();

	if (now_us >= protector->next_sessions_us) {
		restrain_sessions(stage);
		protector->next_sessions_us = now_us + SESSIONS_US;
	}
	pause_if_suffering(protector, stage);

	int64_t cost_us = process_cpu_us() - start_cost_us;

	protector->next_check_us = g_get_monotonic_time() + MAX(RUN_US, cost_us * RUN_PER_COST);
}

int64_t protector_paused_ms(const struct protector *protector)
{
	return protector->paused_us / 1000;
}
