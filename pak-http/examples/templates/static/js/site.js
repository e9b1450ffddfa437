// Says in the footer what the stylesheet brought with it.
const theme = getComputedStyle(document.documentElement).getPropertyValue("--theme");
const [font] = await document.fonts.load("1em Icons", "\u25c6");
document.querySelector("footer").textContent =
  `The theme is ${theme}, and the icon font is ${font.status}.`;
