// Making elements. A string is only ever a text node or an attribute's value, never markup.
"use strict";

const facts = JSON.parse(document.getElementById("facts").textContent);

// html("p.note", "text", child, [more], {attribute: value, onclick: handler})
function builder(create) {
  return (name, ...contents) => {
    const [tag, ...classes] = name.split(".");
    const element = create(tag);
    if (classes.length) element.setAttribute("class", classes.join(" "));
    for (const content of contents.flat(Infinity)) {
      if (content instanceof Node || typeof content === "string") {
        element.append(content);
      } else if (content) {
        for (const [key, value] of Object.entries(content)) {
          if (typeof value === "function") element[key] = value;
          else element.setAttribute(key, value);
        }
      }
    }
    return element;
  };
}

const html = builder((tag) => document.createElement(tag));
const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

const number = (value) => (typeof value === "number" ? value.toLocaleString("en") : value);
const counted = (count, plural) => `${number(count)} ${count === 1 ? plural.slice(0, -1) : plural}`;

// Users' text. It is isolated, so that a right-to-left phrase does not carry its neighbours along.
const phrase = (text) => html("bdi.phrase", text === "" ? "∅" : text);

// Input sentences, each as [label, before, point, after].
function evidence(lines) {
  const space = facts.separator;
  const rows = lines.map(([label, before, point, after]) => [
    html("span.place", label),
    html(
      "bdi.phrase",
      before,
      point && before && space,
      point && html("mark", point),
      after && (point || before) && space,
      after,
    ),
  ]);
  return html("div.evidence", rows);
}

// A list that a search box filters, drawn a page at a time. A row's text has a line for each of its
// parts, and rows of which a whole part matches come first.
function searchable({ rows, text, draw, label, page, controls = [], keep = () => true }) {
  const texts = rows.map((row) => `\n${text(row).toLowerCase()}\n`);
  const box = html("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: restart,
  });
  const [list, status] = [html("div.list"), html("span.note", { role: "status" })];
  const more = html("button.more", "Show more", { onclick: extend });
  let found, query;

  function restart() {
    query = box.value.trim().toLowerCase();
    const holding = (part) => rows.filter((row, index) => texts[index].includes(part) && keep(row));
    found = [...new Set([...(query ? holding(`\n${query}\n`) : []), ...holding(query)])];
    status.textContent = `${number(found.length)} of ${number(rows.length)}`;
    list.replaceChildren();
    extend();
  }

  function extend() {
    const start = list.children.length;
    list.append(
      ...found.slice(start, start + (start ? 5 : 1) * page).map((row) => draw(row, query)),
    );
    more.hidden = list.children.length === found.length;
  }

  controls.forEach((control) => (control.onchange = restart));
  restart();
  return [html("div.search", box, controls, status), list, more];
}
