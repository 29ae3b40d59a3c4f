export const isHidden = () => document.hidden;

export const parameters = () =>
  [location.search, location.hash].flatMap((part) => [...new URLSearchParams(part.slice(1))].flat());

export function recall(key) {
  try {
    return localStorage.getItem(`tilewire-${key}`);
  } catch {
    return null;
  }
}

export function remember(key, text) {
  try {
    localStorage.setItem(`tilewire-${key}`, text);
  } catch {
    // The game itself says that the storage is full or forbidden.
  }
}

export function defaultName() {
  const name = recall("default-name") ?? `player${Math.floor(100000 + Math.random() * 900000)}`;
  remember("default-name", name);
  return name;
}

let pasted;

addEventListener("paste", (event) => (pasted = event.clipboardData.getData("text")));

export function takePasted() {
  const text = pasted;
  pasted = undefined;
  return text;
}

let picked;

export function pickFile() {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = async () => (picked = new Uint8Array(await input.files[0].arrayBuffer()));
  input.click();
}

export function takePickedFile() {
  const bytes = picked;
  picked = undefined;
  return bytes;
}

export function publish(status) {
  window.tilewire = { status };
}

export const warn = (text) => console.warn(text);

export const error = (text) => console.error(text);
