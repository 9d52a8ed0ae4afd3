// The map: what it holds, and how a person moves it about. It fits itself until they do.

import { $, distance } from "./common.js";
import { drawRobot, drawSite } from "./drawing.js";

const MARGIN = 40; // pixels
const CLICK_SLACK = 5;
const SCALES = { least: 0.5, mostFitted: 90, most: 400 }; // pixels a metre
const ZOOM_STEP = 1.4;
const WITH_THE_ROBOT = ["pose", "trail", "spot", "selected"];

const canvas = $("map");
let centre = [0, 0], scale = SCALES.mostFitted, isFitting = true, isDue = false, isSiteDue = true, size = [0, 0];

export const scene = {
  site: { viewpoints: [], edges: [], places: [], rooms: [], landmarks: [] },
  grid: null, pose: null, route: null, trail: [], spot: null, selected: null, showsLandmarks: true,
};

// Change the scene; with no changes, draw all of it again.
export function show(changes) {
  isSiteDue ||= !changes || Object.keys(changes).some((key) => !WITH_THE_ROBOT.includes(key) && changes[key] !== scene[key]);
  Object.assign(scene, changes);
  if (!isDue) requestAnimationFrame(paint);
  isDue = true;
}

// `listener` hears of the point in metres, and of the metres that a pixel spans.
export function onPick(listener) {
  canvas.addEventListener("pick", (event) => listener(event.detail, 1 / scale));
}

const place = ([x, y]) => [size[0] / 2 + (x - centre[0]) * scale, size[1] / 2 - (y - centre[1]) * scale];

const pointAt = ({ offsetX, offsetY }) => [
  centre[0] + (offsetX - size[0] / 2) / scale,
  centre[1] - (offsetY - size[1] / 2) / scale,
];

function fit() {
  const points = [...scene.site.viewpoints.map(({ at }) => at), ...(scene.grid?.known ?? [])];
  if (!points.length) return;
  const ends = (pick) => [0, 1].map((axis) => points.reduce((end, point) => pick(end, point[axis]), points[0][axis]));
  const low = ends(Math.min), high = ends(Math.max);
  const room = [size[0] - MARGIN, size[1] - 2 * MARGIN];
  centre = low.map((end, axis) => (end + high[axis]) / 2);
  scale = Math.min(SCALES.mostFitted, ...room.map((pixels, axis) => Math.max(1, pixels) / (high[axis] - low[axis])));
}

function paint() {
  size = [canvas.clientWidth, canvas.clientHeight];
  if (isSiteDue && isFitting) fit();
  if (isSiteDue) drawSite(penOf($("site")), scene, place, scale);
  drawRobot(penOf(canvas), scene, place, scale);
  isDue = isSiteDue = false;
}

function penOf(layer) {
  [layer.width, layer.height] = size.map((pixels) => pixels * devicePixelRatio);
  const pen = layer.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function zoom(factor, about = centre) {
  const before = scale;
  scale = Math.min(SCALES.most, Math.max(SCALES.least, scale * factor));
  centre = centre.map((middle, axis) => about[axis] + ((middle - about[axis]) * before) / scale);
  isFitting = false;
  show();
}

let grip = null;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  grip = { point: pointAt(event), pixel: [event.offsetX, event.offsetY], isDrag: false };
};
canvas.onpointermove = (event) => {
  if (!grip || !(grip.isDrag ||= distance(grip.pixel, [event.offsetX, event.offsetY]) > CLICK_SLACK)) return;
  const under = pointAt(event);
  centre = centre.map((middle, axis) => middle + grip.point[axis] - under[axis]);
  isFitting = false;
  show();
};
canvas.onpointerup = () => {
  if (grip && !grip.isDrag) canvas.dispatchEvent(new CustomEvent("pick", { detail: grip.point }));
  grip = null;
};
canvas.onpointercancel = () => (grip = null);
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(ZOOM_STEP ** -Math.max(-1, Math.min(1, event.deltaY / 200)), pointAt(event));
};
$("zoom-in").onclick = () => zoom(ZOOM_STEP);
$("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
$("fit").onclick = () => {
  isFitting = true;
  show();
};
$("landmarks").onchange = (event) => show({ showsLandmarks: event.target.checked });
new ResizeObserver(() => show()).observe(canvas);
