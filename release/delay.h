/* Measures how long a live server is kept waiting, for a CPU or for the disk. */
#pragma once

#include "common/cleanup.h"

struct delay_meter;

/* `server` is as for live_server_find(). It is looked up again and again, so it may restart or end. */
struct delay_meter *delay_meter_new(const char *server);
void delay_meter_free(struct delay_meter *meter);
DEFINE_OWNED(delay_meter)

/* The time that its threads have waited since the last reading, as a share of the time that has passed. It
 * is above 1 when several waited at once. */
double delay_meter_read(struct delay_meter *meter);
