// The examples, from the JSON of flap/report/browser.py, and the page's elements.
// Data reaches the page through textContent alone, so none of it can become markup.

const byId = (id) => document.getElementById(id);
const lines = byId("browser-data").textContent.split("\n");
const { examples, shared, verdicts, error } = JSON.parse(lines[0]);
const [search, order, nearby, view, tip] = ["search", "order", "nearby", "example", "tip"].map(byId);
const claimsOf = new WeakMap(); // By mark, the worst first.
examples.forEach((example, index) => (example.number = index + 1));

function load(example) {
  if (example.texts) return;
  Object.assign(example, JSON.parse(lines[example.number]));
  for (const text of example.texts) {
    text.claims = text.claims.map(([verdict, kind, tooltip, cells, rare]) => (
      { verdict, kind, tooltip, cells, passages: [], evidence: [], ...rare }
    ));
  }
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
