/* The steps from a C file to an object, each one run of the user's compiler with the user's options. */
#pragma once

#include "driver/records.h"
#include "driver/toolchain.h"
#include "syntax/asm_file.h"

/* One object in the making. */
struct compilation {
	const struct toolchain *toolchain;
	const struct build_settings *settings;
	const char *source; /* NULL for code that a link generates */
	const char *object; /* where it goes */
	const char *target; /* what a dependency file says depends on the source */
	struct object_record *record;

	/* From step_preprocess(). */
	GBytes *preprocessed; /* may be NULL, unless C is to be rewritten or split */
	uint64_t key;         /* a hash of everything that the compiler's output depends on */
	bool is_cacheable;

	GBytes *assembly;  /* from step_compile() */
	char *diagnostics; /* the compiler's, on the original source */
	GError *error;     /* the first complaint of the step that failed */
};

void compilation_clear(struct compilation *work);
#define COMPILATION __attribute__((cleanup(compilation_clear))) struct compilation

/* Whether the command reads and writes only what the cache knows of. */
bool step_is_cacheable(const struct command *command);

/* The compiler and those of its options that have one of `roles`. */
GPtrArray *step_options(const struct compilation *work, enum role roles);

/* Runs `arguments STAGE -x LANGUAGE INPUT -o OUTPUT` and frees them. OUTPUT may be NULL. Sets the error on
 * failure. */
bool step_run(struct compilation *work, GPtrArray *arguments, const char *stage, const char *language,
	      const char *input, const char *output);
/* The same into a temporary file, whose bytes are returned; NULL on failure. */
GBytes *step_capture(struct compilation *work, GPtrArray *arguments, const char *stage, const char *language,
		     const char *input);

/* Also writes the dependency file, if the command asks for one. The preprocessor runs only if the base tree's
 * result will not do. */
bool step_preprocess(struct compilation *work);

/* The same from the base tree's result alone. It writes nothing, and returns the dependency file's contents;
 * NULL on failure. */
GBytes *step_recall(struct compilation *work);

/* Options for compiling with each function in a section of its own. */
GPtrArray *step_code_options(const struct compilation *work, enum role roles);

/* Sets the assembly and the diagnostics, from the cache if it can, unless they are set already. */
bool step_compile(struct compilation *work);

/* NULL if it is too large. */
struct asm_file *step_read_assembly(struct compilation *work, GBytes *assembly);

/* Assembles `text` as it is, with one more option unless that is NULL. */
bool step_run_assembler(struct compilation *work, const GString *text, const char *option,
			const char *object);

/* Assembles the compiler's output into `object`, and adds its units to the record. `part` tells apart
 * the pieces of an object that is made of several, and is "" otherwise. */
bool step_assemble(struct compilation *work, GBytes *assembly, const char *part, const char *object);

/* Runs the user's command for this source alone, with one more option unless that is NULL. The compiler
 * prints its own diagnostics. Returns its exit status. */
int step_run_original(const struct compilation *work, const char *option);
