// Draws the report from the JSON that release/report_page.c embeds. Names and messages are the user's, so they
// only ever become text nodes and attribute values. Long lists are drawn a batch at a time.
'use strict';

const HEAT_LEVELS = 6;
const TIER_LABELS = {'start-stop': 'start-up and shutdown', likely: 'unseen but likely', unseen: 'not moved'};
const TONES = {gain: 'good', better: 'good', deployed: 'good', different: 'bad', worse: 'bad', failed: 'bad'};

const report = JSON.parse(document.getElementById('data').textContent);
const search = document.getElementById('search');

// Text and elements

const formatter = (options) => new Intl.NumberFormat('en', options).format;
const count = formatter({maximumFractionDigits: 0});
const figure = (value) => value >= 1000 ? count(value) : formatter({maximumSignificantDigits: 3})(value);
const brief = formatter({notation: 'compact'});
const percent = formatter({style: 'percent', maximumFractionDigits: 1});
const signedPercent = formatter({style: 'percent', minimumFractionDigits: 1, signDisplay: 'exceptZero'});
const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
const size = (bytes) => bytes < 1024 ? `${bytes} B` : `${count(bytes / 1024)} KiB`;
// Only a fall to nothing is shown as -100%.
const change = (before, after) => before ? signedPercent(Math.max(after / before, after && 0.001) - 1) : '';
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const hottestFirst = (items) => [...items].sort((a, b) => b.touches - a.touches);

// Children may be nested in arrays; those that are false or missing are left out.
function fill(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, value);
	for (const child of children.flat(Infinity))
		if (child || child === 0)
			element.append(child);
	return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
	fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const quiet = (...children) => html('p', {class: 'quiet'}, children);
const notice = (...children) => html('p', {class: 'notice'}, children);
const code = (text) => html('code', {}, text);
const outcome = (word) => html('span', {class: TONES[word] ?? ''}, word);
const link = (name) => html('a', {class: 'name', href: `#find=${encodeURIComponent(name)}`}, name);

// Returns `frame`, with the first items drawn in `parent` and a button for more.
function batched(items, batch, draw, parent, frame = parent) {
	const more = html('button');
	let shown = 0;

	more.onclick = () => {
		fill(parent, {}, items.slice(shown, shown + batch).map(draw));
		shown += batch;
		batch *= 3;
		more.hidden = shown >= items.length;
		more.textContent = more.hidden ? '' : `Show more (${count(items.length - shown)} left)`;
	};
	more.onclick();
	return [frame, more];
}

// A column is [heading, class, function from an item to its cell].
function table(items, batch, columns) {
	const body = html('tbody');
	const head = html('tr', {}, columns.map(([heading, kind]) => html('th', {class: kind}, heading)));
	const row = (item) => html('tr', {}, columns.map(([, kind, cell]) => html('td', {class: kind}, cell(item))));

	return batched(items, batch, row, body,
		html('div', {class: 'scroll'}, html('table', {}, html('thead', {}, head), body)));
}

// The data

// Gathers units by a key, keeping their order.
function gather(units, keyOf) {
	const sets = new Map();

	for (const unit of units) {
		const key = keyOf(unit);

		if (!sets.has(key))
			sets.set(key, []);
		sets.get(key).push(unit);
	}
	return [...sets.values()].map((members) => ({units: members, touches: sum(members, 'touches')}));
}

function readFile(file) {
	const units = file.rows.map(
		([name, symbol, object, tier, group, offset, address, bytes, padding, touches, companion, share]) =>
			({name, symbol, object, tier, group, offset, address, bytes, padding, touches, companion, share}));
	const pages = (rows) => rows.map(([tier, touches]) => ({tier, touches}));
	const start = file.code_address - file.code_address % report.page_size;
	const before = {title: 'Before', pages: pages(file.before), serving: file.pages.before, at: (unit) => unit.address - start};
	const after = {title: 'After', pages: pages(file.after), serving: file.pages.after, at: (unit) => unit.offset};
	const hasPlain = before.pages.length > 0;

	return {...file, units, before, after, hasPlain, sides: hasPlain ? [before, after] : [after], touches: sum(units, 'touches')};
}

const files = report.files.map(readFile);
// Statics of one name are told apart by their objects.
const functions = hottestFirst(files.flatMap((file) =>
	gather(file.units, (unit) => `${unit.object}\0${unit.name}`).map((set) => ({...set, file}))));

const firstPage = (side, unit) => Math.floor(side.at(unit) / report.page_size);
const lastPage = (side, unit) => Math.floor((side.at(unit) + Math.max(unit.bytes, 1) - 1) / report.page_size);
const isOnPage = (side, unit, page) => firstPage(side, unit) <= page && page <= lastPage(side, unit);
const shareOf = (file, touches) => touches && touches < file.touches / 1000 ? '<0.1%' : percent(touches / (file.touches || 1));

