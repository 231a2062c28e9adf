"use strict";
const $ = (id) => document.getElementById(id);
let models = [];

async function ask(path, body) {
  const token = $("token").value.trim();
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(path, { ...options, headers });
  if (response.status === 401) $("token-field").hidden = false;
  const answer = await response.json().catch(() => ({}));
  if (response.status === 401) throw new Error(token ? "That is not this server's token." : "");
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}

async function busy(doing, work) {
  const buttons = [$("write"), $("check")];
  for (const button of buttons) button.disabled = true;
  $("status").textContent = doing;
  $("problem").textContent = "";
  $("result").hidden = true;
  try {
    $("status").textContent = (await work()) ?? "";
  } catch (error) {
    $("status").textContent = "";
    $("problem").textContent = error.message;
  }
  for (const button of buttons) button.disabled = false;
  if (doing) $($("result").hidden ? "problem" : "result").scrollIntoView({ block: "nearest" });
}

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

const chosen = () => models[$("model").selectedIndex];

function rows() {
  if (!$("pasted").value.trim()) throw new Error("Nothing is pasted yet.");
  return [{ pasted: $("pasted").value, title: $("title-field").hidden ? "" : $("title").value }];
}

function show({ results: [{ id, error, claims, marked, ...fields }] }) {
  if (error) throw new Error(error.replace(/^row 1: (pasted[,:] )?/, ""));
  if (fields.answer === null) throw new Error("The model found no number for the blank.");
  const pieces = marked ?? [{ text: JSON.stringify(fields, null, 1) }];
  $("text").replaceChildren(
    ...pieces.map(({ text, verdict, why }) =>
      verdict ? element("mark", text, { className: verdict, title: why, tabIndex: 0 }) : text,
    ),
  );
  const flagged = pieces.filter(({ verdict }) => verdict && verdict !== "supported");
  $("findings").replaceChildren(...flagged.map(({ text, why }) => element("li", `${text}: ${why}`)));
  $("result").hidden = false;
  if (!marked) return "";
  $("own").value = pieces.map(({ text }) => text).join("");
  const supported = claims.filter(({ verdict }) => verdict === "supported").length;
  const sureness = fields.confidence ? ` The model is ${Math.floor(100 * fields.confidence)}% sure.` : "";
  const count = `Claims supported: ${supported} of ${claims.length}.`;
  return (claims.length ? count : "No claim was found.") + sureness;
}

function choose() {
  const { labels, has_checker } = chosen();
  [$("pasted-label").textContent, $("title-label").textContent] = labels;
  $("title-field").hidden = !labels[1];
  $("own-field").hidden = $("check").hidden = !has_checker;
}

async function start() {
  ({ models } = await ask("models"));
  $("model").replaceChildren(...models.map(({ name }) => element("option", name)));
  $("form").hidden = false;
  choose();
}

async function write() {
  const path = `${encodeURIComponent(chosen().name)}/predict`;
  return show(await ask(path, { rows: rows(), check: true }));
}

async function check() {
  const texts = [$("own").value];
  if (!texts[0].trim()) throw new Error("There is no text to check.");
  return show(await ask("check", { rows: rows(), texts, task: chosen().task, marked: true }));
}

$("model").onchange = choose;
$("token").onchange = () => busy("", start);
$("write").onclick = () => busy("Writing…", write);
$("check").onclick = () => busy("Checking…", check);
busy("", start);
