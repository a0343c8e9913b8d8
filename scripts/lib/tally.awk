# Adds up test suites. A line of input is one suite: kind, name, exit status and output file.
# A suite that crashes or stops early fails, even when every test that it reported had passed.

BEGIN { FS = "\t" }

function show_output(file,    line) {
	while ((getline line <file) > 0)
		if (line !~ /^ok /)
			print "    " line
	close(file)
}

# Counts a TAP stream's passes and skips, and returns its failures.
function count_tap(name, status, file,    line, planned, seen, failures) {
	while ((getline line <file) > 0) {
		if (line ~ /^1\.\.[0-9]+/)
			planned = substr(line, 4) + 0
		if (line !~ /^(not )?ok /)
			continue
		seen++
		if (line ~ /^not/)
			failures++
		else if (tolower(line) ~ /# skip/)
			print "SKIP " name ": " substr(line, 4)
		else
			passed++
	}
	close(file)
	if (planned > seen)
		failures += planned - seen
	return failures ? failures : status != 0 || !planned || planned != seen
}

{
	if ($1 == "tap") {
		failures = count_tap($2, $3, $4)
	} else {
		failures = $3 != 0
		passed += !failures
	}
	if (failures) {
		print "FAIL " $2 " (exit status " $3 ")"
		show_output($4)
	}
	failed += failures
}

END {
	failed += started - NR
	printf "%d passed, %d failed\n", passed, failed
	exit failed || !passed
}
