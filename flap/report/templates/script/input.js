// Keys, the pointer and the controls. Then the first example is drawn.

const asMark = (element) => (claimsOf.has(element) ? element : null);
const keys = new Map([
  ["ArrowLeft", () => step(position - 1)],
  ["ArrowRight", () => step(position + 1)],
  ["k", () => step(position - 1)],
  ["j", () => step(position + 1)],
  ["e", focusNextError],
  ["/", () => search.focus()],
  ["Escape", () => choose(null)],
]);

function showFirstListed() {
  relist();
  go(0);
  writeAddress();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === search && key === "Enter") view.focus({ preventScroll: true });
  if (target.matches("input") || !keys.has(key)) return;
  if (key.startsWith("Arrow") && (event.shiftKey || target.matches("select, .scroll, .evidence"))) return;
  event.preventDefault();
  keys.get(key)();
});
// Not pointerover, which also fires when a key scrolls the page under a resting pointer.
view.addEventListener("pointermove", ({ target, pointerType }) => {
  if (pointerType !== "touch") explain(asMark(target) ?? chosen);
});
view.addEventListener("pointerleave", () => explain(chosen));
view.addEventListener("click", ({ target }) => asMark(target) && choose(target));
view.addEventListener("focusin", ({ target }) => asMark(target) && choose(target));
// A mark stays chosen while its evidence is read.
view.addEventListener("focusout", ({ relatedTarget }) => {
  if (!asMark(relatedTarget) && !relatedTarget?.matches(".evidence")) choose(null);
});
search.addEventListener("input", showFirstListed);
for (const menu of [order, ...menus]) menu.addEventListener("change", showFirstListed);
byId("clear").addEventListener("click", () => {
  const example = listed[position];
  clearFilters();
  relist();
  step(listed.indexOf(example));
  view.focus({ preventScroll: true });
});
byId("copy").addEventListener("click", copyLink);
byId("previous").addEventListener("click", () => step(position - 1));
byId("next").addEventListener("click", () => step(position + 1));
addEventListener("scroll", () => evidencePane()?.style.removeProperty("max-height"));
addEventListener("resize", () => {
  drawNearby();
  align();
});
// After a link to a section, the address goes back to naming the example.
addEventListener("hashchange", () => followAddress() || writeAddress());

if (!followAddress()) {
  relist();
  go(0);
}
