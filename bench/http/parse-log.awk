# Reads a common or combined access log, and prints a line of tab-separated fields for each request
# that is safe to send: method, target, status, size, referrer and user agent.

BEGIN { FS = "\""; OFS = "\t" }

{
	sub(/\r$/, "")
	# Logged escapes become URL escapes, which leaves quotes only around fields.
	gsub(/\\\\/, "%5C")
	gsub(/\\"/, "%22")
	gsub(/\\x/, "%")
	if (/[\001-\037\177\\]/ || $2 !~ /^(GET|HEAD|OPTIONS) \/[^ ]* HTTP\/[0-9.]+$/ || $3 !~ /^ [0-9]+ /) {
		skipped++
		next
	}
	split($2, request, " ")
	split($3, response, " ")
	print request[1], request[2], response[1], response[2] + 0, $4, $6
}

END {
	if (skipped)
		printf "%s: left out %d of %d lines: malformed, or not GET, HEAD or OPTIONS\n",
			FILENAME, skipped, NR >"/dev/stderr"
}
