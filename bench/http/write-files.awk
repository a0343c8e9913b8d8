# Writes the files of plan-site.awk's plan under the current folder. They hold text, so that
# compression has work to do, and open with their own path, so that a wrong answer shows.

BEGIN {
	FS = "\t"
	total = split("the a page of code that runs together with <p> </p> server request and link order", words, " ")
	state = 1
}

$1 != "folder" {
	while (length(text) < $1 + 0) {
		state = state * 75 % 65537
		text = text words[1 + state % total] (state % 11 ? " " : "\n")
	}
	file = "." $2
	printf "%s", substr($2 "\n" text, 1, $1) >file
	close(file)
}
