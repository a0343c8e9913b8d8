#include "instrumenter/gates.h"

#include "common/each.h"
#include "common/site.h"

#include <inttypes.h>

/* "R" keeps a section that no code refers to under --gc-sections. */
#define OPEN_GATES ".pushsection " GATES_SECTION ",\"awR\",%%nobits\n"
#define OPEN_TABLE ".pushsection slicer_objects,\"aR\",%%progbits\n.balign 4\n"

char *gates_define(uint64_t object_id, const GArray *functions)
{
	uint32_t site_count = 0;

	FOR_EACH (struct traced_function, function, functions)
		site_count += function->site_count;
	/* The weak reference lets the object be linked without the runtime, as by a direct run of ld. */
	return g_strdup_printf(".weak slicer_hit\n" OPEN_GATES GATES_SYMBOL ": .zero %" PRIu32
			       "\n.popsection\n" OPEN_TABLE ".long %" PRIu32 ", %" PRIu32 ", " GATES_SYMBOL
			       " - ., %" PRIu32 "\n.popsection\n",
			       site_count + 1, (uint32_t)object_id, (uint32_t)(object_id >> 32), site_count);
}

char *gates_close(const char *file_name)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, OPEN_GATES ".zero 1\n"
					 "#if defined __x86_64__ || defined __i386__\n.balign 4096\n"
					 "#else\n.balign 65536\n#endif\n" OPEN_TABLE ".section .rodata\n");
	g_string_append(text, ".globl slicer_file_name, slicer_file_name_end\n"
			      ".hidden slicer_file_name, slicer_file_name_end\n"
			      "slicer_file_name:\n");
	for (const char *byte = file_name; *byte; byte++)
		g_string_append_printf(text, ".byte %d\n", (unsigned char)*byte);
	g_string_append(text, "slicer_file_name_end:\n");
	return g_string_free(text, FALSE);
}
