/* Any bytes get either tracers or an error, and never a crash, a leak or a hang. */
#include "common/site.h"
#include "instrumenter/function_tracers.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes);

/* The scanner interns file names. GLib would keep them all, and leaks its table each time that grows. */
GQuark g_quark_from_string(const char *string)
{
	return g_quark_from_static_string("file");
}

int LLVMFuzzerTestOneInput(const char *data, size_t size_bytes)
{
	g_autoptr(GArray) functions = traced_functions_new();
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) text = function_tracers_insert(data, size_bytes, NULL, functions, &error);

	g_assert(!text != !error);
	return 0;
}
