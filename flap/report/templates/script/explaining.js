// Explaining a mark: its tip, and its evidence, lit and brought into view.

const LEAST_PANE = 80;
const HEADING_HEIGHT = 30; // Of a table's first row, which stays at the top of the pane.
const MARGIN = 15;

let chosen = null; // The mark that was clicked, tapped or tabbed to.
let active = null; // The mark whose claims are explained: the one pointed at, or else the chosen one.

const evidencePane = () => view.querySelector(".evidence");

function choose(mark) {
  chosen = mark;
  if (!mark) view.classList.remove("choosing");
  explain(mark);
  // Not at once: the pane could come between a press and its release, and take the click.
  if (mark) requestAnimationFrame(dockEvidence);
}

function explain(mark) {
  if (mark === active) return;
  for (const each of view.querySelectorAll(".lit, .near, .active")) each.classList.remove("lit", "near", "active");
  active?.removeAttribute("aria-describedby");
  active = mark;
  const claims = claimsOf.get(mark) ?? [];
  drawTip(claims);
  drawElsewhere(claims);
  if (!mark) return;
  mark.classList.add("active");
  mark.setAttribute("aria-describedby", "tip elsewhere");
  for (const each of claims.flatMap(evidenceFor)) {
    each.classList.add("lit");
    each.closest("tr")?.classList.add("near");
  }
  // Focus scrolls the page after its event, so wait for that.
  requestAnimationFrame(align);
}

function drawTip(claims) {
  tip.hidden = !claims.length;
  tip.replaceChildren();
  for (const { verdict, tooltip, note } of claims) {
    const line = add(tip, "p");
    add(line, "b", "", verdicts[verdict][1]);
    add(line, "span", "", shared[tooltip]);
    if (note) add(line, "i", "", note);
  }
}

// In the pane and not in the tip, as a season's games need room to scroll.
function drawElsewhere(claims) {
  const box = byId("elsewhere");
  if (!box) return;
  const items = new Set(claims.flatMap((claim) => claim.evidence));
  box.hidden = !items.size;
  box.replaceChildren();
  if (!items.size) return;
  add(box, "b", "", "The verdict rests on");
  const list = add(box, "ul");
  for (const item of items) add(list, "li", "", shared[item]);
}

function evidenceFor({ cells, passages, lightsSubtitle, evidence }) {
  const bodies = view.querySelectorAll(".evidence tbody");
  return [
    ...(evidence.length ? [byId("elsewhere")] : []),
    ...(lightsSubtitle ? view.querySelectorAll(".subtitle span") : []),
    ...cells.map(([table, row, column]) => bodies[table].rows[row].cells[column] ?? bodies[table].rows[row]),
    ...passages.flatMap((passage) => [...view.querySelectorAll(`[data-passages~="${passage}"]`)]),
  ];
}

// Where the pane is under the texts, it comes to the foot of the screen, and the mark stays above it.
function dockEvidence() {
  if (!chosen) return;
  const [mark, texts, pane] = [chosen, view.querySelector(".texts"), evidencePane()].map((each) => each.getBoundingClientRect());
  if (pane.left >= texts.right || !claimsOf.get(chosen).flatMap(evidenceFor).length) return;
  view.classList.add("choosing");
  scrollBy(0, Math.max(0, mark.bottom + MARGIN + pane.height - innerHeight));
  align();
}

function align() {
  if (!active) return;
  placeTip();
  reveal(claimsOf.get(active).flatMap(evidenceFor));
}

function placeTip() {
  const frame = byId("browser").getBoundingClientRect();
  const boxes = active.getClientRects();
  const [first, last] = [boxes[0], boxes[boxes.length - 1]];
  // It keeps to the texts' columns, so that it never hides the cell that is lit.
  const column = view.querySelector(".texts").getBoundingClientRect();
  tip.style.maxWidth = `${Math.min(column.width, 384)}px`;
  const above = first.top > tip.offsetHeight + 8;
  tip.style.top = `${(above ? first.top - tip.offsetHeight - 6 : last.bottom + 6) - frame.top}px`;
  tip.style.left = `${Math.min(first.left, column.right - tip.offsetWidth) - frame.left}px`;
}

// From the start of the first box, as far over the others as there is room for.
function extent(boxes, from, to, room) {
  const [start, end] = [Math.min(...boxes.map((box) => box[from])), Math.max(...boxes.map((box) => box[to]))];
  return end - start <= room ? [start, end] : [boxes[0][from], Math.min(boxes[0][to], boxes[0][from] + room)];
}

// Scrolls the evidence alone. scrollIntoView would move the page from under the pointer.
function reveal(targets) {
  if (!targets.length) return;
  const pane = evidencePane();
  const [frame, ...boxes] = [pane, ...targets].map((each) => each.getBoundingClientRect());
  const [top, bottom] = [Math.max(frame.top, 0) + HEADING_HEIGHT, Math.min(frame.bottom, innerHeight)];
  if (bottom - top < LEAST_PANE - HEADING_HEIGHT) return;
  const [upper, lower] = extent(boxes, "top", "bottom", bottom - top);
  if (upper < top || lower > bottom) {
    // The last rows can only come into view if the pane ends on the screen.
    if (frame.bottom > bottom + 1) pane.style.maxHeight = `${bottom - frame.top}px`;
    pane.scrollTop += (upper + lower - top - bottom) / 2;
  }
  if (targets[0].tagName !== "TD") return;
  const [left, right] = [targets[0].parentElement.cells[0].getBoundingClientRect().right, frame.right - MARGIN];
  const [start, end] = extent(boxes, "left", "right", right - left);
  if (start < left || end > right) pane.scrollLeft += (start + end - left - right) / 2;
}

// A long article opens at the first number that an answer uses.
function scrollToOperands() {
  const pane = evidencePane();
  const operand = pane.querySelector(".operand");
  const depth = operand ? operand.getBoundingClientRect().bottom - pane.getBoundingClientRect().top : 0;
  if (depth > pane.clientHeight) pane.scrollTop = depth - pane.clientHeight / 2;
}

// With a filter on claims, the next of those that it leaves.
function focusNextError() {
  const wanted = filtersClaims() ? ":not(.filtered-out)" : ":is(.contradicted, .doubtful):not(.unsigned)";
  const marks = [...view.querySelectorAll(`.text mark${wanted}`)];
  const after = (mark) => document.activeElement.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING;
  const mark = marks.find(after) ?? marks[0];
  mark?.focus();
  choose(mark ?? null);
}
