// Asks for the news while the page can be seen, shows the state, and holds the buttons that start and stop motion.

import { $, call, command, distance, note } from "./common.js";
import { develop } from "./drawing.js";
import { clearPreview, listResults, markClause } from "./instruction.js";
import { scene, show } from "./map.js";
import { listPlaces, mark } from "./places.js";
import { forgetView, updateView } from "./view.js";

const PERIOD = 200, GONE_PERIOD = 1000, PATIENCE = 4000; // ms
const PREVIEW_REACH = 0.5; // metres from its start, beyond which a preview no longer holds
const TRAIL_GAP = 1.5; // metres; the way between two poses further apart was not seen
const MOST_TRAIL = 600; // points
const ROBOTS = { house: "simulated house", matterport: "Matterport building", real: "REAL ROBOT" };
const SERVICES = { start: "start", finish: "finish_exploring", preview: "preview_instruction" }; // by button
const STARTING = { phase: "waiting", progress: 0, detail: "starting up" };
const GONE = "The stack is gone, or cannot be reached. What you see is old, and Stop cannot reach the robot. Trying again…";
const NO_NAVIGATOR = "The navigator is not there, so the state is old.";

let cursor = {}, known = {}, isGone = false;

// What to do when a part of the news has changed.
const REACTIONS = {
  stack({ robot, namespace }) {
    $("stack").textContent = ROBOTS[robot] + (namespace === "/" ? "" : ` · ${namespace}`);
  },
  state({ phase, progress, detail }, before) {
    const shares = { exploring: [progress, 0], adapting: [1, progress], ready: [1, 1], navigating: [1, 1] }[phase];
    if (shares) [$("explored").value, $("adapted").value] = shares;
    if (phase === before?.phase) return;
    note("life-note", "");
    if (phase === "navigating") show({ trail: [] });
    // A route holds only from where the robot stood, and for its own text.
    if (before?.phase === "navigating" || (phase === "navigating" && detail !== $("text").value)) clearPreview();
  },
  pose(pose) {
    const isOffStart = pose && scene.route && distance(scene.route.path[0], [pose.x, pose.y]) > PREVIEW_REACH;
    if (isOffStart && known.state?.phase !== "navigating") clearPreview();
    const here = pose && [pose.x, pose.y];
    const isJoined = here && scene.trail.length && distance(scene.trail.at(-1), here) < TRAIL_GAP;
    show({ pose, trail: isJoined ? [...scene.trail.slice(-MOST_TRAIL), here] : here ? [here] : [] });
  },
  site(site) {
    const observed = site.viewpoints.filter((one) => one.observed).length;
    $("observed-count").textContent = observed;
    $("frontier-count").textContent = site.viewpoints.length - observed;
    listPlaces(site.places);
    show({ site });
  },
  grid: async (grid) => show({ grid: grid && (await develop(grid)) }),
  trouble: (trouble) => ($("trouble").textContent = trouble),
  progress: (progress) => markClause(progress?.clause),
  results: listResults,
};

function showState() {
  const { phase, detail } = known.state ?? STARTING;
  const alarm = isGone ? GONE : known.state && !known.has_navigator ? NO_NAVIGATOR : "";
  const isIn = (...phases) => !alarm && phases.includes(phase);
  const write = (id, text) => $(id).textContent !== text && ($(id).textContent = text);
  document.body.classList.toggle("gone", isGone);
  $("gone").hidden = !alarm;
  write("gone", alarm);
  write("phase", ($("phase").className = alarm ? "offline" : phase));
  write("detail", inPageWords(phase, detail));
  $("start").hidden = !isIn("waiting", "halted", "fault");
  $("finish").hidden = !isIn("exploring");
  const mayContinue = Boolean(known.state?.may_continue) && !alarm;
  $("continue").hidden = !mayContinue;
  $("run").disabled = !isIn("ready") && !mayContinue;
  for (const [id, service] of Object.entries(SERVICES)) {
    $(id).disabled = !known.offers?.[service];
    $(id).title = $(id).disabled ? "The node that does this has not been found yet" : "";
  }
}

function inPageWords(phase, detail) {
  const driven = known.progress ? ` (${known.progress.distance.toFixed(1)} m so far)` : "";
  if (phase === "navigating") return [detail + driven, known.state.activity].filter(Boolean).join(" · ");
  return detail.replace("run `aps-nav start`", "press Start");
}

// Another stack, or a new console, now has the address.
function beginAnew() {
  known = {};
  $("explored").value = $("adapted").value = 0;
  show({ grid: null, pose: null, selected: null, trail: [] });
  REACTIONS.site({ viewpoints: [], edges: [], places: [], rooms: [], landmarks: [] });
  listResults([]);
  clearPreview();
  forgetView();
  mark(null);
}

async function hear() {
  const news = await call("news", cursor, PATIENCE).catch(() => null);
  isGone = !news;
  if (news) {
    if (cursor.life && news.life !== cursor.life) beginAnew();
    cursor = { life: news.life, changes: news.changes };
    for (const [name, part] of Object.entries(news.parts)) {
      await REACTIONS[name]?.(part, known[name]);
      known[name] = part;
    }
    updateView();
  }
  showState();
}

async function listen() {
  try {
    if (!document.hidden) await hear();
  } finally {
    setTimeout(listen, isGone ? GONE_PERIOD : PERIOD);
  }
}

async function stop() {
  const failure = await call("stop", {}, PATIENCE).then(() => "", (error) => error.message);
  $("alarm").hidden = !failure;
  $("alarm").textContent = failure && `Stop is NOT confirmed: ${failure}. Use the robot's emergency stop.`;
}

$("stop").onpointerdown = $("stop").onclick = stop; // a press that slides off the button counts too
addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop());
$("start").onclick = async () => {
  if (!(await command("life-note", "start", { token: known.token }))) return;
  note("life-note", "");
  $("alarm").hidden = true;
};
$("finish").onclick = (event) => event.detail < 2 && command("life-note", "finish"); // it appears where Start was
$("continue").onclick = (event) => event.detail < 2 && command("life-note", "run", { token: known.token, text: "continue" });
$("run").onclick = () => command("text-note", "run", { token: known.token, text: $("text").value });
listen();
