// Asks for one frame at a time, so a slow browser skips frames and nothing queues.
const PERIOD = 50; // [ms]
const PATIENCE = 4000; // [ms] for an answer
const STALE = 1; // [s]
const CLICK = 6; // [screen px]; a shorter drag is a click
const CANVAS_WIDTH = 960; // [px]
const CHART_SPAN = 10; // [s]

const byId = (id) => document.getElementById(id);
const camera = byId("camera");
let shown = null; // the frame on the canvas, with its decoded picture
let drag = null; // its two corners, in the frame's pixels. The picture stands still meanwhile.

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function stroke(pen, colour, trace, dashes = []) {
  pen.beginPath();
  trace();
  pen.setLineDash(dashes);
  for (const [ink, width] of [["#12171fb0", 6], [colour, 3]]) {
    pen.strokeStyle = ink;
    pen.lineWidth = width;
    pen.stroke();
  }
}

function drawCamera() {
  const { picture, size, box, seen, particles, prediction } = shown;
  const scale = CANVAS_WIDTH / size[0];
  const scaled = (numbers) => numbers.map((number) => number * scale);
  camera.height = Math.round(size[1] * scale);
  const pen = camera.getContext("2d");
  pen.drawImage(picture, 0, 0, camera.width, camera.height);
  const [middleX, middleY] = [camera.width / 2, camera.height / 2];
  stroke(pen, "#ffffffb0", () => {
    for (const [x, y] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
      pen.moveTo(middleX + 16 * x, middleY + 16 * y);
      pen.lineTo(middleX + 30 * x, middleY + 30 * y);
    }
  });
  pen.fillStyle = "#3cff3c";
  for (const [x, y] of particles.map(scaled)) pen.fillRect(x - 1.5, y - 1.5, 3, 3);
  if (box) stroke(pen, "#fff", () => pen.rect(...scaled(box)), seen ? [] : [10, 10]);
  if (prediction) stroke(pen, "#28d2ff", () => pen.arc(...scaled(prediction), 20, 0, 2 * Math.PI));
  if (drag) stroke(pen, "#ffd23c", () => pen.rect(...scaled(dragged())));
}

function drawChart() {
  const chart = byId("chart");
  const pen = chart.getContext("2d");
  const worst = Math.max(...shown.errors.map(([, error]) => error));
  const top = [1, 2, 5, 10, 20, 50].find((degrees) => degrees >= worst) ?? 180;
  const [ceiling, floor] = [34, chart.height - 34];
  pen.clearRect(0, 0, chart.width, chart.height);
  pen.fillStyle = "#333d4e";
  for (const y of [ceiling, floor]) pen.fillRect(0, y, chart.width, 2);
  pen.font = "22px system-ui, sans-serif";
  pen.fillStyle = "#9aa4b5";
  pen.fillText(`${top}°`, 10, ceiling - 8);
  pen.fillText(`${CHART_SPAN} s ago`, 10, floor + 26);
  stroke(pen, "#4da3ff", () => {
    let last = -Infinity;
    for (const [time, error] of shown.errors) {
      const point = [chart.width * (1 + time / CHART_SPAN), floor - ((floor - ceiling) * error) / top];
      if (time - last > 0.5) pen.moveTo(...point);
      pen.lineTo(...point);
      last = time;
    }
  });
}

function showMode(mode, notice) {
  write(byId("mode"), mode);
  byId("mode").dataset.mode = mode;
  write(byId("notice"), notice);
}

async function show(state) {
  const waiting = state.age === null ? "Waiting for the camera" : "";
  showMode(state.mode, state.age > STALE ? `No frame for ${state.age.toFixed(0)} s` : waiting);
  write(byId("name"), state.name);
  write(byId("action"), state.action);
  for (const cell of document.querySelectorAll("[data-reading]")) {
    const value = Number(state.readings[cell.dataset.reading]);
    write(cell, Number.isFinite(value) ? `${value.toFixed(value < 10 ? 1 : 0)} ${cell.dataset.unit}` : "–");
  }
  byId("good").disabled = byId("bad").disabled = !state.takesRewards;
  write(byId("teaching"), state.takesRewards ? "For the thing that has its attention." : "Only behave learns from these.");
  if (byId("problems").textContent !== state.problems.join("")) {
    const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
    byId("problems").replaceChildren(...state.problems.map(item));
  }
  if (!state.frame || drag) return;
  const picture = Object.assign(new Image(), { src: `data:image/jpeg;base64,${state.frame.jpeg}` });
  await picture.decode();
  if (drag) return;
  shown = { ...state.frame, picture };
  write(byId("error"), shown.error === null ? "–" : `${shown.error.toFixed(2)}°`);
  drawCamera();
  drawChart();
}

async function send(what, fields = {}) {
  try {
    const reply = await fetch(what, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(PATIENCE),
    });
    write(byId("reply"), await reply.text());
  } catch {
    write(byId("reply"), `cogbot did not answer, so "${what}" may not have reached the robot.`);
  }
}

function pixelAt(event) {
  const { left, top, width, height } = camera.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share, axis) => Math.min(Math.max(share * shown.size[axis], 0), shown.size[axis] - 0.5));
}

function dragged() {
  const [[x0, y0], [x1, y1]] = drag;
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

camera.onpointerdown = (event) => {
  if (!shown || event.button !== 0) return;
  camera.setPointerCapture(event.pointerId);
  drag = [pixelAt(event), pixelAt(event)];
};
camera.onpointermove = (event) => {
  if (!drag) return;
  drag[1] = pixelAt(event);
  drawCamera();
};
camera.onpointerup = () => {
  if (!drag) return;
  const box = dragged();
  const clicked = (Math.min(box[2], box[3]) * camera.clientWidth) / shown.size[0] < CLICK;
  const [x, y, w, h] = clicked ? [...drag[0], 0, 0] : box;
  drag = null;
  send("select", { stamp: shown.stamp, x, y, w, h });
};
camera.onpointercancel = () => (drag = null);

for (const name of ["good", "bad", "stop", "resume"]) byId(name).onclick = () => send(name);
document.onkeydown = (event) => {
  const name = { escape: "stop", g: "good", b: "bad" }[event.key.toLowerCase()];
  const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (name === "stop" || (name && plain)) byId(name).click();
};

for (;;) {
  const pause = new Promise((resolve) => setTimeout(resolve, PERIOD));
  try {
    const reply = await fetch(`state/${shown?.number ?? 0}`, { signal: AbortSignal.timeout(PATIENCE) });
    await show(await reply.json());
  } catch {
    showMode("disconnected", "cogbot is not answering");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  await pause;
  await new Promise(requestAnimationFrame); // a hidden tab asks for nothing
}
