#!/usr/bin/env bats
# `slicer report`: its summary, and its page as a browser renders it.
load checks

# Arguments go to `slicer instrument`.
mine_pages() {
	train_pages "$@"
	slicer mine --json >mined.json
}

# render [FRAGMENT [SCRIPT]]: loads report.html and runs SCRIPT in it. Leaves the DOM, without scripts, in `dom`
# and its text in `text`. Fails if anything reaches the console: a script's error, or a refused request.
render() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --enable-logging=stderr "--user-data-dir=$PWD/browser")
	((EUID)) || flags+=(--no-sandbox)
	cat report.html - >rendered.html <<-HTML
		<script>
		const one = (selector) => document.querySelector(selector);
		const all = (selector) => document.querySelectorAll(selector);
		const say = (...words) => document.body.append(words.join(' '));
		${2-}
		all('script').forEach((script) => script.remove());
		</script>
	HTML
	chromium "${flags[@]}" --dump-dom "file://$PWD/rendered.html#${1-}" >dom 2>browser.log || return
	run -1 grep CONSOLE browser.log
	sed 's/<\/t[dh]>/|/g; s/<[^>]*>//g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' dom >text
}

shows() { grep -qF -- "$1" text || { cat text && false; }; }

write_verdict() {
	mkdir -p .slicer/records/optimized
	jq -n --arg name "$1" '{result: "gain", answers: {compared: 1200, different: 0, discounted: 3}, figures:
		[{name: "faults", label: $name, plain: 200, optimized: 50, noise: 0.02, verdict: "better"}]}' \
		>.slicer/records/optimized/verdict.json
}

@test "a report without a layout names the missing step" {
	fails_with 1 'slicer instrument' report
	[ ! -e layout.db ]
	instrument_program pages
	fails_with 1 'slicer replay' report
	slicer record -- ./prog
	fails_with 1 'slicer mine' report
	[ ! -e report.html ]
}

@test "the report gives the miner's figures, takes no lock and writes only its page" {
	mine_pages
	before=$(fingerprint .slicer && cksum layout.db)
	flock .slicer/lock "$SLICER" report --json -o out/page.html >report.json
	[ "$(fingerprint .slicer && cksum layout.db)" = "$before" ]
	[ "$(jq -r .output report.json)" -ef out/page.html ]
	jq -es 'map(.files[0]) | (map({file, groups, pages, serving_bytes, padding_bytes}) | .[0] == .[1])
		and .[0].faults - .[1].faults == []' mined.json report.json
	jq -e '.verify == null and .runs == [] and .stale_share == 0' report.json
	run -0 slicer report
	[[ $output == prog:*"$(jq -r '.files[0].pages | "on \(.after) pages (\(.before) before)"' mined.json)"* ]]
	cmp report.html out/page.html
}

@test "the page replaces neither the database nor a special file" {
	mine_pages
	mkfifo pipe
	fails_with 2 'layout database' report -o ./layout.db
	fails_with 2 'not a regular file' report -o pipe
	fails_with 2 'not a regular file' report -o src
	fails_with 1 mined.json report -o mined.json/page.html
}

@test "a page inside the source is no change to it" {
	use_program programs/pages
	cd src
	optimize .
	before=$(fingerprint .slicer/plain)
	slicer report
	slicer report -o notes/any-name
	slicer build
	[ "$(fingerprint .slicer/plain)" = "$before" ]
	[ ! -e .slicer/optimized/report.html ]
}

@test "the page draws both maps, the faults and the groups, and lists a page's units" {
	mine_pages
	slicer report
	render '' "say('serving:', ...[...all('.map')].map((map) => map.querySelectorAll('.serving').length));
		say(' points:', all('svg .after circle').length, 'groups:', all('.groups tbody tr').length);
		all('.map')[1].firstChild.click();"
	shows "$(jq -r '.files[0].pages | "serving: \(.before) \(.after) "' mined.json)"
	shows "$(slicer report --json | jq -r '.files[0] | "points: \(.faults | length) groups: \(.groups)"')"
	shows 'After, page 0: serving'
	shows "$(sql 'SELECT symbol FROM layout WHERE position = 0')|main.o|"
	shows 'has not been verified'
	shows 'has not run here yet'
}