// The page maps

const swatch = (tier, level) => html('i', tier === 'serving' ? {class: tier, style: `--heat: var(--heat-${level})`} : {class: tier});
const describePage = (page) => TIER_LABELS[page.tier] ?? `serving, ${counted(page.touches, 'touch', 'touches')}`;

// Outlines the pages that hold these units, in both maps.
function markUnits(file, units) {
	for (const side of file.sides.filter(({map}) => map)) {
		for (const cell of side.map.querySelectorAll('.marked'))
			cell.classList.remove('marked');
		for (const unit of units)
			for (let page = firstPage(side, unit); page <= lastPage(side, unit); page++)
				side.map.children[page]?.classList.add('marked');
	}
}

function showUnits(file, heading, units) {
	markUnits(file, units);
	file.chosen.replaceChildren();
	fill(file.chosen, {}, [html('h3', {}, heading), !units.length ? quiet('The layout moves nothing here.') :
		table(hottestFirst(units), 8, [
			['Unit', 'prose', (unit) => link(unit.symbol)],
			['Object', '', (unit) => unit.object],
			['Tier', '', (unit) => TIER_LABELS[unit.tier] ?? unit.tier],
			['Bytes', 'number', (unit) => count(unit.bytes)],
			['Touches', 'number', (unit) => count(unit.touches)],
			...file.sides.map((side) => [`Page ${side.title.toLowerCase()}`, 'number', (unit) => firstPage(side, unit)]),
		])]);
}

function makeChoosable(file, side) {
	let current = -1;
	const choose = (page) => {
		if (!side.pages[page])
			return;
		current = page;
		showUnits(file, `${side.title}, page ${page}: ${describePage(side.pages[page])}`,
			file.units.filter((unit) => isOnPage(side, unit, page)));
	};

	side.map.onclick = (event) => choose([...side.map.children].indexOf(event.target));
	side.map.onkeydown = (event) => choose(current + {ArrowLeft: -1, ArrowRight: 1}[event.key]);
}

function drawMap(file, side, hottest, cellPixels) {
	const level = (touches) => Math.floor(HEAT_LEVELS * Math.log1p(touches) / Math.log(hottest + 2));
	const caption = `serving code on ${counted(side.serving, 'page')}`;

	side.map = html('div',
		{class: 'map', style: `--cell: ${cellPixels}px`, tabindex: 0, role: 'group', 'aria-label': `${side.title}: ${caption}`},
		side.pages.map((page, index) =>
			fill(swatch(page.tier, level(page.touches)), {title: `Page ${index}: ${describePage(page)}`}, [])));
	makeChoosable(file, side);
	return html('div', {}, html('h3', {}, `${side.title} `, html('span', {class: 'quiet'}, caption)), side.map);
}

// Both maps share one scale of heat and one size of cell, so that they can be compared by eye.
function drawMaps(file) {
	const pages = file.sides.flatMap((side) => side.pages);
	const hottest = pages.reduce((most, page) => Math.max(most, page.touches), 0);
	const cellPixels = Math.max(5, Math.min(24, Math.floor(Math.sqrt(220000 / pages.length))));
	const scale = Array.from({length: HEAT_LEVELS}, (_, level) => swatch('serving', level));

	return [
		html('div', {class: 'pair'}, file.sides.map((side) => drawMap(file, side, hottest, cellPixels))),
		html('div', {class: 'legend'},
			html('span', {}, 'serving: 0 ', scale, ` ${brief(hottest)} touches, log scale`),
			Object.entries(TIER_LABELS).map(([tier, label]) => html('span', {}, swatch(tier), ` ${label}`)),
			html('span', {}, 'A square is a page; click one for its code.')),
	];
}

// Faults against memory

