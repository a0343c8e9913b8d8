# Plans a document root that answers parse-log.awk's requests much as the logged site did. Prints
# "folder<TAB>PATH" and "SIZE<TAB>PATH". Every path starts with a slash and stays inside the root.

BEGIN {
	FS = OFS = "\t"
	DEFAULT_BYTES = 2048	# a 304 or a HEAD logs no size
	MAX_BYTES = 32768	# bigger files add time in zlib and the kernel, which are not measured
	for (code = 1; code < 256; code++)
		byte[sprintf("%02x", code)] = sprintf("%c", code)
}

function decode(text,    parts, total, i, hex) {
	total = split(text, parts, "%")
	text = parts[1]
	for (i = 2; i <= total; i++) {
		hex = tolower(substr(parts[i], 1, 2))
		text = text (hex in byte ? byte[hex] substr(parts[i], 3) : "%" parts[i])
	}
	return text
}

# The length keeps every name within the file system's limit.
function is_safe(path) {
	return path !~ /\/\.\.?(\/|$)|[\001-\037\177]/ && length(path) < 256
}

function add_parents(path,    parts, total, i, parent) {
	total = split(path, parts, "/")
	for (i = 2; i < total; i++)
		folders[parent = parent "/" parts[i]]
}

$3 ~ /^(200|206|301|304)$/ {
	path = $2
	sub(/[?#].*/, "", path)
	path = decode(path)
	gsub(/\/+/, "/", path)
	if (!is_safe(path)) {
		unsafe++
		next
	}
	# A server redirects a folder's name to the same with a slash.
	if ($3 == 301) {
		add_parents(path "/")
		next
	}
	sub(/\/$/, "/index.html", path)
	add_parents(path)
	if ($4 >= sizes[path])
		sizes[path] = $4
}

END {
	for (path in folders)
		print "folder", path
	# A path that was logged as both a file and a folder becomes the folder.
	for (path in sizes)
		if (!(path in folders))
			print (!sizes[path] ? DEFAULT_BYTES : sizes[path] > MAX_BYTES ? MAX_BYTES : sizes[path]), path
	if (unsafe)
		printf "made no file for %d requests with unsafe paths\n", unsafe >"/dev/stderr"
}