@test "a search explains a function with its slices, and a name that is not moved" {
	mine_pages --grain block
	slicer report
	render find=main "say('marked:', all('.marked').length > 0);"
	shows 'main from main.o, in prog'
	shows 'It ran while serving'
	shows "$(sql "SELECT symbol FROM layout WHERE symbol LIKE 'main.slice.%' LIMIT 1") "
	shows '1 function found'
	shows 'marked: true'
	render '' "one('#search').value = 'cold_3'; one('#search').dispatchEvent(new Event('input'));"
	shows 'The layout moves nothing named cold_3.'
}

@test "the verification, past runs and stale share are shown" {
	mine_pages
	write_verdict 'cold faults'
	sql "REPLACE INTO setting VALUES ('stale_share', '0.125')"
	jq '[{result: "deployed", finished_at: 86400, seconds: 75.2, deploy: true, release: "r1", verify: .},
		{result: "failed", finished_at: 172800, seconds: 3, deploy: false, stage: "train", error: "no log",
		 notes: ["first", "second"]}]' .slicer/records/optimized/verdict.json >.slicer/history.json
	TZ=UTC run -0 slicer report
	[[ $output == *'12.5% of execution'*'Verification: gain'*'Last run of 2: failed, at 1970-01-03 00:00'* ]]
	render
	shows '12.5% of execution'
	shows '1,200 compared, 0 different, 3 discounted'
	shows 'cold faults|200|50|-75.0%|±2%|better|'
	[[ $(<text) == *'failed|run|3|train: no log'*second*'deployed|run --deploy|75|Release r1'*'cold faults -75.0%'* ]]
}

@test "names and messages that hold markup stay text" {
	mine_pages
	name="</script><!--<script><img src=x onerror=\"alert('x')\">&amp;@DATA@@SCRIPT@\\"
	quoted="'${name//\'/\'\'}'"
	sql "UPDATE file SET path = 'f' || $quoted;
		UPDATE placement SET object = 'o' || $quoted || CAST(x'ff' AS TEXT), companion = 'c' || $quoted;
		UPDATE placement SET symbol = 's' || $quoted WHERE symbol = 'hot_0'"
	write_verdict "v$name"
	jq -n --arg name "$name" '[{result: "failed", finished_at: 1, seconds: 1, error: "e\($name)"}]' \
		>.slicer/history.json
	slicer report
	render "find=$(jq -rn --arg name "s$name" '$name | @uri')" "say('images:', all('img').length);"
	shows "s$name from o$name�, in f$name"
	for kind in c v e; do
		shows "$kind$name"
	done
	shows 'images: 0'
}

@test "a layout without plain addresses says so and shows the rest" {
	mine_pages
	# As format 1 reads once it is migrated.
	sql "DELETE FROM fault_curve; UPDATE file SET code_address = 0, code_bytes = 0;
		UPDATE placement SET plain_address = 0, companion = '', companion_share = 0"
	slicer report | grep 'An older Slicer'
	slicer report --json | jq -e '.files[0] | .pages.before == null and .pages.after > 0 and .faults == []'
	render find=hot_1 "say('maps:', all('.map').length);"
	shows 'An older Slicer'
	shows 'maps: 1'
	shows 'It is in group'
}

@test "30,000 units come first, and are drawn a few at a time" {
	mine_pages
	sql "INSERT INTO file (id, path, code_address, code_bytes) VALUES (99, 'z.so', 4096, 30000 * 256);
		INSERT INTO placement (file, position, object, symbol, tier, page_group, offset_bytes, size_bytes,
			padding_bytes, touches, plain_address)
		SELECT 99, value, 'z.o', 'f' || value, 'serving', value / 32 + 1, value * 128, 128, 0, 30000 - value,
			4096 + value * 256 FROM generate_series(0, 29999)"
	slicer report --json | jq -e '[.files[].file] == ["z.so", "prog"]'
	render find=f "say('few:', all('*').length < 6000);
		all('details')[1].open = true; all('details')[1].dispatchEvent(new Event('toggle'));
		say(' maps:', all('.map').length);"
	shows '30,000 functions found'
	shows 'serving code on 1,875 pages'
	shows 'few: true maps: 4'
}
