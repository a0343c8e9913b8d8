# Draws faults against memory as SVG, from the files SERVER/VARIANT/figures. Each server gets a panel,
# which runs up to F: the plain build's executed bytes in pages.

FNR == 1 {
	split(FILENAME, parts, "/")
	server = parts[1]
	variant = parts[2]
	if (!(server in panel))
		servers[panel[server] = ++server_count] = server
	if (!(variant in colour))
		variants[colour[variant] = ++variant_count] = variant
}

$1 == "bytes" && variant == "plain" { floor_pages[server] = int(($2 + 4095) / 4096) }

/^faults@/ { faults[server, variant, substr($1, 8) + 0] = $2 }

function text(x, y, anchor, words) {
	printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words
}

function height(count,    power) {
	power = log(count < 10 ^ lowest ? 10 ^ lowest : count) / log(10)
	return top + tall * (highest - (power > highest ? highest : power)) / (highest - lowest)
}

function draw_panel(server, left,    power, i, pages, points, most) {
	most = floor_pages[server]
	text(left + wide / 2, top - 8, "middle", server)
	for (power = lowest; power <= highest; power++)
		printf "<path d=\"M%d %.1fh%d\" stroke=\"#ddd\"/>\n", left, height(10 ^ power), wide
	text(left, top + tall + 16, "start", 0)
	text(left + wide, top + tall + 16, "end", most " pages")
	for (i = 1; i <= variant_count; i++) {
		points = ""
		for (pages = 1; pages <= most; pages++)
			if ((server, variants[i], pages) in faults)
				points = points sprintf("%.1f,%.1f ", left + wide * pages / most, height(faults[server, variants[i], pages]))
		printf "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/>\n", points, colours[i]
	}
}

END {
	split("#777 #e69f00 #d55e00 #56b4e9 #0072b2 #009e73", colours, " ")
	lowest = 2; highest = 9; top = 30; tall = 240; wide = 190; gap = 20; margin = 60
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"330\" font-family=\"sans-serif\" font-size=\"12\">\n",
		margin + server_count * (wide + gap)
	print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
	text(margin - 6, top - 12, "end", "faults")
	for (power = lowest; power <= highest; power++)
		text(margin - 6, height(10 ^ power) + 4, "end", "1e" power)
	for (s = 1; s <= server_count; s++)
		draw_panel(servers[s], margin + (s - 1) * (wide + gap))
	for (v = 1; v <= variant_count; v++) {
		printf "<path d=\"M%d 311h20\" stroke=\"%s\" stroke-width=\"3\"/>\n", margin + (v - 1) * 110, colours[v]
		text(margin + (v - 1) * 110 + 26, 315, "start", variants[v])
	}
	print "</svg>"
}
