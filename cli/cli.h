/* What the commands share: their common options and the way that results are printed. */
#pragma once

#include "driver/training.h"

#include <jansson.h>

struct cli_options {
	gboolean json;
	const char *layout;
};

extern struct cli_options cli;

/* Parses the command's options: `entries`, `more` (either may be NULL) and the common ones. Dies on misuse
 * and exits after --help. Returns the other arguments. These and the options' strings, which are bytes as
 * typed (use G_OPTION_ARG_FILENAME), live as long as the process. */
char **cli_parse(const GOptionEntry *entries, const GOptionEntry *more);

/* Dies with a usage error unless there are from `fewest` to `most` arguments. */
void cli_expect_arguments(char **arguments, unsigned fewest, unsigned most);

/* Text for JSON, with any bytes that are not UTF-8 replaced. */
json_t *cli_json_text(const char *text);

/* Warns of each file that a build left unchanged, and returns them as a list. Consumes `problems`. */
json_t *cli_report_problems(GPtrArray *problems);

/* Prints `result` with --json and `summary` without. Consumes `result`. */
void cli_report(json_t *result, const GString *summary);

/* The options of every command that trains; they fill in cli_training. */
extern const GOptionEntry cli_training_entries[];
extern struct training_options cli_training;
/* Call after cli_parse(). Dies if a value is out of range. */
void cli_check_training(void);
/* Adds the training's figures and the next step to a result. */
void cli_describe_training(const struct training_summary *training, json_t *result, GString *summary);

/* The options of every command that mines. */
extern const GOptionEntry cli_mining_entries[];
/* The page size to lay out for. Dies if the option is out of range. */
uint32_t cli_page_bytes(const struct project *project);
/* Adds a table of struct file_summary to a result. */
void cli_describe_layout(const GArray *files, uint32_t page_bytes, json_t *result, GString *summary);

/* Each returns the exit status. */
int cmd_instrument(void);
int cmd_replay(void);
int cmd_record(void);
int cmd_mine(void);
int cmd_build(void);
int cmd_split(void);
