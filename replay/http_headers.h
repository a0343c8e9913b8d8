/* The headers that a logged request probably had. */
#pragma once

#include "replay/request.h"

#include <curl/curl.h>

/* All but Host, which libcurl takes from the server's URL. Free with curl_slist_free_all(). */
struct curl_slist *http_headers_new(const struct request *request);
