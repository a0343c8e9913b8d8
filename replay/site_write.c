/* Writes a planned root. No byte of a file comes from the log: text compresses as pages do, and the rest
 * does not compress at all. */
#include "replay/site.h"

#include "common/bytes.h"
#include "common/diag.h"
#include "common/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
	FILLER_BYTES = 1 << 20,  /* more than a compressor looks back on */
	MODIFIED_S = 1704067200, /* in the past, since servers treat a file of this very second apart */
	VOCABULARY_WORDS = 400,
};

static const char *const binary_extensions[] = {
	"png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "woff", "woff2", "ttf", "otf",
	"eot", "pdf", "mp3",  "mp4", "ogg",  "webm", "swf", "zip",  "gz",    "tgz", "bz2",
	"xz",  "zst", "jar",  "deb", "rpm",  "gem",  "exe", "dmg",  "iso",   "bin", NULL,
};

static bool is_binary(const char *path)
{
	const char *dot = strrchr(path, '.');
	g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);

	return g_strv_contains(binary_extensions, extension);
}

static GString *make_noise(void)
{
	GString *noise = g_string_new(NULL);

	for (uint64_t bits = 0; noise->len < FILLER_BYTES;) {
		bits = hash_bytes(0, &bits, sizeof bits);
		g_string_append_len(noise, (const char *)&bits, sizeof bits);
	}
	return noise;
}

/* Made-up words, of which a few are common. */
static GString *make_text(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	GString *text = g_string_new(NULL);

	for (unsigned words = 1; text->len < FILLER_BYTES; words++) {
		int word = g_rand_int_range(random, 0, g_rand_int_range(random, 1, VOCABULARY_WORDS));
		uint64_t bits = hash_bytes(0, &word, sizeof word);

		for (int letters = 2 + word % 8; letters > 0; letters--, bits /= 26)
			g_string_append_c(text, 'a' + bits % 26);
		g_string_append(text, words % 8 ? " " : "</p>\n<p class=\"text\">");
	}
	return text;
}

static void write_file(const struct site_file *file, const char *root, const GString *filler)
{
	g_autofree char *path = g_strconcat(root, file->path, NULL);
	FILE *stream = fopen(path, "wxe");
	size_t offset = hash_text(0, file->path) % filler->len;
	const struct timespec times[] = {{MODIFIED_S, 0}, {MODIFIED_S, 0}};

	for (uint64_t left_bytes = file->size_bytes; stream && left_bytes && !ferror(stream); offset = 0)
		left_bytes -= fwrite(filler->str + offset, 1, MIN(left_bytes, filler->len - offset), stream);
	if (!stream || ferror(stream) || fflush(stream) != 0 || futimens(fileno(stream), times) != 0 ||
	    fclose(stream) != 0)
		die("cannot write '%s': %s", path, g_strerror(errno));
}

void site_write(const struct site *site, const char *root)
{
	g_autoptr(GString) text = make_text();
	g_autoptr(GString) noise = make_noise();
	mode_t users_mask = umask(S_IWGRP | S_IWOTH);
	GHashTableIter iterator;
	unsigned written = 0;

	folder_make(root);
	g_hash_table_iter_init(&iterator, site->folders);
	for (void *folder = NULL; g_hash_table_iter_next(&iterator, &folder, NULL);) {
		g_autofree char *path = g_strconcat(root, folder, NULL);

		folder_make(path);
	}
	g_hash_table_iter_init(&iterator, site->files);
	for (void *path = NULL, *file = NULL; g_hash_table_iter_next(&iterator, &path, &file);) {
		progress("Writing document %u of %u", ++written, g_hash_table_size(site->files));
		write_file(file, root, is_binary(path) ? noise : text);
	}
	umask(users_mask);
}
