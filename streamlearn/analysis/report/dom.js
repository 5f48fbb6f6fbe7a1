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

const more = (count) => count > 0 && ` and ${number(count)} more`;

// Content that may be wider than the screen. When it is, a hint under it says so.
function scrolling(...contents) {
  const [frame, hint] = [html("div.scrolls", contents), html("p.note.hint", "← scroll for more →")];
  new ResizeObserver(() => {
    const wide = frame.scrollWidth > frame.clientWidth + 1;
    hint.style.visibility = wide ? "visible" : "hidden";
    frame.tabIndex = wide ? 0 : -1;
  }).observe(frame);
  return [frame, hint];
}

function table(head, rows) {
  const row = (tag) => (cells) => html("tr", cells.map((cell) => html(tag, cell)));
  return scrolling(html("table", row("th")(head), rows.map(row("td"))));
}

function section(id, title, note, ...contents) {
  return html("section", { id }, html("h2", title), note && html("p.note.lead", note), contents);
}
