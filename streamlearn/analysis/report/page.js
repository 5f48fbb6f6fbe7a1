// The sections of the page.

function section(id, title, note, ...contents) {
  return html("section", { id }, html("h2", title), note && html("p.note.lead", note), contents);
}

function header() {
  const tile = ([name, value]) => html("div", html("dd", number(value)), html("dt", name));
  return html(
    "header",
    html(
      "div.title",
      html("h1", html("bdi", facts.name)),
      html("span.note", `version ${number(facts.version)}`),
      facts.flags.map((flag) => html("code.flag", flag)),
    ),
    html("dl.tiles", facts.tiles.map(tile)),
  );
}

const pair = ({ left, right }) => [phrase(left), html("b.tilde", " ~ "), phrase(right)];

function notice({ version, percent_accepted, merges }) {
  const merge = (each) =>
    html(
      "li",
      pair(each),
      html(
        "span.note",
        ` joined ${number(each.sizes[0])} and ${counted(each.sizes[1], "phrases")}`,
      ),
    );
  return html(
    "aside.notice",
    html(
      "p",
      html("b", `Version ${number(version)} accepted ${percent_accepted}% of near misses. `),
      "If the language is not that free, ",
      html("code", "streamlearn tune"),
      " finds safer settings.",
      merges.length > 0 && " The largest merges by then:",
    ),
    html("ul", merges.map(merge)),
  );
}

function derivations() {
  const panel = html("div.panel");
  const buttons = facts.drawings.map((why) =>
    html("button.chip", phrase(abridged(why.sentence, 46)), { onclick: () => choose(why) }),
  );
  function choose(why) {
    buttons.forEach((button, index) =>
      button.setAttribute("aria-pressed", facts.drawings[index] === why),
    );
    panel.replaceChildren(html("div", explanation(why)));
  }
  const [first] = facts.drawings;
  choose(first);
  const note = first.heads
    ? "Each arrow goes from a head to its dependent. Under each word is the class of its subtree."
    : first.substitutions?.length
      ? "Sentences that were never fed. Each is an input sentence in which the boxed phrases gave way to what hangs below them."
      : first.joints
        ? "Each word stands over others of its class. The thicker a joint, the more often its two classes were seen together."
        : "How the grammar accepts some of its sentences.";
  return section(
    "derivations",
    first.heads ? "Trees" : "Derivations",
    note,
    html("div.card", html("div.chips", buttons), panel),
  );
}

function classRow({ label, size, members }, query) {
  const rank = ([text]) =>
    text.toLowerCase() === query ? 0 : text.toLowerCase().includes(query) ? 1 : 2;
  const ordered = query ? members.toSorted((a, b) => rank(a) - rank(b)) : members;
  const [chips, proof] = [html("div.chips"), html("div")];
  const more = html("button.chip.quiet", { onclick: () => show(chips.children.length + 100) });

  function choose(chip, lines) {
    chips.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
    chip.setAttribute("aria-pressed", true);
    proof.replaceChildren(evidence(lines));
  }

  function show(count) {
    more.remove();
    for (const [text, lines] of ordered.slice(chips.children.length, count)) {
      const chip = html("button.chip", phrase(text), {
        "aria-pressed": false,
        onclick: () => choose(chip, lines),
      });
      chips.append(chip);
    }
    more.textContent = `${number(size - chips.children.length)} more`;
    more.disabled = count >= ordered.length;
    if (size > chips.children.length && label !== "template") chips.append(more);
  }

  let room = 170; // characters: about two lines of phrases
  show(Math.max(1, ordered.filter(([text]) => (room -= text.length + 4) > 0).length));
  choose(chips.firstChild, ordered[0][1]);
  const unit = label === "template" ? "lines" : facts.classes.unit;
  return html(
    "article.row",
    html("div.margin", html("b", counted(size, unit)), html("span.note", label)),
    html("div", chips, proof),
  );
}

function classes() {
  const { rows, count, unit } = facts.classes;
  const note = [
    unit === "phrases"
      ? "Phrases that can stand for one another. Choose one to see the two inputs that put it in its class."
      : "Choose a member to see where it was met.",
    count > rows.length &&
      ` Of ${number(count)} classes these are the most basic, each with its shortest members.`,
  ];
  const text = (row) => [row.label, ...row.members.map(([member]) => member)].join("\n");
  return section(
    "classes",
    "Classes",
    note,
    html(
      "div.card",
      searchable({ rows, text, draw: classRow, label: "Search the classes", page: 6 }),
    ),
  );
}

function versionRow({ version, n, text, reason, unknown, merges = [], merged, member }) {
  const between = (items, separator) => items.map((item, index) => [index > 0 && separator, item]);
  const details = [
    unknown.length > 0 && html("div", "new ", between(unknown.map(phrase), ", ")),
    merges.map((merge, index) =>
      html(
        "div",
        "merged ",
        pair(merge),
        index === merges.length - 1 &&
          merged > merges.length &&
          ` and ${number(merged - merges.length)} more`,
      ),
    ),
  ];
  const tag = html("span.tag", reason, member === false && ": not a sentence", {
    "data-reason": reason,
  });
  return html(
    "article.row",
    html("div.margin", html("b", `v${version}`), html("span.note", `#${n}`)),
    html("div", html("div", phrase(text), " ", tag), html("div.details", details)),
  );
}

function timeline() {
  const { rows, omitted } = facts.timeline;
  const reasons = [...new Set(rows.map((row) => row.reason))];
  const filter = html(
    "select",
    { "aria-label": "Cause" },
    html("option", "any cause", { value: "" }),
    reasons.map((reason) => html("option", reason)),
  );
  const note = [
    "Each change of hypothesis, the latest first, with the input that caused it.",
    omitted > 0 && ` The ${number(omitted)} in the middle are left out.`,
  ];
  const list = searchable({
    rows: rows.toReversed(),
    text: ({ version, n, text, merges = [] }) =>
      [`v${version}`, `#${n}`, text, ...merges.flatMap(({ left, right }) => [left, right])].join(
        "\n",
      ),
    keep: (row) => !filter.value || row.reason === filter.value,
    draw: versionRow,
    label: "Search the versions",
    page: 6,
    controls: [filter],
  });
  return section("versions", "Versions", note, html("div.card", list));
}

function grammar() {
  const line = (text) => html(/^\s*#/.test(text) ? "span.comment" : "span", text, "\n");
  const rules = facts.grammar
    ? html("pre.card", facts.grammar.map(line))
    : html(
        "p.note",
        "It is too large for this page; ",
        html("code", "streamlearn show"),
        " prints it.",
      );
  return section("grammar", "Grammar", null, rules);
}

document.title = `${facts.name} · streamlearn report`;
const sections = [
  section(
    "learning",
    "Learning",
    null,
    facts.notices.map(notice),
    html("div.charts", facts.charts.map(chart)),
  ),
  facts.drawings.length > 0 && derivations(),
  facts.classes.rows.length > 0 && classes(),
  facts.version > 0 && timeline(),
  facts.version > 0 && grammar(),
].filter(Boolean);
const links = sections.map((each) =>
  html("a", each.firstChild.textContent, { href: `#${each.id}` }),
);
document.body.append(
  html("nav", html("div", html("b", "streamlearn"), links)),
  html(
    "main",
    header(),
    sections,
    html("footer.note", `Made by streamlearn ${facts.release}. #17 is the input that came 17th.`),
  ),
);
