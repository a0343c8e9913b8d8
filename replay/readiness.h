/* Telling from outside when a server has finished starting. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct readiness {
	pid_t ancestor; /* of all the server's processes */
	guint64 activity;
	gint64 active_at_us;
};

struct server_state {
	bool listens;    /* on a TCP or Unix socket */
	gint64 quiet_us; /* since any of its processes last ran, began or ended */
};

/* Call it again and again; `readiness` starts as zeros besides its ancestor. */
struct server_state readiness_poll(struct readiness *readiness);
