#pragma once
#include "driver/steps.h"
static inline bool split_make_object(struct compilation *work)
{
	return false;
}
static inline void split_keep_sources(struct compilation *work)
{
}
