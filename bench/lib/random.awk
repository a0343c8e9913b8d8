# Draws from -v seed=N with Park and Miller's generator, because rand() differs from one awk to the next.

function draw() {
	seed = seed * 16807 % 2147483647
	return seed / 2147483647
}

function below(limit) {
	return int(draw() * limit)
}

function pick(choices,    list, total) {
	total = split(choices, list, "|")
	return list[1 + below(total)]
}