function drawChart(points) {
	const [left, right, top, bottom] = [48, 440, 28, 230];
	const [least, most] = [points[0].memory_pages, points.at(-1).memory_pages];
	const decades = Math.ceil(Math.log10(Math.max(10, ...points.flatMap((point) => [point.before, point.after]))));
	const x = (pages) => left + (right - left) * (Math.log(pages / least) / Math.log(most / least) || 0);
	const y = (faults) => bottom - (bottom - top) * Math.log10(Math.max(faults, 1)) / decades;
	const label = (atX, atY, anchor, text) => svg('text', {x: atX, y: atY, 'text-anchor': anchor}, text);
	const rule = (_, power) => [
		svg('line', {x1: left, x2: right, y1: y(10 ** power), y2: y(10 ** power)}),
		label(left - 8, y(10 ** power) + 4, 'end', brief(10 ** power)),
	];
	let labelledX = -Infinity;
	const tick = ({memory_pages: pages}) =>
		x(pages) - labelledX > 32 && label(labelledX = x(pages), bottom + 18, 'middle', count(pages));
	const curve = (key, index) => svg('g', {class: key},
		svg('polyline', {points: points.map((point) => `${x(point.memory_pages)},${y(point[key])}`).join(' ')}),
		points.map((point) => svg('circle', {cx: x(point.memory_pages), cy: y(point[key]), r: 3})),
		svg('polyline', {points: `${270 + 95 * index},10 ${296 + 95 * index},10`}),
		label(302 + 95 * index, 14, 'start', key));

	return svg('svg', {viewBox: '0 0 460 272', role: 'img', 'aria-label': 'Predicted faults against memory; the table has the figures'},
		Array.from({length: decades + 1}, rule), points.map(tick), ['before', 'after'].map(curve),
		label(left, 14, 'start', 'faults'), label((left + right) / 2, 268, 'middle', 'pages of memory for code'));
}

function drawFaults({faults}) {
	return faults.length > 0 && [
		html('h3', {}, 'Faults against memory ', html('span', {class: 'quiet'}, 'predicted from the training; log scales')),
		html('div', {class: 'pair faults'}, drawChart(faults), html('div', {}, table(faults, faults.length, [
			['Pages', 'number', (point) => count(point.memory_pages)],
			['Before', 'number', (point) => count(point.before)],
			['After', 'number', (point) => count(point.after)],
			['Change', 'number', (point) => change(point.before, point.after)],
		]))),
	];
}

// The groups

function groupButton(file, {units}) {
	const button = html('a', {href: '#'}, `Group ${units[0].group}`);

	button.onclick = (event) => {
		event.preventDefault();
		showUnits(file, button.textContent, units);
		file.chosen.scrollIntoView({block: 'nearest'});
	};
	return button;
}

function drawGroups(file) {
	const groups = gather(file.units.filter((unit) => unit.group), (unit) => unit.group);
	const leaders = ({units}) => hottestFirst(gather(units, (unit) => unit.name)).slice(0, 3)
		.map((set, index) => [index > 0 && ', ', link(set.units[0].name)]);

	return groups.length > 0 && html('div', {class: 'groups'},
		html('h3', {}, 'Groups ', html('span', {class: 'quiet'}, 'units that run together and share a page, hottest first')),
		table(groups, 10, [
			['Group', '', (group) => groupButton(file, group)],
			['Page', 'number', (group) => firstPage(file.after, group.units[0])],
			['Units', 'number', (group) => count(group.units.length)],
			['Touches', 'number', (group) => shareOf(file, group.touches)],
			['Hottest functions', 'prose', leaders],
		]));
}

// A server may have a hundred modules, so a file is drawn when it is first opened.
function drawFile(file, index) {
	const details = html('details', {}, html('summary', {}, html('h2', {}, file.file), html('span', {class: 'quiet'},
		` ${size(file.serving_bytes)} of serving code, which needs at least ${counted(file.pages.floor, 'page')}`)));
	const draw = () => {
		details.ontoggle = null;
		file.chosen = html('div', {class: 'chosen'});
		fill(details, {}, [
			!file.hasPlain && notice('An older Slicer mined this layout. ', code('slicer mine'),
				" adds the plain build's pages and the faults."),
			drawMaps(file), file.chosen, drawFaults(file), drawGroups(file),
		]);
	};

	details.open = index === 0;
	details.ontoggle = draw;
	if (details.open)
		draw();
	return html('section', {class: 'file'}, details);
}

// Why a function sits where it does

function explainServing(file, unit) {
	if (!unit.touches)
		return 'It ran while serving, but too seldom for the samples to show what it runs with.';
	return [
		`It ran while serving: ${counted(unit.touches, 'touch', 'touches')}, ${shareOf(file, unit.touches)} of the file's.`,
		unit.companion && [' In its group it runs most with ', link(unit.companion),
			`, which shows up in ${percent(unit.share)} of the stretches of trace that hold it.`],
	];
}

function explainTier(file, unit) {
	if (unit.tier === 'serving')
		return explainServing(file, unit);
	if (unit.tier === 'start-stop')
		return 'It ran only at start-up or shutdown.';
	return 'Training never ran it, but it is a part or a callee of code that ran, so other traffic may.';
}

function explainPlace(file, unit) {
	if (!unit.group)
		return 'It lies behind the groups, and ahead of the code that is not moved.';
	if (!unit.touches)
		return `It fills a gap on the page of group ${unit.group}, which would otherwise be padding.`;
	return `It is in group ${unit.group} of ${file.groups}; groups go hottest first.`;
}

