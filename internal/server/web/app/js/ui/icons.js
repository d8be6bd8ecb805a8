// Line drawings, made as SVG elements.

/**
 * @param {string} viewBox
 * @param {string} d the path
 * @param {string} className
 */
export function drawing(viewBox, d, className) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("class", className);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", d);
  return svg;
}

const ring = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const paths = {
  agent: "M4 7l5 5-5 5M12 17h8",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
  bell: "M6 17v-6a6 6 0 0 1 12 0v6l2 1H4zM10 21h4",
  branch: "M7 4v12M5 18a2 2 0 1 0 4 0a2 2 0 1 0-4 0M15 6a2 2 0 1 0 4 0a2 2 0 1 0-4 0M17 8c0 5-10 2-10 8",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: ring + "M12 7v5l3 2",
  cross: "M6 6l12 12M18 6L6 18",
  folder: "M3 6h6l2 2h10v11H3z",
  home: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  info: ring + "M12 11v5M12 8v.1",
  machine: "M5 5h14v11H5zM2 19h20",
  message: "M4 5h16v11H10l-4 4v-4H4z",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  pause: "M9 6v12M15 6v12",
  person: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 20a7.5 5.5 0 0 1 15 0",
  phone: "M7 3h10v18H7zM11 18h2",
  play: "M8 5l11 7-11 7z",
  plus: "M12 5v14M5 12h14",
  policy: "M4 7h9M17 7h3M4 17h3M11 17h9M13 4.5h4v5h-4zM7 14.5h4v5H7z",
  repository: "M5 18V6a2 2 0 0 1 2-2h12v12H7a2 2 0 0 0 0 4h12M9 8h6",
  stop: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM8 12h8",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export const icon = (name) => drawing("0 0 24 24", paths[name], "icon");
