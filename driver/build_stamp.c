#include "driver/build_stamp.h"

#include "common/bytes.h"
#include "common/files.h"
#include "driver/profiling.h"
#include "driver/records.h"
#include "driver/tree.h"

#include <sys/stat.h>

#define STAMP_TYPE "(ttay)"
#define STAMP_FORMAT "(tt^ay)"

struct stamp {
	uint64_t settings, source;
	char *channel;
};

uint64_t build_profile_key(const struct project *project, enum tree tree)
{
	return tree == TREE_PLAIN || tree == TREE_PROFILING ? 0 : profiling_key(project);
}

static uint64_t hash_settings(const struct project *project, enum tree tree)
{
	uint64_t digest = hash_text(hash_text(hash_text(RECORDS_FORMAT, project->source), project->command),
				    grain_names[project->grain]);

	return digest + build_profile_key(project, tree) +
	       (tree == TREE_PLAIN || tree == TREE_PROFILING ? 0 : project->pgo);
}

static char *stamp_path(const struct project *project, enum tree tree)
{
	return project_path(project, "records", tree_names[tree], "stamp", NULL);
}

static struct stamp stamp_read(const struct project *project, enum tree tree)
{
	g_autofree char *path = stamp_path(project, tree);
	g_autoptr(GVariant) value = file_read_variant(path, STAMP_TYPE);
	struct stamp stamp = {0};

	if (value)
		g_variant_get(value, STAMP_FORMAT, &stamp.settings, &stamp.source, &stamp.channel);
	return stamp;
}

bool build_is_ready(const struct project *project, enum tree tree)
{
	struct stamp stamp = stamp_read(project, tree);
	g_autofree char *files = project_path(project, tree_names[tree], NULL);

	g_free(stamp.channel);
	return stamp.settings == hash_settings(project, tree) && path_exists(files);
}

uint64_t build_recipe(const struct project *project, enum tree tree)
{
	struct stamp stamp = stamp_read(project, tree);

	g_free(stamp.channel);
	return hash_text(stamp.source, project->command);
}

uint64_t build_recipe_now(const struct project *project)
{
	return hash_text(tree_copy(project, NULL), project->command);
}

int64_t build_finished_us(const struct project *project, enum tree tree)
{
	g_autofree char *path = stamp_path(project, tree);
	struct stat status = {0};

	stat(path, &status);
	return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

char *build_channel(const struct project *project, enum tree tree)
{
	return stamp_read(project, tree).channel;
}

void build_write_stamp(const struct project *project, enum tree tree, uint64_t source_digest,
		       const char *channel)
{
	g_autofree char *path = stamp_path(project, tree);

	file_write_variant(path,
			   g_variant_new(STAMP_FORMAT, hash_settings(project, tree), source_digest, channel));
}
