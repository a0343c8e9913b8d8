#include "common/bytes.h"

#include "common/diag.h"

#include <string.h>
#include <xxhash.h>
#include <zstd.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size_bytes)
{
	return XXH3_64bits_withSeed(data, size_bytes, seed);
}

uint64_t hash_text(uint64_t seed, const char *text)
{
	return hash_bytes(seed, text, strlen(text) + 1);
}

const char *text_intern(const char *text)
{
	enum { BLOCK_BYTES = 1 << 16 };
	static GMutex lock;
	static GStringChunk *texts;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!texts)
		texts = g_string_chunk_new(BLOCK_BYTES);
	return g_string_chunk_insert_const(texts, text);
}

GBytes *bytes_compress(const void *data, size_t size_bytes)
{
	size_t capacity = ZSTD_compressBound(size_bytes);
	void *packed = g_malloc(capacity);
	ZSTD_CCtx *context = ZSTD_createCCtx();

	/* The fastest level: traces are packed while the server runs. */
	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	size_t packed_bytes = ZSTD_compress2(context, packed, capacity, data, size_bytes);

	ZSTD_freeCCtx(context);
	if (ZSTD_isError(packed_bytes))
		die("cannot compress: %s", ZSTD_getErrorName(packed_bytes));
	return g_bytes_new_take(g_realloc(packed, packed_bytes), packed_bytes);
}

GBytes *bytes_expand(GBytes *packed, size_t limit_bytes)
{
	size_t packed_bytes = 0;
	const void *data = g_bytes_get_data(packed, &packed_bytes);
	unsigned long long size_bytes = ZSTD_getFrameContentSize(data, packed_bytes);

	if (size_bytes > limit_bytes)
		return NULL;

	g_autofree char *plain = g_malloc(size_bytes + 1);

	if (ZSTD_decompress(plain, size_bytes, data, packed_bytes) != size_bytes)
		return NULL;
	plain[size_bytes] = '\0';
	return g_bytes_new_take(g_steal_pointer(&plain), size_bytes);
}
