#include "replay/http_answer.h"

#include <stdbool.h>
#include <string.h>

enum { KEPT_BODY_BYTES = 1 << 20 };

static bool has_name(const char *line, size_t length, const char *name)
{
	return length >= strlen(name) && g_ascii_strncasecmp(line, name, strlen(name)) == 0;
}

static size_t take_header(char *line, size_t size, size_t count, void *context)
{
	struct http_answer *answer = context;

	if (has_name(line, count, "Content-Length:")) {
		answer->length_start = answer->head->len;
		answer->length_end = answer->head->len + count;
	}
	if (!has_name(line, count, "Date:") && !has_name(line, count, "Connection:") &&
	    !has_name(line, count, "Keep-Alive:"))
		g_string_append_len(answer->head, line, (gssize)count);
	return count;
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
	struct http_answer *answer = context;
	size_t kept = MIN(count, KEPT_BODY_BYTES - answer->body->len);

	g_string_append_len(answer->body, data, (gssize)kept);
	g_checksum_update(answer->rest, (const guchar *)data + kept, (gssize)(count - kept));
	return count;
}

void http_answer_begin(struct http_answer *answer, CURL *handle, const struct curl_slist *headers)
{
	while (headers && !g_str_has_prefix(headers->data, "Accept-Encoding:"))
		headers = headers->next;
	http_answer_clear(answer);
	*answer = (struct http_answer){g_string_new(NULL), g_string_new(NULL), g_checksum_new(G_CHECKSUM_MD5),
				       0, 0};
	/* One varying word would change all of a compressed body. Our own header takes the place of
	 * libcurl's. */
	curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, headers ? "" : NULL);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, answer);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, answer);
}

void http_answer_end(struct http_answer *answer, CURLcode result)
{
	if (answer->body->len)
		g_string_erase(answer->head, (gssize)answer->length_start,
			       (gssize)(answer->length_end - answer->length_start));
	if (result != CURLE_OK) {
		g_string_append(answer->head, "no whole answer\n");
		g_string_truncate(answer->body, 0);
	} else if (answer->body->len == KEPT_BODY_BYTES) {
		g_string_append_printf(answer->body, "\n%s", g_checksum_get_string(answer->rest));
	}
}

void http_answer_clear(struct http_answer *answer)
{
	if (!answer->head)
		return;
	g_string_free(answer->head, TRUE);
	g_string_free(answer->body, TRUE);
	g_checksum_free(answer->rest);
}
