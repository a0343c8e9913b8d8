/* Decides what becomes of each name when a file is split. */
#pragma once

#include "splitter/source_facts.h"

/* Sets each symbol's fate, and says which functions stay together. */
void source_plan_decide(struct source_facts *facts);
