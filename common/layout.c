#include "common/layout.h"

#include "common/each.h"

static void layout_free(void *element)
{
	struct layout *layout = element;

	g_ptr_array_unref(layout->units);
	g_array_unref(layout->curve);
	g_free(layout);
}

GPtrArray *layouts_new(void)
{
	return g_ptr_array_new_with_free_func(layout_free);
}

struct layout *layouts_find(const GPtrArray *layouts, const char *file)
{
	FOR_EACH_POINTER (struct layout, layout, layouts)
		if (layout->file == file)
			return layout;
	return NULL;
}
