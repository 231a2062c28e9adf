"use strict";
// Draws one example at a time from the JSON of flap/report/browser.py.
// Data reaches the page through textContent alone, so none of it can become markup.

const byId = (id) => document.getElementById(id);
const lines = byId("browser-data").textContent.split("\n");
const { examples, shared, verdicts, error } = JSON.parse(lines[0]);
const [search, order, nearby, view, tip] = ["search", "order", "nearby", "example", "tip"].map(byId);
const CARD_WIDTH = 200;
const LEAST_PANE = 80;
const claimsOf = new WeakMap();

let listed = examples; // Those that the search leaves, in the chosen order.
let position = 0;
let active = null; // The mark whose claims are explained.
examples.forEach((example, index) => (example.number = index + 1));

function load(example) {
  if (!example.texts) Object.assign(example, JSON.parse(lines[example.number]));
}

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  element.textContent = text;
  return element;
}

// A plain piece or cell is its text. Any other is a list that starts with its text.
const unpack = (piece) => (Array.isArray(piece) ? piece : [piece]);
const figure = (count) => count.toLocaleString("en");

// Finding

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const terms = () => fold(search.value).split(/["“”]/)
  .flatMap((part, index) => (index % 2 ? [part] : part.split(/\s+/)))
  .filter((term) => term.trim());

function matches(example, term) {
  if (/^#\d+$/.test(term)) return example.number === Number(term.slice(1));
  load(example);
  const whole = (pieces) => pieces.map((piece) => unpack(piece)[0]).join("");
  example.words ??= fold([
    example.title,
    example.subtitle,
    whole(example.source),
    ...example.texts.flatMap((text) => [whole(text.pieces), ...text.lists.flatMap(([, items]) => items)]),
    ...example.tables.flatMap((table) => [table.caption, ...table.rows.map((row) => unpack(row[0])[0])]),
  ].join("\n"));
  return example.words.includes(term);
}

function relist() {
  const wanted = terms();
  listed = examples.filter((example) => wanted.every((term) => matches(example, term)));
  listed.sort((a, b) => Number(order.value) * (a.errors - b.errors));
  go(0);
}

function highlightTerms() {
  if (!CSS.highlights) return;
  const found = new Highlight();
  const wanted = terms();
  const nodes = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
  while (wanted.length && nodes.nextNode()) {
    const node = nodes.currentNode;
    const text = fold(node.data);
    for (const term of text.length === node.length ? wanted : []) {
      for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
        found.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + term.length }));
      }
    }
  }
  CSS.highlights.set("found", found);
}

// Drawing

function go(to) {
  position = Math.max(0, Math.min(to, listed.length - 1));
  const example = listed[position];
  const hadFocus = view.contains(document.activeElement);
  explain(null);
  view.replaceChildren();
  if (example) drawExample(example);
  else add(view, "p", "muted", "Nothing matches this search.");
  if (hadFocus) view.focus({ preventScroll: true });
  byId("position").textContent = `${figure(example ? position + 1 : 0)} of ${figure(listed.length)}`;
  byId("previous").setAttribute("aria-disabled", position === 0);
  byId("next").setAttribute("aria-disabled", position >= listed.length - 1);
  drawNearby();
  highlightTerms();
}

function step(to) {
  go(to);
  if (view.getBoundingClientRect().top < 0) byId("browser").scrollIntoView();
  if (listed.length) history.replaceState(null, "", `#example-${listed[position].number}`);
}

function drawNearby() {
  const room = Math.max(2, Math.floor(nearby.clientWidth / CARD_WIDTH));
  const first = position - (position % room);
  const hadFocus = nearby.contains(document.activeElement);
  nearby.style.setProperty("--room", room);
  nearby.replaceChildren();
  listed.slice(first, first + room).forEach(({ number, title, errors }, index) => {
    const card = add(nearby, "button");
    add(card, "span", "", title);
    const count = `${errors ? `✗ ${figure(errors)}` : "no"} ${error}${errors === 1 ? "" : "s"}`;
    add(card, "span", errors ? "erring" : "muted", `#${number} · ${count}`);
    card.addEventListener("click", () => step(first + index));
    if (first + index !== position) return;
    card.setAttribute("aria-current", "true");
    if (hadFocus) card.focus({ preventScroll: true });
  });
}

