export const isHidden = () => document.hidden;

export const reload = () => location.reload();

export const parameters = () =>
  [location.search, location.hash].flatMap((part) => [...new URLSearchParams(part.slice(1))].flat());

export function rememberedName() {
  const fresh = `player${Math.floor(100000 + Math.random() * 900000)}`;
  try {
    return (localStorage["tilewire-name"] ??= fresh);
  } catch {
    return fresh;
  }
}

export function publish(status) {
  window.tilewire = { status };
}

export const warn = (text) => console.warn(text);

export const error = (text) => console.error(text);
