// The half of `SaveSlot` that talks to IndexedDB. A slot is known by its index in `slots`.

// A page that is being reloaded needs a moment to let go of its lock.
const LOCK_WAIT_MILLISECONDS = 1500;

const slots = [];

const finished = (transaction) =>
  new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    // After `commit`, Firefox gives the cause only with the request that failed.
    transaction.onerror = ({ target: { error } }) => error.name !== "AbortError" && reject(error);
    transaction.onabort = () => reject(transaction.error ?? new Error("the browser gave the write up"));
  });

const connect = () =>
  new Promise((resolve, reject) => {
    const request = indexedDB.open("tilewire-saves", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("saves").createIndex("writers", "writer", { unique: true });
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Resolves to the function that unlocks. The lock also ends with the page.
const lock = (name) =>
  new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(LOCK_WAIT_MILLISECONDS);
    navigator.locks.request(`tilewire-save ${name}`, { signal }, () => new Promise(resolve)).catch(reject);
  });

// A plain-http page has no locks. There each save names its writer, and no two records may name the same.
// The newest tab takes the slot over, and leaves a fence that names the tab before it, whose writes then fail.
// A write must be a single request: a page that is closing would not live to see the answer to a read, and
// after `commit` Firefox gives up only if the last request fails.
function takeOver(slot) {
  const transaction = slot.database.transaction("saves", "readwrite");
  const saves = transaction.objectStore("saves");
  let isStale = false;
  saves.get(slot.name).onsuccess = ({ target: { result: earlier } }) => {
    // A later try must not replace what another tab has saved since this one read the slot.
    isStale = slot.read && indexedDB.cmp(slot.read, earlier?.bytes ?? []) !== 0;
    if (isStale) return;
    saves.put({ bytes: earlier?.bytes, writer: slot.writer }, slot.name);
    if (earlier?.writer) saves.put({ writer: earlier.writer }, ["fence", earlier.writer]);
  };
  return finished(transaction).then(() => {
    if (isStale) throw new DOMException("another tab has saved", "ConstraintError");
    slot.isOwn = true;
  });
}

export async function open(name) {
  // Otherwise a forgotten tab would take the slot while the one in front reloads.
  while (document.hidden) await new Promise((next) => document.addEventListener("visibilitychange", next, { once: true }));
  const slot = { name, listeners: new AbortController() };
  slot.unlock = navigator.locks && (await lock(name));
  slot.isOwn = Boolean(slot.unlock);
  try {
    slot.database = await connect();
    if (!slot.isOwn) {
      slot.writer = crypto.getRandomValues(new Uint32Array(4)).join();
      // Storage that is full can still be read.
      await takeOver(slot).catch((error) => (slot.failure = error));
    }
    const transaction = slot.database.transaction("saves");
    const request = transaction.objectStore("saves").get(name);
    await finished(transaction);
    const bytes = request.result?.bytes;
    if (!slot.isOwn) slot.read = bytes ?? [];
    // Unless it agrees to this, a browser may delete the saves when it is short of room.
    navigator.storage?.persist().catch(() => {});
    return [slots.push(slot) - 1, bytes];
  } catch (error) {
    slot.unlock?.();
    throw error;
  }
}

export function save(index, view) {
  const slot = slots[index];
  // Stored as it is, the view would bring the module's whole memory along.
  const bytes = view.slice();
  const write = async () => {
    if (!slot.isOwn) await takeOver(slot);
    const transaction = slot.database.transaction("saves", "readwrite", { durability: "strict" });
    transaction.objectStore("saves").put({ bytes, writer: slot.writer }, slot.name);
    // Now, so that the write outlives a page that is closing.
    transaction.commit();
    await finished(transaction);
  };
  write().then(() => (slot.failure = undefined), (error) => (slot.failure = error));
}

export const failure = (index) => slots[index].failure;

export function onLeave(index, callback) {
  const slot = slots[index];
  const options = { signal: slot.listeners.signal };
  const onUnload = (event) => {
    // The browser then asks whether to leave.
    if (slot.failure) event.preventDefault();
    callback();
  };
  addEventListener("beforeunload", onUnload, options);
  addEventListener("blur", () => callback(), options);
  document.addEventListener("visibilitychange", () => document.hidden && callback(), options);
}

export function close(index) {
  const { listeners, database, unlock } = slots[index];
  listeners.abort();
  database.close();
  unlock?.();
}

export function download(name, view) {
  const href = URL.createObjectURL(new Blob([view], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
