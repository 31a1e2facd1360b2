"use strict";
const filter = document.querySelector(".filter");
if (filter) {
  const [search, verdict, count] = filter.elements;
  const nameOf = row => row.querySelector("span").textContent;

  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = text => words.every(word => text.toLowerCase().includes(word));
    const narrowed = words.length > 0 || verdict.value !== "";
    let shown = 0;
    for (const area of document.querySelectorAll(".area")) {
      for (const command of area.querySelectorAll(".command")) {
        const name = nameOf(area) + " " + nameOf(command) + " ";
        for (const cause of command.querySelectorAll(".cause")) {
          cause.hidden = !["", cause.dataset.verdict].includes(verdict.value) || !matches(name + cause.textContent);
        }
        const hasCause = command.querySelector(".cause:not([hidden])") !== null;
        command.hidden = !hasCause && (verdict.value !== "" || !matches(name));
        command.open = narrowed && hasCause;
        shown += !command.hidden;
      }
      area.hidden = area.querySelector(".command:not([hidden])") === null;
      area.open = narrowed;
    }
    count.value = narrowed ? "Commands shown: " + shown : "";
  };

  filter.hidden = false;
  filter.addEventListener("input", apply);
  filter.addEventListener("submit", event => event.preventDefault());
}

// A saved chart has no style sheet, so each shape takes the looks that it has on the page.
const standalone = chart => {
  const looks = ["fill", "stroke", "stroke-width", "font-family", "font-size", "font-weight"];
  const copy = chart.cloneNode(true);
  const shapes = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((shown, i) => {
    const style = getComputedStyle(shown);
    looks.forEach(name => shapes[i].setAttribute(name, style.getPropertyValue(name)));
    shapes[i].removeAttribute("style");
  });
  const margin = 12;
  const [width, height] = [chart.viewBox.baseVal.width + 2 * margin, chart.viewBox.baseVal.height + 2 * margin];
  const paper = document.createElementNS(chart.namespaceURI, "rect");
  const set = (element, attributes) => Object.entries(attributes).forEach(pair => element.setAttribute(...pair));
  set(paper, { x: -margin, y: -margin, width, height, fill: getComputedStyle(document.body).backgroundColor });
  set(copy, { viewBox: [-margin, -margin, width, height].join(" "), width: 2 * width, height: 2 * height });
  copy.prepend(paper);
  return new XMLSerializer().serializeToString(copy);
};

for (const chart of document.querySelectorAll(".charts svg")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Save as SVG" });
  button.addEventListener("click", () => Object.assign(document.createElement("a"), {
    href: "data:image/svg+xml;charset=utf-8," + encodeURIComponent(standalone(chart)),
    download: chart.getAttribute("aria-label").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/-$/, "") + ".svg",
  }).click());
  chart.after(button);
}

// Paper cannot be unfolded.
const folded = () => document.querySelectorAll("body > details:not([open])");
let opened = [];
addEventListener("beforeprint", () => (opened = folded()).forEach(d => d.open = true));
addEventListener("afterprint", () => opened.forEach(d => d.open = false));
