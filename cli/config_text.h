/* Fills in the template of slicer.conf, so that config_read() gets back exactly what was put in. */
#pragma once

#include "cli/settings.h"

/* Turns on the line "#NAME = ..." of a key such as "train.url". Dies if no line can hold the value. */
void config_text_set(GString *text, const char *key, const char *value);