function explainUnit(file, unit) {
	return html('li', {}, code(unit.symbol),
		html('span', {class: 'quiet'}, ` ${counted(unit.bytes, 'byte')} on page ${firstPage(file.after, unit)}`,
			file.hasPlain && `, from page ${firstPage(file.before, unit)}`),
		html('br'), explainTier(file, unit), ' ', explainPlace(file, unit),
		unit.padding > 0 && ` Padding of ${counted(unit.padding, 'byte')} makes it start a page.`);
}

function explainFunction({file, units}) {
	return html('article', {},
		html('h3', {}, `${units[0].name} `, html('span', {class: 'quiet'}, `from ${units[0].object}, in ${file.file}`)),
		batched(hottestFirst(units), 10, (unit) => explainUnit(file, unit), html('ul')));
}

function explainAbsence(name) {
	return html('p', {}, 'The layout moves nothing named ', code(name), '. If the program has such a function, either ',
		"training never ran it and it keeps the linker's own order among the cold code, or the compiler inlined it and ",
		'it moves with its callers, or it comes from a library or assembly file that Slicer did not compile.');
}

function showSearch() {
	const name = search.value.trim(), part = name.toLowerCase();
	const having = (test) => name ? functions.filter(({units}) => units.some(test)) : [];
	const exact = having((unit) => unit.name === name || unit.symbol === name);
	const matches = [...new Set([...exact, ...having((unit) => unit.symbol.toLowerCase().includes(part))])];
	const found = document.getElementById('found');

	found.hidden = !name;
	found.replaceChildren();
	if (name)
		fill(found, {}, [html('h2', {}, `${counted(matches.length, 'function')} found`),
			!exact.length && explainAbsence(name), batched(matches, 5, explainFunction, html('div'))]);
	for (const file of files)
		markUnits(file, exact.filter((match) => match.file === file).flatMap((match) => match.units));
}

function followAddress() {
	search.value = new URLSearchParams(location.hash.slice(1)).get('find') ?? '';
	showSearch();
}

// The verification and past runs

function drawVerification(verdict) {
	if (!verdict)
		return quiet('This build has not been verified; run ', code('slicer verify'), '.');

	const {answers, figures = []} = verdict;

	return [
		html('p', {}, 'Result: ', outcome(verdict.result), '.', answers &&
			` Answers: ${count(answers.compared)} compared, ${count(answers.different)} different, ` +
			`${count(answers.discounted)} discounted because two plain runs differ.`),
		figures.length > 0 && table(figures, figures.length, [
			['Figure', 'prose', (row) => row.label],
			['Plain', 'number', (row) => figure(row.plain)],
			['Optimized', 'number', (row) => figure(row.optimized)],
			['Change', 'number', (row) => change(row.plain, row.optimized)],
			['Noise', 'number', (row) => `±${percent(row.noise)}`],
			['Verdict', '', (row) => outcome(row.verdict)],
		]),
	];
}

function describeRun(run) {
	const gains = (run.verify?.figures ?? []).filter((row) => row.verdict !== 'same')
		.map((row) => `${row.label} ${change(row.plain, row.optimized)}`);

	return [
		[run.stage, run.error].filter(Boolean).join(': '),
		run.release && `Release ${run.release}`,
		run.verify && [`Verification: ${run.verify.result}`, ...gains].join('; '),
		run.notes,
	].flat().filter(Boolean).join('\n');
}

function drawRuns(runs) {
	const moment = (seconds) => new Date(1000 * seconds).toLocaleString([], {dateStyle: 'medium', timeStyle: 'short'});

	return !runs.length ? quiet(code('slicer run'), ' has not run here yet.') : table([...runs].reverse(), 10, [
		['Finished', '', (run) => moment(run.finished_at)],
		['Result', '', (run) => outcome(run.result)],
		['Command', '', (run) => code(run.deploy ? 'run --deploy' : 'run')],
		['Seconds', 'number', (run) => count(run.seconds)],
		['Details', 'prose', describeRun],
	]);
}

function drawReport() {
	const put = (id, ...children) => fill(document.getElementById(id), {}, children);

	document.title = `${files[0].file}: Slicer report`;
	put('overview', `${counted(files.length, 'linked file')}, ${report.grain} grain, pages of ${size(report.page_size)}`);
	put('files', report.stale_share > 0 &&
		notice(`${percent(report.stale_share)} of execution is in code that has changed since training.`),
		files.map(drawFile));
	put('verification', drawVerification(report.verify));
	put('runs', drawRuns(report.runs));
}

drawReport();
followAddress();
search.oninput = showSearch;
window.onhashchange = followAddress;
// A link to the address that is already shown changes no hash, though the search may have been edited since.
document.onclick = ({target}) => {
	if (!target.matches('a.name'))
		return;
	search.value = target.textContent;
	showSearch();
	search.scrollIntoView({block: 'center'});
};
