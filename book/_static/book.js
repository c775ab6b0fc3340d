// What the theme lacks: legible tables, equations and figures on a phone, downloads and printing.

const inArticle = (selector) => [...document.querySelectorAll(`.bd-article ${selector}`)];
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The scripts that book/_tools/downloads.py writes are loaded by this, and call saveFile. */
function loadScript(src) {
  document.head.append(create("script", { src }));
}

function saveFile(download, base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  create("a", { download, href: URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" })) }).click();
}

/** A table too wide for the screen becomes a list: each row a block, each value under its heading. */
function fitTable(table) {
  table.classList.remove("stacked");
  if (table.offsetWidth <= table.parentElement.clientWidth + 1) return;
  table.classList.add("stacked");
  if (!table.tHead || table.querySelector(".heading")) return;
  for (const cell of table.querySelectorAll("td")) {
    const heading = create("div", { className: "heading" });
    heading.append(...table.tHead.rows[0].cells[cell.cellIndex].cloneNode(true).childNodes);
    cell.prepend(heading);
  }
}

/** An equation shrinks to fit, but no further than can be read; past that it scrolls. */
function limitShrinking(svg) {
  svg.style.minWidth = `calc(0.72 * ${svg.getAttribute("width")})`;
}

function enlargeOnTap(image) {
  const enlarge = () => {
    const dialog = create("dialog", { className: "enlarged", onclick: () => dialog.close(), onclose: () => dialog.remove() });
    dialog.append(create("button", { textContent: "Close" }), create("img", { src: image.src, alt: image.alt }));
    document.body.append(dialog);
    dialog.showModal();
  };
  image.tabIndex = 0;
  image.addEventListener("click", (event) => { event.preventDefault(); enlarge(); });
  image.addEventListener("keydown", (event) => {
    if (event.key === "Enter") { event.preventDefault(); enlarge(); }
  });
}

/** Paper is white, whatever the screen's theme. */
function printInLight() {
  const { dataset } = document.documentElement;
  let onScreen;
  const printing = (now) => {
    if (now) [onScreen, dataset.theme] = [onScreen ?? dataset.theme, "light"];
    else if (onScreen) [onScreen, dataset.theme] = [undefined, onScreen];
  };
  addEventListener("beforeprint", () => printing(true));
  addEventListener("afterprint", () => printing(false));
  matchMedia("print").addEventListener("change", (event) => printing(event.matches));
}

// Read now, since Sphinx takes the words out of the address. So a reload or Back keeps the reader's place.
const fromSearch = new URLSearchParams(location.search).has("highlight");

/** The browser has been to the passage already, but typesetting has moved it since. */
function showHit() {
  const [passage] = inArticle(":target");
  if (!fromSearch || !passage) return;
  passage.classList.add("found");
  passage.closest("details")?.setAttribute("open", "");
  const hit = passage.querySelector(".highlighted") ?? passage;
  hit.scrollIntoView({ block: "center", behavior: "instant" });
}

/** On a phone the contents are a dialog, which would go on covering the section that was chosen. */
function closeContents({ target }) {
  target.closest?.("dialog a[href]")?.closest("dialog").close();
}

printInLight();
addEventListener("click", closeContents, true);
addEventListener("load", async () => {
  inArticle("img").forEach(enlargeOnTap);
  await window.MathJax?.startup?.promise;
  inArticle("div.math mjx-container > svg").forEach(limitShrinking);
  const fitTables = () => inArticle("table").forEach(fitTable);
  let width = innerWidth;
  fitTables();
  addEventListener("resize", () => width !== (width = innerWidth) && fitTables());
  document.addEventListener("toggle", fitTables, true);
  setTimeout(() => { // Sphinx marks the hits on a timer of its own
    showHit();
    document.documentElement.classList.add("settled");
  }, 30);
});
