/* Everything that a user can set, by an option or in slicer.conf. An option wins. */
#pragma once

#include "driver/training.h"
#include "driver/web_server.h"
#include "release/weekly.h"

#define DEFAULT_CONFIG "slicer.conf"

/* Strings are bytes as typed and last as long as the process. What nobody set is NULL, or its default. */
struct settings {
	bool json;
	const char *layout, *config;

	const char *source, *build_command;
	char **ignored;
	enum grain grain;
	bool keeps_sources, uses_pgo, adds_lto;
	int64_t page_bytes; /* or 0 */
	enum { SPLIT_BY_SECTIONS, SPLIT_BY_SOURCE } split;
	const char *output;

	struct workload_options workload;
	int64_t budget_events, rounds;
	struct traffic_options traffic;
	bool dry_run;

	enum web_server_kind web_server;
	const char *document_root;
	bool refreshes;

	int64_t watch_duration_s;

	struct deploy_options deploy;
	bool forces, deploys_plain, to_original;
	int64_t max_age_s; /* or 0 */
	struct weekly_options weekly;
};

extern struct settings settings;

/* The groups of options that a command can take. slicer.conf is always read whole. */
enum option_group {
	OPTIONS_COMMON = 1 << 0,
	OPTIONS_BUILD_COMMAND = 1 << 1,
	OPTIONS_TRACING = 1 << 2,
	OPTIONS_INSTRUMENT = 1 << 3,
	OPTIONS_MINING = 1 << 4,
	OPTIONS_BUILD = 1 << 5,
	OPTIONS_SPLIT = 1 << 6,
	OPTIONS_SERVER = 1 << 7,
	OPTIONS_LOGS = 1 << 8,
	OPTIONS_SENDING = 1 << 9,
	OPTIONS_REPLAY = 1 << 10,
	OPTIONS_INIT = 1 << 11,
	OPTIONS_VERIFY = 1 << 12,
	OPTIONS_RUN = 1 << 13,
	OPTIONS_REPORT = 1 << 14,
	OPTIONS_WATCH = 1 << 15,
	OPTIONS_DEPLOY = 1 << 16,
	OPTIONS_ROLLBACK = 1 << 17,
	OPTIONS_STATUS = 1 << 18,
	OPTIONS_MERGE = 1 << 19,
	OPTIONS_EVENTS = 1 << 20,
};

enum setting_kind {
	SETTING_FLAG,     /* bool */
	SETTING_TEXT,     /* const char * */
	SETTING_VERBATIM, /* the same, for commands and formats, in which '#' and ';' are no comment */
	SETTING_PATH,     /* the same; in a file, it counts from that file's folder */
	SETTING_PATHS,    /* char **, from a list quoted as in the shell */
	SETTING_CHOICE,   /* an enum, whose names are the placeholder's */
	SETTING_NUMBER,   /* int64_t */
	SETTING_SECONDS,  /* int64_t, from 90, 90s, 15m, 2h, 7d or 1w */
	SETTING_PAGE,     /* int64_t, a power of two, from 16384 or 16K */
	SETTING_MOMENT,   /* int64_t seconds since 1970, from a date or a time ago */
};

struct setting {
	const char *option; /* NULL if only slicer.conf has it */
	const char *key;    /* "section.key"; NULL if only the command line has it */
	unsigned groups;
	enum setting_kind kind;
	void *value;
	const char *placeholder, *help;
	int64_t least, most;
	char letter; /* of a short option */
};

/* Ends with a row that has no value. */
extern const struct setting setting_table[];

/* Returns NULL, or what the text should have been, as in "a number from 1 to 256". The caller frees it. */
char *setting_assign(const struct setting *setting, const char *text, const char *folder);

/* What --pgo and --lto come to. Dies if they do not go together. */
enum pgo settings_pgo(void);

/* Takes back a text or a list. */
void setting_clear(const struct setting *setting);

/* The text that a key was last assigned; NULL if it has its default. */
const char *setting_text(const char *key);

/* A value that changes with any setting that shapes the weekly job's result. */
uint64_t settings_digest(void);

/* Assigns what an INI file holds. Dies, naming the line, on anything that it does not understand. */
void config_read(const char *path);
