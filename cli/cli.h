/* What the commands share: their common options and the way that results are printed. */
#pragma once

#include "cli/settings.h"
#include "common/json.h"

struct subcommand {
	const char *name, *arguments, *summary;
	unsigned options; /* enum option_group */
	unsigned most_arguments;
	int (*run)(char **arguments); /* returns the exit status */
};

/* Fills in `settings` from slicer.conf and the options, and returns the other arguments. Dies on misuse, and
 * exits after --help. */
char **options_parse(const struct subcommand *command, int count, char **arguments);

/* What the command line gave for a key such as "train.since", as slicer.conf would hold it; or NULL. */
const char *options_given(const char *key);

/* Notes the training options, and the arguments as the value of `key`. `unused_key` is the other kind of
 * work. */
void recall_save(const char *key, char **arguments, const char *unused_key);
void recall_assign(void);
void recall_forget(void);
/* Words as the shell and slicer.conf would have them. */
char *quote_words(char **words);

/* Dies with the command's usage, for want of an argument that `key` in slicer.conf could have given too. */
G_NORETURN void cli_die_lacking(const char *key);

/* The command's SRC, or slicer.conf's. Dies if there is neither. */
const char *cli_source(char **arguments);

/* Warns of each file that a build left unchanged, and returns them as a list. Consumes `problems`. */
json_t *cli_report_problems(GPtrArray *problems);

/* Prints `result` with --json and `summary` without. Consumes `result`. */
void cli_report(json_t *result, const GString *summary);

/* Adds the counts of the lines that were read, skipped and sampled to a result. */
void cli_describe_log(const struct traffic *traffic, json_t *result, GString *summary);
/* Trains the project in this folder, and commits. */
struct training_summary cli_train(const struct workload *workload);
/* Adds the training's figures and the next step to a result. */
void cli_describe_training(const struct training_summary *training, json_t *result, GString *summary);

/* Adds what verify_run() found to a summary. */
void cli_describe_verdict(const json_t *verdict, GString *summary);

/* The page size to lay out for. */
uint32_t cli_page_bytes(const struct project *project);
/* Adds a table of struct file_summary to a result. */
void cli_describe_layout(const struct project *project, const GArray *files, json_t *result,
			 GString *summary);

int cmd_init(char **arguments);
int cmd_instrument(char **arguments);
int cmd_replay(char **arguments);
int cmd_record(char **arguments);
int cmd_mine(char **arguments);
int cmd_build(char **arguments);
int cmd_report(char **arguments);
int cmd_split(char **arguments);
int cmd_watch(char **arguments);
int cmd_deploy(char **arguments);
int cmd_rollback(char **arguments);
int cmd_status(char **arguments);
int cmd_merge(char **arguments);
int cmd_verify(char **arguments);
int cmd_run(char **arguments);
