// Shows that the route, the style sheet and the settings all arrived, and how the bundle did.
export function report() {
  const bundle = document.querySelector("script[type=module]").src;
  const [{ encodedBodySize }] = performance.getEntriesByName(bundle);
  const { color } = getComputedStyle(document.body);
  return `${location.pathname} ${color} ${window.config.api} ${encodedBodySize}`;
}
