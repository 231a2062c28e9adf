// Searching, filtering and sorting the list of examples.

const menus = [...document.querySelectorAll(".filters select")];
const [verdictMenu, kindMenu] = ["verdict", "kind"].map((name) => menus.find((menu) => menu.name === name));
const exampleMenus = menus.filter((menu) => menu !== verdictMenu && menu !== kindMenu);

let listed = examples; // Those that the search and the filters leave, in the chosen order.
let position = 0;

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

const filtersClaims = () => Boolean(verdictMenu?.value || kindMenu?.value);

// One claim must pass both menus: a wrong name and a right number are not a wrong number.
function isWanted({ verdict, kind }) {
  const allows = (menu, value) => !menu?.value || menu.value === value;
  return allows(verdictMenu, verdicts[verdict][0]) && allows(kindMenu, shared[kind]);
}

function passesFilters({ values, verdictsAndKinds }) {
  return exampleMenus.every(({ name, value }) => !value || values[name]?.includes(value))
    && (!filtersClaims() || verdictsAndKinds.some(([verdict, kind]) => isWanted({ verdict, kind })));
}

function relist() {
  const wanted = terms();
  listed = examples.filter((example) => passesFilters(example) && wanted.every((term) => matches(example, term)));
  listed.sort((a, b) => Number(order.value) * (a.errors - b.errors));
  for (const menu of menus) menu.classList.toggle("set", Boolean(menu.value));
  byId("clear").hidden = ![search, ...menus].some((control) => control.value);
}

function clearFilters() {
  for (const control of [search, ...menus]) control.value = "";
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
