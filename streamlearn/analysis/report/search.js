// Lists that a search box filters, and links that fill such a box.

// What was typed, what was fed and what is shown differ in case, in the spaces round punctuation
// and in the commas of numbers, so a search looks past those.
const plain = (text) =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3})/g, "")
    .replace(/\s+/g, " ")
    .replace(/ ?([^\p{L}\p{M}\p{N} ]) ?/gu, "$1")
    .trim();

const WHOLE = 0, WORD = 1, PART = 2, NOWHERE = 3;
const isLetter = (character = "") => /[\p{L}\p{M}\p{N}]/u.test(character);

// How well a query matches the best of some texts. Both are plain.
function rank(texts, query) {
  let best = NOWHERE;
  for (const text of texts) {
    if (text === query) return WHOLE;
    for (let at = -1; best > WORD && (at = text.indexOf(query, at + 1)) >= 0; ) {
      const inside =
        (isLetter(query[0]) && isLetter(text[at - 1])) ||
        (isLetter(query.at(-1)) && isLetter(text[at + query.length]));
      best = inside ? PART : WORD;
    }
  }
  return best;
}

// The items that match, the best first. `texts` gives all that is shown of one.
const searched = new WeakMap();
function matching(items, texts, query) {
  if (!query) return items;
  const ranked = [[], [], [], []];
  for (const item of items) {
    if (!searched.has(item)) searched.set(item, texts(item).map(plain));
    ranked[rank(searched.get(item), query)].push(item);
  }
  return ranked.slice(0, NOWHERE).flat();
}

const searches = {};

// It is drawn a page at a time. `arrange` may leave out or sort the rows, as the controls say.
function searchable(id, { rows, texts, draw, page, controls = [], arrange, remark }) {
  const label = `Search the ${id}`;
  const box = html("input", { type: "search", placeholder: label, "aria-label": label });
  const [list, status] = [html("div.list"), html("span.note", { role: "status" })];
  const [note, button] = [html("div"), html("button.more", { onclick: extend })];
  let found, query;

  function restart() {
    query = plain(box.value);
    found = matching(arrange ? arrange(rows) : rows, texts, query);
    status.textContent = `${number(found.length)} of ${number(rows.length)}`;
    note.replaceChildren(html("div", query && remark?.(query)));
    list.replaceChildren();
    extend();
  }

  function extend() {
    const start = list.children.length;
    const next = found.slice(start, start + (start ? 5 : 1) * page);
    list.append(...next.map((row) => draw(row, query)));
    button.hidden = list.children.length === found.length;
    button.textContent = `Show more (${number(found.length - list.children.length)} left)`;
  }

  searches[id] = (text) => {
    box.value = text;
    controls.forEach((control) => (control.selectedIndex = 0));
    restart();
  };
  box.oninput = restart;
  controls.forEach((control) => (control.onchange = restart));
  restart();
  return html("div.card", html("div.search", box, controls, status), note, list, button);
}

const lookUp = (id, text, ...contents) =>
  html("a", contents, { href: `#${id}`, onclick: () => void searches[id](text) });

// The first of some items, and a button for the next.
function some(container, items, first, draw, total = items.length) {
  const button = html("button.chip.quiet", { onclick: () => show(shown + 100) });
  let shown = 0;
  function show(count) {
    button.remove();
    container.append(...items.slice(shown, count).map(draw));
    shown = Math.min(count, items.length);
    button.textContent = more(total - shown) || "";
    button.disabled = shown === items.length;
    if (total > shown) container.append(button);
  }
  show(first);
  return container;
}
