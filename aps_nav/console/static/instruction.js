// Previewing an instruction, and the results of those that ran.

import { $, call, element, lengthOf, note } from "./common.js";
import { show } from "./map.js";

let asked = 0; // an answer to an earlier text is dropped

export function clearPreview() {
  asked++;
  $("route").hidden = true;
  note("text-note", "");
  show({ route: null });
}

async function preview() {
  clearPreview();
  const own = asked;
  note("text-note", "Planning…");
  // Whoever types "stop" or "wait" and presses Enter wants no preview.
  const text = $("text").value.replaceAll("\0", " ").slice(0, 4000).toWellFormed(); // the server refuses a longer one
  if (await call("halts", { text }).catch(() => false)) {
    clearPreview();
    return $("stop").click();
  }
  const route = await call("preview", { text: $("text").value }).catch((error) => ({ refusal: error.message, path: [] }));
  if (own !== asked) return;
  note("text-note", route.refusal, true);
  if (!route.path.length) return;
  $("route").hidden = false;
  $("route").classList.toggle("refused", Boolean(route.refusal));
  $("confidence").value = route.confidence;
  $("figures").textContent = `Confidence ${route.confidence.toFixed(2)} · ${lengthOf(route.path).toFixed(1)} m`;
  $("clauses").replaceChildren(...route.clauses.map(clauseItem));
  const isRepeated = route.clauses.some(({ text, path }) => path.length || route.wording.startsWith(text));
  $("wording").textContent = isRepeated || !route.wording ? "" : `In the robot's words: ${route.wording}`;
  const told = new Set(route.clauses.map(({ text }) => text));
  $("understood").textContent = route.understood.filter((line) => !told.has(line)).join(" ");
  show({ route });
}

function clauseItem({ text, landmark, path }) {
  const facts = [path.length > 1 && `${lengthOf(path).toFixed(1)} m`, landmark].filter(Boolean);
  return element("li", "", element("span", "", text), element("small", "", facts.join(" · ")));
}

export function markClause(text) {
  for (const item of $("clauses").children) item.classList.toggle("current", item.firstChild.textContent === text);
}

export function listResults(results) {
  const ending = ({ error, metres }) => error || (metres ? `done after ${metres.toFixed(1)} m` : "done");
  $("results").replaceChildren(
    ...results.map((result) => element("li", result.error && "bad", result.text, element("small", "", ending(result)))),
  );
}

$("preview").onclick = preview;
$("text").oninput = clearPreview;
$("text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) preview();
};
