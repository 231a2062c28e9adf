// The address names the example on show and the list that it is in: #example-12&verdict=doubtful

const controls = [search, order, ...menus];
const unsetValue = (control) => control.options?.[0].value ?? "";
const RETRY_MS = 1000;
const COPIED_MS = 2000;
let addressTimer, copiedTimer;

function fragment() {
  const set = controls.filter((control) => control.value !== unsetValue(control));
  const settings = new URLSearchParams(set.map(({ name, value }) => [name, value]));
  const place = listed.length ? `example-${listed[position].number}` : "browser";
  return `#${place}${set.length ? `&${settings}` : ""}`;
}

function writeAddress() {
  clearTimeout(addressTimer);
  byId("link").hidden = true;
  try {
    history.replaceState(null, "", fragment());
  } catch {
    // Safari throws where Chromium ignores the call: both limit its rate, and a held key exceeds it.
  }
  if (location.hash !== fragment()) addressTimer = setTimeout(writeAddress, RETRY_MS);
}

// Returns whether the address names an example or a list. It may name a section instead.
function followAddress() {
  const [, number, query] = location.hash.match(/^#(?:example-(\d+)|browser(?=&))(?:&(.*))?$/) ?? [];
  if (!number && !query) return false;
  const settings = new URLSearchParams(query);
  for (const control of controls) {
    control.value = settings.get(control.name) ?? unsetValue(control);
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  relist();
  const example = examples[number - 1];
  if (example && !listed.includes(example)) {
    clearFilters();
    relist();
  }
  go(listed.indexOf(example));
  writeAddress();
  byId("browser").scrollIntoView();
  return true;
}

async function copyLink() {
  const [button, field] = [byId("copy"), byId("link")];
  writeAddress();
  field.value = new URL(fragment(), location.href).href;
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Plain HTTP has no clipboard API. If the older way fails too, the link stays selected.
    field.hidden = false;
    field.focus();
    field.select();
    if (!document.execCommand("copy")) return;
    field.hidden = true;
    button.focus();
  }
  button.textContent = "Copied";
  clearTimeout(copiedTimer);
  copiedTimer = setTimeout(() => (button.textContent = "Copy link"), COPIED_MS);
}
