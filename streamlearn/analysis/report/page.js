// The page: its heading, the sections on how the learner got here, and their order.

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

function notice({ version, message, percent_accepted, merges }) {
  if (!merges) return html("aside.notice", html("p.phrase", message));
  const merge = (each) =>
    html(
      "li",
      pair(each),
      html(
        "span.note",
        ` joined ${number(each.sizes[0])} and ${counted(each.sizes[1], "phrases")}, in `,
        lookUp("versions", `v${each.version}`, `version ${number(each.version)}`),
      ),
      evidence(each.inputs),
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
    html(
      "button.chip",
      phrase(abridged(why.sentence, 46)),
      why.heads && !why.source?.n && html("span.tag", "made up"),
      { onclick: () => choose(why) },
    ),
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
    ? "Each arrow goes from a head to its dependent. Under each word is the class of its subtree. A made-up tree was never given."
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

function versionRow(row) {
  const { version, n, text, reason, unknown, merges = [], merged, member, withdrawn } = row;
  const between = (items, separator) => items.map((item, index) => [index > 0 && separator, item]);
  const details = [
    unknown.length > 0 &&
      html("div", "new ", between(unknown.map(phrase), ", "), more(row.unknown_count - unknown.length)),
    merges.map((merge, index) =>
      html("div", "merged ", pair(merge), index === merges.length - 1 && more(merged - merges.length)),
    ),
    withdrawn > 1 && html("div", `with ${number(withdrawn - 1)} more`),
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
    facts.edges && " A merge at the start or end of a sentence holds only there.",
  ];
  const list = searchable("versions", {
    rows: rows.toReversed(),
    texts: ({ version, n, text, reason, unknown, merges = [] }) => [
      ...[`v${version}`, `version ${version}`, `#${n}`, text, reason, ...unknown],
      ...merges.flatMap(({ left, right }) => [left, right, `${left} ~ ${right}`]),
    ],
    arrange: (all) => all.filter((row) => !filter.value || row.reason === filter.value),
    remark: (query) => {
      const n = Number(/^#(\d+)$/.exec(query)?.[1]);
      if (!n || omitted || n > facts.count || rows.some((row) => row.n === n)) return null;
      const { version } = rows.findLast((row) => row.n < n) ?? rows[0];
      const link = lookUp("versions", `v${version}`, `version ${number(version)}`);
      return html("p.alone", `Input #${n} made no version. It came in the time of `, link, ".");
    },
    draw: versionRow,
    page: 6,
    controls: [filter],
  });
  return section("versions", "Versions", note, list);
}

document.title = `${facts.name} · streamlearn report`;
const sections = [
  section(
    "learning",
    "Learning",
    !facts.version && "Nothing has been learned yet.",
    facts.notices.map(notice),
    html("div.charts", facts.charts.map(chart)),
  ),
  facts.templates.length > 0 && templates(),
  facts.drawings.length > 0 && derivations(),
  facts.classes.rows.length > 0 && classes(),
  facts.version > 0 && timeline(),
  facts.version > 0 && facts.grammar && grammar(),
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
