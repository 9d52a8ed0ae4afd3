// Draws a scene on a canvas. `place` turns a point of the site, in metres, into pixels.

const CELL_COLOURS = { 0: "free", 100: "wall" };
const MOST_LABELS = 150;
const LABEL_HEIGHT = 15; // pixels
const GOLDEN_ANGLE = 137.5; // degrees of hue, so that rooms with near ids differ

const dotSize = (scale) => Math.max(1.5, Math.min(6, scale * 0.1));

const palette = {};
const colour = (name) => (palette[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());

// A grid from the server, with a picture of its cells and its far corner.
export async function develop(grid) {
  const deflated = Uint8Array.from(atob(grid.cells), (letter) => letter.charCodeAt(0));
  const inflating = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const cells = new Uint8Array(await new Response(inflating).arrayBuffer());
  const image = new ImageData(grid.columns, cells.length / grid.columns);
  const table = new Uint32Array(256);
  for (const [cell, name] of Object.entries(CELL_COLOURS)) {
    new DataView(table.buffer).setUint32(4 * cell, parseInt(`${colour(name).slice(1)}ff`, 16));
  }
  const pixels = new Uint32Array(image.data.buffer);
  let [left, bottom, right, top] = [image.width, image.height, 0, 0];
  for (let index = 0; index < cells.length; index++) {
    if (!(pixels[index] = table[cells[index]])) continue;
    const column = index % image.width, row = (index - column) / image.width;
    left = Math.min(left, column), right = Math.max(right, column + 1);
    bottom = Math.min(bottom, row), top = Math.max(top, row + 1);
  }
  const corner = (...cell) => cell.map((count, axis) => grid.origin[axis] + count * grid.resolution);
  const known = right ? [corner(left, bottom), corner(right, top)] : [];
  return { picture: await createImageBitmap(image), origin: grid.origin, resolution: grid.resolution, known };
}

function brushes(pen, place) {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const taken = []; // the boxes of labels

  function stroke(paths, name, lineWidth, dashes = []) {
    pen.beginPath();
    for (const path of paths) path.forEach((point, index) => pen[index ? "lineTo" : "moveTo"](...place(point)));
    Object.assign(pen, { strokeStyle: colour(name), lineWidth, lineJoin: "round", lineCap: "round" });
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
  }

  function tint(outline, hue) {
    pen.beginPath();
    outline.forEach((point) => pen.lineTo(...place(point)));
    pen.fillStyle = `hsl(${hue} 70% 55% / 0.16)`;
    pen.fill();
  }

  function dot(point, name, radius, isRing = false) {
    pen.beginPath();
    pen.arc(...place(point), radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour(name), strokeStyle: colour(name), lineWidth: 2 });
    isRing ? pen.stroke() : pen.fill();
  }

  // A label that would hide another, or lie outside, is left out.
  function label(point, text, name, weight) {
    const [x, y] = place(point);
    if (taken.length > MOST_LABELS || x < 0 || y < 0 || x > width || y > height) return false;
    pen.font = `${weight} 12px system-ui, sans-serif`;
    const reach = pen.measureText(text).width / 2 + 4;
    if (taken.some((box) => Math.abs(box.x - x) < box.reach + reach && Math.abs(box.y - y) < LABEL_HEIGHT)) return false;
    taken.push({ x, y, reach });
    Object.assign(pen, { fillStyle: colour(name), strokeStyle: colour("free"), lineWidth: 3 });
    pen.strokeText(text, x, y - 12);
    pen.fillText(text, x, y - 12);
    return true;
  }

  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  return { stroke, dot, label, tint };
}

export function drawSite(pen, scene, place, scale) {
  const { grid, site, route } = scene, { stroke, dot, label, tint } = brushes(pen, place);
  if (grid) {
    pen.save();
    pen.translate(...place(grid.origin));
    pen.scale(scale * grid.resolution, -scale * grid.resolution);
    pen.imageSmoothingEnabled = scale * grid.resolution < 1;
    pen.drawImage(grid.picture, 0, 0);
    pen.restore();
  }
  for (const { id, outline } of site.rooms) tint(outline, id * GOLDEN_ANGLE);
  stroke(site.edges.map((edge) => edge.map((end) => site.viewpoints[end].at)), "edge", 1.5);
  for (const { at, observed } of site.viewpoints) dot(at, observed ? "observed" : "frontier", dotSize(scale));
  const routeColour = route?.refusal ? "refused" : "route";
  if (route?.path.length > 1) {
    stroke([route.path], "free", 8);
    stroke([route.path], routeColour, 4.5, route.refusal ? [6, 8] : []);
    dot(route.path.at(-1), routeColour, 12, true);
    dot(route.path.at(-1), routeColour, 7);
  }
  for (const { name, outline } of site.places) {
    const middle = [0, 1].map((axis) => outline.reduce((sum, point) => sum + point[axis], 0) / outline.length);
    outline.length > 1 ? stroke([[...outline, outline[0]]], "place", 1.5) : dot(middle, "place", dotSize(scale));
    label(middle, name, "place", 700);
  }
  const tagged = new Set(site.places.map(({ name }) => name));
  for (const { name, at } of site.rooms) if (!tagged.has(name)) label(at, name, "robot", 700);
  for (const { word, at } of scene.showsLandmarks ? site.landmarks : []) {
    if (label(at, word, "landmark", 400)) dot(at, "landmark", 2.5);
  }
  route?.clauses.forEach(({ path }, index) => {
    if (path.length < 2) return;
    dot(path.at(-1), routeColour, 9);
    Object.assign(pen, { fillStyle: colour("free"), font: "600 12px system-ui, sans-serif" });
    pen.fillText(index + 1, ...place(path.at(-1)));
  });
}

// What changes often has a canvas of its own, since a large site is slow to draw.
export function drawRobot(pen, { pose, trail, spot, selected }, place, scale) {
  const { stroke, dot } = brushes(pen, place);
  stroke([trail], "robot", 1.5, [1, 5]);
  if (selected) dot(selected, "blue", dotSize(scale) + 4, true);
  if (spot) dot(spot, "place", 8, true);
  if (pose) {
    const radius = Math.max(9, scale * 0.22);
    const around = (turn, share) => [Math.cos, Math.sin].map(
      (part, axis) => [pose.x, pose.y][axis] + (part(pose.yaw + turn) * share * radius) / scale,
    );
    dot([pose.x, pose.y], "free", radius + 2);
    dot([pose.x, pose.y], "robot", radius);
    stroke([[around(2.1, 0.5), around(0, 0.55), around(-2.1, 0.5)]], "free", 2.5);
  }
}
