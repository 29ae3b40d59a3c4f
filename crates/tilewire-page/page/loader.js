// Loads the game behind a bar, and makes the page behave as a game's window does.

const HIDDEN_FRAME_MILLISECONDS = 250;

const build = new URL(import.meta.url).search;
const cover = document.querySelector("#cover");
const bar = cover.querySelector("progress");
// Only a game on miniquad has this canvas, and the globals of gl.js with it.
const canvas = document.querySelector("#glcanvas");
let hasFailed = false;

function fail(text) {
  if (hasFailed) return;
  hasFailed = true;
  cover.querySelector("p").textContent = text;
  bar.hidden = true;
  cover.hidden = false;
}

async function download() {
  const response = await fetch(`game.wasm.gz${build}`);
  if (!response.ok) throw new Error(`game.wasm.gz: HTTP ${response.status}`);
  const [packedSize, size] = bar.dataset.sizes.split(" ");
  const chunks = [];
  // Some hosts label the file so that the browser has unpacked it already.
  const isPacked = () => chunks[0][0] === 0x1f;
  const reader = response.body.getReader();
  for (let read, received = 0; !(read = await reader.read()).done; ) {
    chunks.push(read.value);
    received += read.value.length;
    bar.value = received / (isPacked() ? packedSize : size);
  }
  const stream = new Blob(chunks).stream();
  const unpacked = isPacked() ? stream.pipeThrough(new DecompressionStream("gzip")) : stream;
  return new Response(unpacked).arrayBuffer();
}

// A hidden tab gets no animation frames, and its timers slow to one a minute, so its server would
// give up on it. A worker's timer is not slowed, and stands in for the frames that do not come.
function keepFramesComing() {
  const [request, cancel] = [requestAnimationFrame, cancelAnimationFrame];
  const waiting = new Map();
  let lastFrame = 0;
  const run = (id, time) => {
    const callback = waiting.get(id);
    cancelAnimationFrame(id);
    if (!callback || hasFailed) return;
    try {
      callback(time);
      cover.hidden = !hasFailed;
    } catch (error) {
      fail(`The game has stopped (${error}). Reload the page to start it again.`);
      throw error;
    }
    lastFrame = performance.now();
  };
  window.requestAnimationFrame = (callback) => {
    const id = request((time) => run(id, time));
    waiting.set(id, callback);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    waiting.delete(id);
    cancel(id);
  };
  const timer = `setInterval(() => postMessage(0), ${HIDDEN_FRAME_MILLISECONDS})`;
  new Worker(URL.createObjectURL(new Blob([timer], { type: "text/javascript" }))).onmessage = () => {
    if (performance.now() - lastFrame < HIDDEN_FRAME_MILLISECONDS / 2) return;
    for (const id of [...waiting.keys()]) run(id, performance.now());
  };
}

// A host that shows the game in an iframe does not pass a server's link on, so it can be pasted.
// A game that has a line of text open says so, and takes the link as text.
function followLinks() {
  addEventListener("hashchange", () => location.reload());
  addEventListener("paste", (event) => {
    const [fragment] = event.clipboardData.getData("text").match(/#join=\S+/) ?? [];
    if (fragment && !window.tilewire?.status?.typing) location.hash = fragment;
  });
}

// Miniquad needs the module's memory before `main` runs, and wasm-bindgen has no hook between the two.
function linkMiniquad() {
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (module, imports) => {
    WebAssembly.instantiate = instantiate;
    const instance = await instantiate(module, { ...imports, env: importObject.env });
    wasm_exports = instance.exports;
    wasm_memory = instance.exports.memory;
    return instance;
  };
}

// The pixel ratio changes with the zoom, and when the window moves to another screen, but miniquad
// reads it only once. So the game goes on counting in its first pixels, and WebGL scales to the real ones.
function followPixelRatio() {
  const [presentRatio, firstRatio] = [dpi_scale, dpi_scale()];
  const sizeAt = (ratio) => [canvas.clientWidth, canvas.clientHeight].map((side) => Math.floor(side * ratio));
  let scale = 1;
  dpi_scale = () => firstRatio;
  window.onresize = () => {
    scale = presentRatio() / firstRatio;
    [canvas.width, canvas.height] = sizeAt(presentRatio());
    wasm_exports.resize(...sizeAt(firstRatio));
  };
  for (const name of ["viewport", "scissor"]) {
    const setBox = gl[name].bind(gl);
    gl[name] = (...box) => {
      const isScaled = scale !== 1 && gl.getParameter(gl.FRAMEBUFFER_BINDING) === null;
      setBox(...(isScaled ? box.map((pixels) => Math.round(pixels * scale)) : box));
    };
  }
  // Another screen may bring another ratio with no change of size.
  const watch = () => {
    window.onresize();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watch, { once: true });
  };
  watch();
}

function tendCanvas() {
  followPixelRatio();
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("mousedown", (event) => {
    // The middle button would scroll or paste.
    event.preventDefault();
    canvas.focus();
  });
  canvas.addEventListener("mouseup", (event) => event.button === 1 && event.preventDefault());
  // So that a button that is let go outside an iframe does not stay down.
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  // gl.js holds back the space bar, the arrows, Tab and F1 to F10.
  canvas.addEventListener("keydown", (event) => {
    if (["PageUp", "PageDown", "Home", "End"].includes(event.key)) event.preventDefault();
  });
  canvas.addEventListener("webglcontextlost", () => {
    fail("The browser has taken the game's graphics away. Reload the page to start it again.");
  });
  canvas.focus();
}

try {
  const [glue, bytes] = await Promise.all([import(`./game.js${build}`), download()]);
  const module = await WebAssembly.compile(bytes);
  keepFramesComing();
  followLinks();
  if (canvas) linkMiniquad();
  await glue.default({ module_or_path: module });
  if (canvas) tendCanvas();
} catch (error) {
  const lacksWebGl = canvas && gl === null;
  fail(lacksWebGl ? "This game needs WebGL, which this browser does not offer." : `The game did not start: ${error}`);
  throw error;
}
