// Answers Sphinx's search page from PASSAGES, which book/_tools/passages.py writes.
// A result is one passage. Its link holds that passage's id and the words to mark, as the page spells them.

const FORMULA = "\uFFFC";
const KINDS = ["folded", "code", "aside", "prose", "heading"]; // from the worst to quote to the best
// What a reader may call each numbered thing. Exercises and problems share their numbers.
const NAMES = {
  equation: ["equation"],
  fig: ["figure"],
  exercise: ["exercise", "problem"],
  problem: ["exercise", "problem"],
};
const EXCERPT_LENGTH = 240, EXCERPT_LEAD = 100;

/** The numbers and runs of letters in a text. So any dash, or a space, joins Runge to Kutta. */
function tokens(text) {
  const stemmer = new Stemmer();
  return [...text.matchAll(/\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu)].map(({ 0: token, index }) => {
    const plain = token.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
    return { plain, stem: stemmer.stemWord(plain), from: index, to: index + token.length };
  });
}

const sameStem = (token, wanted) => token.stem === wanted.stem;
const partOfWord = (token, wanted) => sameStem(token, wanted) || (wanted.stem.length > 2 && token.plain.includes(wanted.stem));

/** Each stretch of a passage whose tokens match those wanted, one after another. */
function stretches(passage, wanted, matches) {
  const all = (passage.tokens ??= tokens(passage.text));
  const startsAt = (i) => wanted.every((token, j) => all[i + j] && matches(all[i + j], token));
  return all.flatMap(({ from }, i) => (startsAt(i) ? [{ from, to: all[i + wanted.length - 1].to }] : []));
}

/** Sorts by `merits`, in which a later entry only breaks a tie. */
const bestFirst = (a, b) => b.merits.map((merit, i) => merit - a.merits[i]).find(Boolean) ?? 0;

/** The best passage of each page that holds all of the query's words. */
function findWords(query, matches) {
  const typed = query.toLowerCase().replace(/['’]s\b/g, "").split(/\s+/);
  const words = typed.filter((word) => !stopwords.includes(word)).map(tokens).filter((word) => word.length);
  if (!words.length) return [];
  const phrase = tokens(query);
  const results = Object.entries(PASSAGES).flatMap(([page, passages]) => {
    const candidates = passages.map((passage) => {
      const found = words.map((word) => stretches(passage, word, matches));
      const share = found.filter((places) => places.length).length, whole = stretches(passage, phrase, matches);
      const quotable = share > 0 && passage.kind !== "folded";
      const merits = [quotable, share, whole.length > 0, KINDS.indexOf(passage.kind)];
      const hits = found.flat().sort((a, b) => a.from - b.from);
      return { page, passage, found, hits, focus: whole[0] ?? hits[0], merits };
    });
    if (!words.every((_, i) => candidates.some(({ found }) => found[i].length))) return [];
    const [best] = candidates.sort(bestFirst), mentions = candidates.flatMap(({ hits }) => hits).length;
    return [{ ...best, merits: [...best.merits, mentions] }];
  });
  return results.sort(bestFirst);
}

/** What "Exercise 13.2", "fig. 2.1" or "(6.1)" names. A bare number may name several things. */
function findNumbered(query) {
  const [, word, bracket, number] = query.toLowerCase().trim().match(/^([a-z]*)[.\s]*(\(?)(\d+\.\d+)[.)]*$/) ?? [];
  if (!number) return [];
  const called = word || (bracket ? "equation" : "");
  const isNamed = (passage) => passage.number === number && NAMES[passage.name].some((name) => name.startsWith(called));
  return Object.entries(PASSAGES).flatMap(([page, passages]) => passages.filter(isNamed).map((passage) => ({ page, passage, hits: [] })));
}

let mathJax;
function typeset(tex) {
  const span = create("span");
  mathJax ??= new Promise((onload) => document.head.append(create("script", { src: "_static/tex-svg-full.js", onload })))
    .then(() => MathJax.startup.promise);
  mathJax.then(() => span.append(MathJax.tex2svg(tex, { display: false }).firstChild));
  return span;
}

/** Whole words of a passage from around its `focus`, with the hits marked and the formulas typeset. */
function excerpt({ passage: { text, formulas }, hits, focus }) {
  const start = text.lastIndexOf(" ", (focus?.from ?? 0) - EXCERPT_LEAD) + 1;
  const end = `${text} `.indexOf(" ", Math.min(start + EXCERPT_LENGTH, text.length));
  const unquoted = formulas.slice(text.slice(0, start).split(FORMULA).length - 1);
  const quote = (from, to) => text.slice(from, to).split(FORMULA).flatMap((words, i) => (i ? [typeset(unquoted.shift()), words] : words));
  const pieces = [];
  let at = start;
  for (const { from, to } of hits) {
    if (from < at || to > end) continue;
    const mark = create("span", { className: "highlighted" });
    pieces.push(...quote(at, from), mark);
    mark.append(...quote(from, to));
    at = to;
  }
  return [start ? "… " : "", ...pieces, ...quote(at, end), end < text.length ? " …" : ""];
}

function listItem(result) {
  const { page, passage, hits } = result, passages = PASSAGES[page];
  // Colouring cuts a dotted name into parts, which must be marked one by one.
  const spellings = new Set(hits.flatMap(({ from, to }) => passage.text.slice(from, to).toLowerCase().split(/\.(?=\D)/)));
  const highlight = [...spellings].sort((a, b) => b.length - a.length).join(" "); // or "run" would cut "runs" short
  const link = create("a", { href: `${page}?${new URLSearchParams({ highlight })}#${passage.id}`, textContent: passages[0].text });
  const context = create("p", { className: "context" });
  if (passage.kind === "folded") {
    context.append("In folded code.");
  } else if (passage.kind === "heading") {
    if (passage !== passages[0]) link.append(" › ", ...excerpt(result));
    const opening = passages.slice(passages.indexOf(passage)).find(({ kind }) => kind === "prose");
    if (opening) context.append(...excerpt({ passage: opening, hits: [] }));
  } else {
    if (passage.name === "equation") link.append(` › (${passage.number})`);
    context.append(...excerpt(result));
  }
  const item = create("li");
  item.append(link, context);
  return item;
}

// This listener is added before Sphinx's own, and so runs first.
document.addEventListener("DOMContentLoaded", () => {
  Search.query = (query) => {
    let results = findNumbered(query);
    if (!results.length) results = findWords(query, sameStem);
    if (!results.length) results = findWords(query, partOfWord);
    Search.output.append(...results.map(listItem));
    _finishSearch(results.length);
    Search.status.textContent = `Found ${results.length} ${results.length === 1 ? "passage" : "passages"}.`;
  };
});
