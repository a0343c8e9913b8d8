#include "release/forked_stage.h"

#include "common/diag.h"
#include "common/process.h"
#include "driver/project.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A stage tells its parent a series of JSON objects, each with a note, an error or the result. They go
 * through memory, so a full disk loses none. */
static int channel;

static void tell(const char *kind, json_t *value)
{
	json_auto_t *message = json_pack("{so}", kind, value);

	json_dumpfd(message, channel, 0);
}

static void tell_diagnostic(bool is_fatal, const char *message)
{
	tell(is_fatal ? "error" : "note", json_text(message));
}

G_NORETURN static void be_stage(const struct stages *stages, const struct stage *stage, const void *data,
				pid_t parent)
{
	g_autofree char *name = g_strconcat("slicer ", stage->name, NULL);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	prctl(PR_SET_NAME, name);
	if (stages->protector && !stage->is_live)
		protect_lower_priority();
	diag_divert(tell_diagnostic);
	tell("result", stage->work(data));
	progress_clear();
	exit(EXIT_SUCCESS);
}

/* Returns its status as a shell would; -1 if it had to be killed. */
static int await_stage(const struct stages *stages, const struct stage *stage, pid_t child)
{
	int64_t deadline_us = g_get_monotonic_time() + stages->limit_s * G_USEC_PER_SEC;
	int status = 0;

	while (TEMP_FAILURE_RETRY(waitpid(child, &status, stage->is_live ? 0 : WNOHANG)) == 0) {
		if (g_get_monotonic_time() > deadline_us) {
			kill(child, SIGKILL);
			TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
			return -1;
		}
		if (stages->protector)
			protector_poll(stages->protector, child);
		g_usleep(PROTECT_POLL_MS * 1000UL);
	}
	return process_exit_status(status);
}

/* Returns the last of each kind of message, and passes the notes on. */
static json_t *read_channel(struct stages *stages)
{
	json_t *told = json_object();

	lseek(channel, 0, SEEK_SET);
	for (json_t *message = NULL; (message = json_loadfd(channel, JSON_DISABLE_EOF_CHECK, NULL));) {
		json_array_append(stages->notes, json_object_get(message, "note"));
		json_object_update_new(told, message);
	}
	close(channel);
	return told;
}

static char *describe_failure(const struct stages *stages, const json_t *told, int status)
{
	if (status < 0)
		return g_strdup_printf("it ran past the time limit of %" PRId64 " s; see --time-limit",
				       stages->limit_s);
	return json_object_get(told, "error") ? g_strdup(json_get_text(told, "error"))
					      : g_strdup_printf("it ended with status %d", status);
}

json_t *stage_run(struct stages *stages, const struct stage *stage, const void *data)
{
	pid_t parent = getpid(),
	      child = (channel = memfd_create("slicer-stage", MFD_CLOEXEC)) < 0 ? -1 : fork();

	if (child < 0)
		die("cannot start the stage '%s': %s", stage->name, g_strerror(errno));
	if (child == 0)
		be_stage(stages, stage, data, parent);

	int status = await_stage(stages, stage, child);
	json_auto_t *told = read_channel(stages);

	project_await_jobs(STATE_FOLDER);
	if (status == 0)
		return json_incref(json_object_get(told, "result"));
	g_free(stages->error);
	stages->failed_name = stage->name;
	stages->error = describe_failure(stages, told, status);
	return NULL;
}
