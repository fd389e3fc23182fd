// Draws the computer's screen, and relays a person's mouse and keys while they have control.
const canvas = document.querySelector("canvas");
// Holds the focus, so that accents and input methods can compose text.
const keyboard = document.querySelector("textarea");
const BUTTONS = ["Left", "Middle", "Right", "Backward", "Forward"];
const KEYS = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  PageUp: "page_up", PageDown: "page_down", ContextMenu: "menu", " ": "space",
};
const UNSENT_KEYS = new Set(["Control", "Shift", "Alt", "AltGraph", "Meta", "Dead", "Process", "Unidentified"]);
let socket, shown, controlling = false, drawing = Promise.resolve();

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function setControlling(value) {
  controlling = value;
  keyboard.disabled = !value;
  if (value) keyboard.focus();
}

async function draw(jpeg) {
  const picture = await createImageBitmap(jpeg);
  shown?.close();
  shown = picture;
  paint();
}

// Scaled here, since the browser's own scaling of a canvas drops the thin strokes of small text.
function paint() {
  if (!shown) return;
  const scale = Math.min(1, fit() * devicePixelRatio);
  const [width, height] = [shown.width, shown.height].map((side) => Math.round(side * scale));
  if (canvas.width !== width) Object.assign(canvas, { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(shown, 0, 0, width, height);
}

const fit = () => Math.min(innerWidth / shown.width, innerHeight / shown.height);
addEventListener("resize", paint);

addEventListener("message", ({ source, data: hello, ports: [host] }) => {
  if (source !== parent || !host || socket) return;
  let answered = false;
  socket = new WebSocket(new URL("stream", location.href.replace(/^http/, "ws")));
  socket.onopen = () => send(hello);
  socket.onmessage = ({ data }) => {
    answered = true;
    if (data instanceof Blob) {
      drawing = drawing.then(() => draw(data)).catch(reportError).then(() => send({ type: "shown" }));
      return;
    }
    const news = JSON.parse(data);
    setControlling(news.state === "controlling");
    host.postMessage(news);
  };
  socket.onclose = () => {
    setControlling(false);
    if (!answered) host.postMessage({ error: "API_ERROR", message: "The local computer did not answer." });
    host.postMessage({ state: "disconnected" });
  };
  host.onmessage = ({ data: type }) => {
    if (type === "release") setControlling(false);
    send({ type });
  };
  host.postMessage({});
});

function modifiers(event) {
  if (event.getModifierState("AltGraph")) return [];
  // Command on a Mac does what Ctrl does elsewhere.
  return [(event.ctrlKey || event.metaKey) && "ctrl", event.altKey && "alt", event.shiftKey && "shift"].filter(Boolean);
}

function relayPointer(type, event, more) {
  if (!shown) return;
  const scale = fit();
  const x = Math.floor((event.clientX - innerWidth / 2) / scale + shown.width / 2);
  const y = Math.floor((event.clientY - innerHeight / 2) / scale + shown.height / 2);
  const onPicture = x >= 0 && y >= 0 && x < shown.width && y < shown.height;
  if (onPicture || type === "up" || (type === "move" && event.buttons)) send({ type, x, y, keys: modifiers(event), ...more });
}

function whileControlling(name, handle) {
  addEventListener(name, (event) => controlling && handle(event), { passive: false });
}

whileControlling("mousemove", (event) => relayPointer("move", event));
for (const type of ["down", "up"]) {
  whileControlling(`mouse${type}`, (event) => {
    event.preventDefault();
    keyboard.focus();
    relayPointer(type, event, { button: BUTTONS[event.button] });
  });
}
whileControlling("wheel", (event) => {
  event.preventDefault();
  relayPointer("wheel", event, { right: Math.round(event.deltaX), down: Math.round(event.deltaY) });
});
whileControlling("keydown", (event) => {
  if (event.isComposing || UNSENT_KEYS.has(event.key)) return;
  event.preventDefault();
  const held = modifiers(event), character = [...event.key].length === 1 && event.key !== " ";
  // Shift, and Option on a Mac, have already shaped the character.
  const typed = character && !held.includes("ctrl") && (!held.includes("alt") || !/[a-z0-9]/i.test(event.key));
  send({ type: "keys", keys: typed ? [event.key] : [...held, KEYS[event.key] ?? event.key.toLowerCase()] });
});
for (const name of ["input", "compositionend"]) {
  whileControlling(name, (event) => {
    if (event.isComposing || !keyboard.value) return;
    send({ type: "text", text: keyboard.value });
    keyboard.value = "";
  });
}
whileControlling("focus", () => keyboard.focus());
addEventListener("contextmenu", (event) => event.preventDefault());
