/* The one list of settings. Options, their help and slicer.conf's keys all come from it. */
#include "cli/settings.h"

#include "release/watch.h"

enum { DAY_S = 24 * 60 * 60 };

struct settings settings = {
	.layout = DEFAULT_LAYOUT,
	.build_command = "make",
	.web_server = WEB_SERVER_NONE,
	.watch_duration_s = WATCH_DEFAULT_S,
	.training = {.start_timeout_s = 120, .budget_events = 128 << 20},
	.deploy = {.timeout_s = 120, .health_wait_s = 30},
	.traffic = {.methods = LOG_DEFAULT_METHODS,
		    .sample = {.most_requests = 100000, .seed = 1, .held_out_percent = 10},
		    .http = {.connections = 4, .timeout_s = 10}},
};

#define RANGE(from, to) .least = (from), .most = (to)
#define NO_RANGE RANGE(0, 0)

/* clang-format off */
const struct setting setting_table[] = {
	{"server", NULL, OPTIONS_INIT, SETTING_CHOICE, &settings.web_server,
	 "httpd|nginx", "The server to set up", NO_RANGE},
	{"document-root", NULL, OPTIONS_INIT, SETTING_PATH, &settings.document_root,
	 "DIR", "Serve these documents, not a stand-in made from the logs", NO_RANGE},
	{"refresh", NULL, OPTIONS_INIT, SETTING_FLAG, &settings.refreshes,
	 NULL, "Remake only the documents", NO_RANGE},

	{NULL, "build.source", 0, SETTING_PATH, &settings.source, NULL, NULL, NO_RANGE},
	{"build", "build.command", OPTIONS_BUILD_COMMAND, SETTING_VERBATIM, &settings.build_command,
	 "CMD", "The shell command that builds the source (make)", NO_RANGE},
	{"grain", "build.grain", OPTIONS_TRACING, SETTING_CHOICE, &settings.grain,
	 "function|block", "What a layout moves (function)", NO_RANGE},
	{"keep-sources", NULL, OPTIONS_INSTRUMENT, SETTING_FLAG, &settings.keeps_sources,
	 NULL, "Keep the rewritten C in .slicer/sources, for reading", NO_RANGE},
	{"page-size", "build.page-size", OPTIONS_MINING, SETTING_PAGE, &settings.page_bytes,
	 "BYTES", "The target's page size, such as 16K (the last one used, or this machine's)", RANGE(4096, 65536)},
	{"split", NULL, OPTIONS_BUILD, SETTING_CHOICE, &settings.split,
	 "sections|source", "Let the compiler split, or compile a C file for each function (sections)", NO_RANGE},
	{"output", NULL, OPTIONS_SPLIT, SETTING_PATH, &settings.output,
	 "DIR", "The folder to write; it must be new or empty", .letter = 'o'},
	{"output", NULL, OPTIONS_REPORT, SETTING_PATH, &settings.output,
	 "FILE", "The page to write (report.html)", .letter = 'o'},

	{"output", NULL, OPTIONS_MERGE, SETTING_PATH, &settings.output,
	 "FILE", "The database to add to (the one of --layout)", .letter = 'o'},

	{NULL, "train.command", 0, SETTING_VERBATIM, &settings.training.command, NULL, NULL, NO_RANGE},
	{"start", "train.start", OPTIONS_SERVER, SETTING_VERBATIM, &settings.training.start,
	 "CMD", "The shell command that starts the server, run at the root of the built tree", NO_RANGE},
	{"start-timeout", "train.start-timeout", OPTIONS_SERVER, SETTING_SECONDS, &settings.training.start_timeout_s,
	 "TIME", "How long the server may take to be ready", RANGE(1, G_MAXINT)},
	{"events", "train.events", OPTIONS_SERVER, SETTING_NUMBER, &settings.training.budget_events,
	 "N", "How many events to keep; a longer run is sampled evenly", RANGE(1 << 20, 1 << 30)},

	{"log", "train.logs", OPTIONS_INIT, SETTING_PATHS, &settings.traffic.log.paths,
	 "LOG", "An access log, or a glob; may be repeated", NO_RANGE},
	{"log-format", "train.log-format", OPTIONS_LOGS, SETTING_VERBATIM, &settings.traffic.log.format,
	 "FORMAT", "The server's own LogFormat or log_format, if it is not recognized", NO_RANGE},
	{"since", "train.since", OPTIONS_LOGS, SETTING_MOMENT, &settings.traffic.log.since_s,
	 "TIME", "Skip requests from before this, as in 7d or 2026-03-01", NO_RANGE},
	{"methods", "train.methods", OPTIONS_LOGS, SETTING_TEXT, &settings.traffic.methods,
	 "LIST", "The methods to send (" LOG_DEFAULT_METHODS ")", NO_RANGE},
	{"requests", "train.requests", OPTIONS_LOGS, SETTING_NUMBER, &settings.traffic.sample.most_requests,
	 "N", "Sample a longer log evenly down to this many requests", RANGE(1, 10000000)},
	{"seed", "train.seed", OPTIONS_LOGS, SETTING_NUMBER, &settings.traffic.sample.seed,
	 "N", "Chooses the sample and its held-out part", RANGE(0, G_MAXINT64)},
	{"hold-out", "train.hold-out", OPTIONS_SENDING, SETTING_NUMBER, &settings.traffic.sample.held_out_percent,
	 "PERCENT", "The share of the sample that is kept from training, to verify with", RANGE(0, 50)},

	{"url", "train.url", OPTIONS_SENDING, SETTING_TEXT, &settings.traffic.url,
	 "URL", "Where the server listens, such as http://127.0.0.1:8080", NO_RANGE},
	{"allow-remote", "train.allow-remote", OPTIONS_SENDING, SETTING_FLAG, &settings.traffic.allows_remote,
	 NULL, "Accept a URL that is not loopback", NO_RANGE},
	{"http2", "train.http2", OPTIONS_SENDING, SETTING_FLAG, &settings.traffic.http.forces_http2,
	 NULL, "Send every request as HTTP/2, with or without TLS", NO_RANGE},
	{"connections", "train.connections", OPTIONS_SENDING, SETTING_NUMBER, &settings.traffic.http.connections,
	 "N", "How many connections to use at once", RANGE(1, 256)},
	{"rate", "train.rate", OPTIONS_SENDING, SETTING_NUMBER, &settings.traffic.http.rate_per_s,
	 "N", "The most requests to send in a second (no limit)", RANGE(0, 1000000)},
	{"duration", "train.duration", OPTIONS_SENDING, SETTING_SECONDS, &settings.traffic.http.duration_s,
	 "TIME", "Stop sending after this long (no limit)", RANGE(0, 7 * DAY_S)},
	{"timeout", "train.timeout", OPTIONS_SENDING, SETTING_SECONDS, &settings.traffic.http.timeout_s,
	 "TIME", "How long one request may take", RANGE(1, DAY_S)},
	{"dry-run", NULL, OPTIONS_REPLAY, SETTING_FLAG, &settings.dry_run,
	 NULL, "List the requests, or count them with --json, and send nothing", NO_RANGE},

	{NULL, "deploy.program", 0, SETTING_TEXT, &settings.deploy.program, NULL, NULL, NO_RANGE},
	{NULL, "deploy.target", 0, SETTING_PATH, &settings.deploy.target, NULL, NULL, NO_RANGE},
	{NULL, "deploy.install", 0, SETTING_VERBATIM, &settings.deploy.install, NULL, NULL, NO_RANGE},
	{NULL, "deploy.modules", 0, SETTING_PATHS, &settings.deploy.modules, NULL, NULL, NO_RANGE},
	{"reload", "deploy.reload", OPTIONS_DEPLOY | OPTIONS_ROLLBACK, SETTING_VERBATIM, &settings.deploy.reload,
	 "CMD", "The shell command that moves the server to the files now installed", NO_RANGE},
	{"health", "deploy.health", OPTIONS_DEPLOY | OPTIONS_ROLLBACK, SETTING_VERBATIM, &settings.deploy.health,
	 "CMD", "The shell command that succeeds if the server is well", NO_RANGE},
	{"health-wait", "deploy.health-wait", OPTIONS_DEPLOY | OPTIONS_ROLLBACK, SETTING_SECONDS, &settings.deploy.health_wait_s,
	 "TIME", "For how long a failing health command is tried again", RANGE(0, DAY_S)},
	{"command-timeout", "deploy.command-timeout", OPTIONS_DEPLOY | OPTIONS_ROLLBACK, SETTING_SECONDS, &settings.deploy.timeout_s,
	 "TIME", "How long one run of the reload or health command may take", RANGE(1, DAY_S)},
	{"plain", NULL, OPTIONS_DEPLOY, SETTING_FLAG, &settings.deploys_plain,
	 NULL, "Deploy the plain build, with no layout", NO_RANGE},
	{"force", NULL, OPTIONS_DEPLOY, SETTING_FLAG, &settings.forces,
	 NULL, "Deploy a build that 'slicer verify' did not find a gain", NO_RANGE},
	{"original", NULL, OPTIONS_ROLLBACK, SETTING_FLAG, &settings.to_original,
	 NULL, "Go straight to what was live before the first deployment", NO_RANGE},
	{"max-age", "deploy.max-age", OPTIONS_STATUS, SETTING_SECONDS, &settings.max_age_s,
	 "TIME", "Count it as trouble if the last run is older, as in 8d (no limit)", RANGE(0, G_MAXINT)},

	{"duration", "watch.duration", OPTIONS_WATCH, SETTING_SECONDS, &settings.watch_duration_s,
	 "TIME", "How long to sample the live server", RANGE(1, DAY_S)},

	{"layout", "build.layout", OPTIONS_COMMON, SETTING_PATH, &settings.layout,
	 "FILE", "The layout database (" DEFAULT_LAYOUT ")", NO_RANGE},
	{"config", NULL, OPTIONS_COMMON, SETTING_PATH, &settings.config,
	 "FILE", "The settings (" DEFAULT_CONFIG ", if there is one)", NO_RANGE},
	{"json", NULL, OPTIONS_COMMON, SETTING_FLAG, &settings.json,
	 NULL, "Print the result as JSON", NO_RANGE},
	{0},
};
/* clang-format on */