function drawExample(example) {
  load(example);
  add(add(view, "h3", "", `${example.title} `), "span", "muted", example.subtitle);
  const sides = add(view, "div", "sides");
  const texts = add(sides, "div", "texts");
  for (const text of example.texts) drawText(add(texts, "section"), text);
  const evidence = add(sides, "div", "evidence");
  evidence.tabIndex = 0;
  evidence.setAttribute("role", "region");
  evidence.setAttribute("aria-label", "Source");
  const content = add(evidence, "div");
  if (example.source.length) drawSource(add(content, "p", "text"), example.source);
  for (const table of example.tables) drawTable(add(content, "table", "shaded"), table);
}

function drawText(section, { name, pieces, claims, lists }) {
  const heading = add(section, "h4");
  add(heading, "b", "", name);
  verdicts.forEach(([className, word], verdict) => {
    const count = claims.filter(([own]) => own === verdict).length;
    if (count) add(heading, "mark", className, claims.length > 1 ? `${count} ${word}` : word);
  });
  const paragraph = add(section, "p", "text");
  if (!pieces.length) add(paragraph, "span", "muted", "(empty)");
  pieces.map(unpack).forEach(([words, ...covering], index, all) => {
    const piece = add(paragraph, covering.length ? "mark" : "span", "", words);
    if (!covering.length) return;
    const worst = Math.max(...covering.map((claim) => claims[claim][0]));
    // Where claims overlap, one runs on into the next piece, and its sign waits until it ends.
    const running = covering.filter((claim) => all[index + 1]?.includes(claim, 1));
    const ending = covering.filter((claim) => !running.includes(claim));
    piece.className = verdicts[worst][0];
    piece.classList.toggle("continued", running.length > 0);
    piece.classList.toggle("unsigned", !ending.some((claim) => claims[claim][0] === worst));
    piece.tabIndex = 0;
    claimsOf.set(piece, covering.map((claim) => claims[claim]).sort((a, b) => b[0] - a[0]));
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
  for (const heading of [caption, ...shared[columns].slice(1)]) add(head, "th", "", heading).scope = "col";
  const body = table.createTBody();
  for (const cells of rows) {
    const row = body.insertRow();
    cells.map(unpack).forEach(([text, shade, tooltip], column) => {
      const cell = add(row, column ? "td" : "th", shade ? "chosen" : "", text);
      if (!column) cell.scope = "row";
      if (shade) cell.style.setProperty("--shade", shade);
      if (shared[tooltip] || !column) cell.title = shared[tooltip] || text;
    });
  }
}

// Explaining a mark

function explain(mark) {
  if (mark === active) return;
  for (const each of view.querySelectorAll(".lit, .near, .active")) each.classList.remove("lit", "near", "active");
  active?.removeAttribute("aria-describedby");
  active = mark;
  tip.hidden = !mark;
  if (!mark) return;
  mark.classList.add("active");
  mark.setAttribute("aria-describedby", tip.id);
  tip.replaceChildren();
  const claims = claimsOf.get(mark);
  for (const [verdict, tooltip] of claims) {
    const line = add(tip, "p");
    add(line, "b", "", verdicts[verdict][1]);
    add(line, "span", "", shared[tooltip]);
  }
  for (const each of claims.flatMap(evidenceFor)) {
    each.classList.add("lit");
    each.closest("tr")?.classList.add("near");
  }
  // Focus scrolls the page after its event, so wait for that.
  requestAnimationFrame(align);
}

function align() {
  if (!active) return;
  placeTip();
  const [lit] = claimsOf.get(active).flatMap(evidenceFor);
  if (lit) reveal(lit);
}

function evidenceFor([, , cells, passages]) {
  const bodies = view.querySelectorAll(".evidence tbody");
  return [
    ...cells.map(([table, row, column]) => bodies[table].rows[row].cells[column] ?? bodies[table].rows[row]),
    ...passages.flatMap((passage) => [...view.querySelectorAll(`[data-passages~="${passage}"]`)]),
  ];
}

function placeTip() {
  const frame = byId("browser").getBoundingClientRect();
  const boxes = active.getClientRects();
  const [first, last] = [boxes[0], boxes[boxes.length - 1]];
  // It keeps to the text's column, so that it never hides the cell that is lit.
  const column = view.querySelector(".texts").getBoundingClientRect();
  tip.style.maxWidth = `${Math.min(column.width, 384)}px`;
  const above = first.top > tip.offsetHeight + 8;
  tip.style.top = `${(above ? first.top - tip.offsetHeight - 6 : last.bottom + 6) - frame.top}px`;
  tip.style.left = `${Math.min(first.left, column.right - tip.offsetWidth) - frame.left}px`;
}

// Scrolls the evidence alone. scrollIntoView would move the page from under the pointer.
function reveal(target) {
  const pane = view.querySelector(".evidence");
  const [frame, box] = [pane, target].map((each) => each.getBoundingClientRect());
  const [top, bottom] = [Math.max(frame.top, 0), Math.min(frame.bottom, innerHeight)];
  if (bottom - top < LEAST_PANE) return;
  if (box.top < top + 30 || box.bottom > bottom) {
    // The last rows can only come into view if the pane ends on the screen.
    if (frame.bottom > bottom + 1) pane.style.maxHeight = `${bottom - frame.top}px`;
    pane.scrollTop += box.top - (top + bottom) / 2;
  }
  if (target.tagName !== "TD") return;
  const left = target.parentElement.cells[0].getBoundingClientRect().right;
  if (box.left < left || box.right > frame.right - 15) pane.scrollLeft += (box.left + box.right - left - frame.right) / 2;
}

function focusNextError() {
  const marks = [...view.querySelectorAll(".text mark.contradicted:not(.unsigned)")];
  const after = (mark) => document.activeElement.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING;
  const mark = marks.find(after) ?? marks[0];
  mark?.focus();
  explain(mark ?? null);
}

// Input

const asMark = (element) => (claimsOf.has(element) ? element : null);
const keys = new Map([
  ["ArrowLeft", () => step(position - 1)],
  ["ArrowRight", () => step(position + 1)],
  ["k", () => step(position - 1)],
  ["j", () => step(position + 1)],
  ["e", focusNextError],
  ["/", () => search.focus()],
  ["Escape", () => explain(null)],
]);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === search && key === "Enter") view.focus({ preventScroll: true });
  if (target === search || !keys.has(key)) return;
  if (key.startsWith("Arrow") && (event.shiftKey || target.matches("select, .scroll, .evidence"))) return;
  event.preventDefault();
  keys.get(key)();
});
// Not mouseover, which also fires when a key scrolls the page under a resting pointer.
view.addEventListener("mousemove", ({ target }) => explain(asMark(target) ?? asMark(document.activeElement)));
view.addEventListener("mouseleave", () => explain(asMark(document.activeElement)));
view.addEventListener("focusin", ({ target }) => explain(asMark(target)));
view.addEventListener("focusout", () => explain(null));
search.addEventListener("input", relist);
order.addEventListener("change", relist);
byId("previous").addEventListener("click", () => step(position - 1));
byId("next").addEventListener("click", () => step(position + 1));
addEventListener("scroll", () => view.querySelector(".evidence")?.style.removeProperty("max-height"));
addEventListener("resize", () => {
  drawNearby();
  align();
});

function followLink() {
  const example = examples[location.hash.match(/^#example-(\d+)$/)?.[1] - 1];
  if (!example) return;
  if (!listed.includes(example)) {
    search.value = "";
    relist();
  }
  go(listed.indexOf(example));
  byId("browser").scrollIntoView();
}

addEventListener("hashchange", followLink);
relist();
followLink();
