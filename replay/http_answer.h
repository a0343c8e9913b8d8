/* A server's answer, in the form in which two are compared. */
#pragma once

#include <curl/curl.h>
#include <glib.h>

struct http_answer {
	GString *head; /* the status line and the headers, but for those of the connection and the date */
	GString *body; /* decoded; past its first MiB, a checksum */
	GChecksum *rest;
	size_t length_start, length_end; /* of the Content-Length line in `head` */
};

/* Has the handle's next transfer fill in `answer`, which starts as zeros. */
void http_answer_begin(struct http_answer *answer, CURL *handle, const struct curl_slist *headers);
/* A transfer that did not end well has no body, and says so in its head, which a varying body cannot excuse.
 * A body stands for its own length, which would otherwise vary with it, but seldom. */
void http_answer_end(struct http_answer *answer, CURLcode result);
void http_answer_clear(struct http_answer *answer);
