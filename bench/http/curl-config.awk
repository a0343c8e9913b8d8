# Turns parse-log.awk's requests into a curl configuration that sends them in order, as a browser
# would: -v url=URL -v modified=HTTP-DATE. The target never joins the URL, so it cannot change the host.

BEGIN { FS = "\t" }

function option(name, value) {
	printf "%s = \"%s\"\n", name, value
}

{
	if (NR > 1)
		print "next"
	option("url", url)
	option("request-target", $2)
	option("noproxy", "*")
	option("max-time", 60)
	print "include"
	if ($1 == "HEAD")
		print "head"
	else if ($1 != "GET")
		option("request", $1)
	# A fixed name keeps the port, which changes from run to run, out of redirects.
	option("header", "Host: localhost")
	option("header", "Accept-Encoding: gzip")
	if ($3 == 304)
		option("header", "If-Modified-Since: " modified)
	if ($3 == 206)
		option("range", "0-" ($4 > 0 && $4 < 1024 ? $4 - 1 : 1023))
	if ($5 != "" && $5 != "-")
		option("referer", $5)
	if ($6 != "" && $6 != "-")
		option("user-agent", $6)
	option("write-out", "\\n== response " NR ": %{http_code}\\n")
}
