# Writes a combined-format access log for an imaginary site: -v seed=N -v count=N.
# Every seed draws on the same site, so two logs are two samples of one kind of traffic.

# Sets target and size. Cubing the draw makes a few files popular and leaves a long tail.
function choose_file(    number) {
	number = int(draw() ^ 3 * 60)
	target = sprintf(pick("/blog/post-%d.html|/blog/post-%d.html|/docs/part-%d/|/style/sheet-%d.css|" \
		"/scripts/app-%d.js|/images/figure-%d.png|/images/figure-%d.png|/photos/2024/%d.jpg"), number)
	size = 300 + (number + length(target)) * 7919 % 24000
	if (draw() < 0.1)
		target = target "?utm_source=feed"
}

function choose_request(    kind) {
	choose_file()
	method = draw() < 0.01 ? "HEAD" : "GET"
	kind = draw()
	status = kind < 0.86 ? 200 : kind < 0.93 ? 304 : kind < 0.94 ? 206 : kind < 0.97 ? 301 : 404
	if (status == 301)
		target = sprintf(pick("/docs/part-%d|/old/post-%d.html"), draw() * 10)
	if (status == 404)
		target = pick("/wp-login.php|/admin/|/images/missing.png|/blog/draft.html")
	if (status == 304 || method == "HEAD")
		size = "-"
}

BEGIN {
	for (i = 0; i < count; i++) {
		choose_request()
		# As in the public log of docs/benchmarks.md, a connection carries two or three requests.
		if (!client || draw() < 0.4)
			client = 1 + int(draw() * 250)
		printf "192.0.2.%d - - [01/Mar/2024:%02d:%02d:%02d +0000] \"%s %s HTTP/1.1\" %d %s \"%s\" \"%s\"\n",
			client, i / 3600 % 24, i / 60 % 60, i % 60, method, target, status, size,
			pick("-|http://example.com/|http://example.com/blog/"),
			pick("Mozilla/5.0 (X11; Linux x86_64) Firefox/123.0|Mozilla/5.0 (Macintosh) Safari/605.1|" \
				"Mozilla/5.0 (Windows NT 10.0) Chrome/122.0|FeedReader/2.1")
	}
}
