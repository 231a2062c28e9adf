// Drawing one example at a time, and the cards of its neighbours.

const CARD_WIDTH = 200;
// With more characters a cell may be cut short, so its title has them all.
const [LONG_NAME, LONG_CELL] = [12, 30];

function go(to) {
  position = Math.max(0, Math.min(to, listed.length - 1));
  const example = listed[position];
  const hadFocus = view.contains(document.activeElement);
  choose(null);
  view.replaceChildren();
  if (example) drawExample(example);
  else add(view, "p", "muted", `Nothing matches ${menus.some((menu) => menu.value) ? "these filters" : "this search"}.`);
  if (hadFocus) view.focus({ preventScroll: true });
  byId("position").textContent = `${figure(example ? position + 1 : 0)} of ${figure(listed.length)}`;
  byId("previous").setAttribute("aria-disabled", position === 0);
  byId("next").setAttribute("aria-disabled", position >= listed.length - 1);
  drawNearby();
  highlightTerms();
  if (example) scrollToOperands();
}

function step(to) {
  go(to);
  if (view.getBoundingClientRect().top < 0) byId("browser").scrollIntoView();
  writeAddress();
}

function drawNearby() {
  const room = Math.max(2, Math.floor(nearby.clientWidth / CARD_WIDTH));
  const first = position - (position % room);
  const hadFocus = nearby.contains(document.activeElement);
  nearby.style.setProperty("--room", room);
  nearby.replaceChildren();
  listed.slice(first, first + room).forEach(({ number, title, errors, doubts, unsourced }, index) => {
    const card = add(nearby, "button");
    add(card, "span", "", title);
    const counts = [];
    if (errors) counts.push(`✗ ${figure(errors)} ${error}${errors === 1 ? "" : "s"}`);
    if (doubts) counts.push(`${figure(doubts)} doubtful`);
    if (unsourced) counts.push(`${figure(unsourced)} without a source`);
    add(card, "span", errors ? "erring" : "muted", `#${number} · ${counts.join(", ") || `no ${error}s`}`);
    card.addEventListener("click", () => step(first + index));
    if (first + index !== position) return;
    card.setAttribute("aria-current", "true");
    if (hadFocus) card.focus({ preventScroll: true });
  });
}

function drawExample(example) {
  load(example);
  add(view, "h3", "", example.title);
  const columns = [false, true]
    .map((reference) => example.texts.filter((text) => text.reference === reference))
    .filter((column) => column.length);
  const sides = add(view, "div", columns.length > 1 ? "sides paired" : "sides");
  const texts = add(sides, "div", "texts");
  for (const column of columns) {
    const sections = add(texts, "div");
    for (const text of column) drawText(add(sections, "section"), text);
  }
  const evidence = add(sides, "div", "evidence");
  evidence.tabIndex = 0;
  evidence.setAttribute("role", "region");
  evidence.setAttribute("aria-label", "Source");
  const content = add(evidence, "div");
  if (example.subtitle) add(add(content, "p", "subtitle"), "span", "", example.subtitle);
  Object.assign(add(content, "section", "elsewhere"), { id: "elsewhere", hidden: true });
  if (example.source.length) drawSource(add(content, "p", "text"), example.source);
  for (const table of example.tables) drawTable(add(content, "table", "shaded"), table);
}

function drawText(section, { name, pieces, claims, lists }) {
  const heading = add(section, "h4");
  add(heading, "b", "", name);
  verdicts.forEach(([className, word], verdict) => {
    const count = claims.filter((claim) => claim.verdict === verdict).length;
    if (count) add(heading, "mark", className, claims.length > 1 ? `${count} ${word}` : word);
  });
  const paragraph = add(section, "p", "text");
  if (!pieces.length) add(paragraph, "span", "muted", "(empty)");
  pieces.map(unpack).forEach(([words, ...covering], index, all) => {
    const piece = add(paragraph, covering.length ? "mark" : "span", "", words);
    if (!covering.length) return;
    const own = covering.map((claim) => claims[claim]).sort((a, b) => b.verdict - a.verdict);
    const worst = own[0].verdict;
    // Where claims overlap, one runs on into the next piece, and its sign waits until it ends.
    const running = covering.filter((claim) => all[index + 1]?.includes(claim, 1));
    const ending = covering.filter((claim) => !running.includes(claim));
    piece.className = verdicts[worst][0];
    piece.classList.toggle("continued", running.length > 0);
    piece.classList.toggle("unsigned", !ending.some((claim) => claims[claim].verdict === worst));
    piece.classList.toggle("filtered-out", !own.some(isWanted));
    piece.tabIndex = 0;
    claimsOf.set(piece, own);
  });
  for (const [title, items] of lists) {
    const line = add(section, "p", "footnote muted", `${title}: `);
    add(line, "code", "", items.join(", "));
  }
}

function drawSource(paragraph, pieces) {
  for (const [words, ...passages] of pieces.map(unpack)) {
    const piece = add(paragraph, "span", passages.length ? "operand" : "", words);
    if (passages.length) piece.dataset.passages = passages.join(" ");
  }
}

function drawTable(table, { caption, columns, rows }) {
  table.setAttribute("aria-label", caption);
  const head = table.createTHead().insertRow();
  for (const heading of [caption, ...shared[columns].slice(1)]) {
    const cell = add(head, "th", "", heading);
    cell.scope = "col";
    if (heading.length > (cell.cellIndex ? LONG_CELL : LONG_NAME)) cell.title = heading;
  }
  const body = table.createTBody();
  for (const cells of rows) {
    const row = body.insertRow();
    cells.map(unpack).forEach(([text, shade, tooltip], column) => {
      const cell = add(row, column ? "td" : "th", shade ? "chosen" : "", text);
      if (!column) cell.scope = "row";
      if (shade) cell.style.setProperty("--shade", shade);
      const whole = !column || text.length > LONG_CELL ? text : "";
      if (whole || shared[tooltip]) cell.title = [whole, shared[tooltip]].filter(Boolean).join("\n");
    });
  }
}
