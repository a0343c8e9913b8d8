#include "common/site.h"

static void traced_function_clear(void *element)
{
	struct traced_function *function = element;

	g_free(function->symbol);
	g_free(function->callees);
}

GArray *traced_functions_new(void)
{
	GArray *functions = g_array_new(FALSE, TRUE, sizeof(struct traced_function));

	g_array_set_clear_func(functions, traced_function_clear);
	return functions;
}
