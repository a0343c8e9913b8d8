/* The two texts that a file can be split from. Each compiles from the folder that it is split into. */
#pragma once

#include "splitter/source_compiler.h"
#include "syntax/c_tokens.h"

#define SHARED_HEADER "shared.h"

/* The file as it is written. Headers that it finds beside itself are copied into `folder`, keeping their
 * __FILE__. NULL if the file cannot be read. */
GString *source_text_as_written(const char *path, const char *folder);

/* The preprocessor's output, turned back into C that can be preprocessed again without change. */
GString *source_text_preprocessed(const struct c_tokens *tokens, const struct source_compiler *compiler);
