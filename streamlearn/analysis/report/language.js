// What has been learned: classes, templates and rules. Classes and rules lead to each other.

const rules = facts.grammar?.nonterminals ?? [];
const nameOf = (symbol) => (typeof symbol === "number" ? facts.grammar.names[symbol] : symbol);
const spelled = (body) => body.map(nameOf).join(" ");
const listed = new Set(facts.classes.rows.map((row) => row.name));
const line = ([label, ...parts]) => [label, parts.filter(Boolean).join(facts.separator)];

const symbols = (body) =>
  html(
    "bdi.body",
    body.map((symbol, index) => [
      index > 0 && " ",
      typeof symbol === "number" ? lookUp("grammar", nameOf(symbol), nameOf(symbol)) : symbol,
    ]),
  );

// The rules that hold a class by its name, or else hold one of its words as it is.
function uses(name, word) {
  const holding = (wanted) =>
    rules.flatMap(({ bodies }, head) =>
      bodies.filter((body) => body.some((each) => nameOf(each) === wanted)).map((b) => [head, b]),
    );
  const [wanted, found] =
    [name, word].map((each) => [each, each ? holding(each) : []]).find(([, all]) => all.length) ?? [];
  if (!found) return name && html("p.uses", lookUp("grammar", name, "Its rules"));
  const rule = ([head, body]) => html("div.rule", symbols([head]), " → ", symbols(body));
  return html(
    "div.uses",
    lookUp("grammar", wanted, phrase(wanted), ` is used in ${counted(found.length, "rules")}`),
    found.slice(0, 3).map(rule),
    html("span.note", more(found.length - 3)),
  );
}

const memberTexts = ([text, lines]) => [text, ...lines.flatMap(line)];

function classRow({ label, name, size, members }, query) {
  const named = query ? members.filter(([text]) => plain(text) === query) : [];
  const ordered = [...new Set([...named, ...matching(members, memberTexts, query), ...members])];
  const [chips, proof] = [html("div.chips"), html("div")];

  function chip([text, lines]) {
    const button = html("button.chip", phrase(text), { "aria-pressed": false });
    button.onclick = () => {
      chips.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
      button.setAttribute("aria-pressed", true);
      const ask = html("p.note", html("code", "streamlearn why"), " gives the inputs for this one.");
      proof.replaceChildren(html("div", lines.length ? evidence(lines) : ask, uses(name, text)));
    };
    return button;
  }

  let room = 170; // characters: about two lines of phrases
  const first = Math.max(1, ordered.filter(([text]) => (room -= text.length + 4) > 0).length);
  some(chips, ordered, first, chip, size).firstChild.onclick();
  return html(
    "article.row",
    html(
      "div.margin",
      html("b", counted(size, facts.classes.unit)),
      name && lookUp("grammar", name, phrase(name)),
      label !== name && html("span.note", label),
    ),
    html("div", chips, proof),
  );
}

function classes() {
  const { rows, count, unit, alone = [] } = facts.classes;
  const note = [
    unit === "phrases"
      ? "Phrases that can stand for one another, anywhere unless the class says where. Choose one to see the two inputs that put it in its class."
      : "Choose a member to see where it was met.",
    count > rows.length &&
      ` Of ${number(count)} classes these are the most basic, each with its shortest members.`,
  ];
  // A member comes before a mention of it in the evidence, so the latter never counts as whole.
  const texts = ({ label, name, size, members }) => [
    label,
    name ?? "",
    counted(size, unit),
    ...members.flatMap(([text, lines]) => [text, ...lines.map((each) => line(each).join(" "))]),
  ];
  function remark(query) {
    const word = alone.find((each) => plain(each) === query);
    return (
      word &&
      html(
        "div.alone",
        html("p", phrase(word), " is in no class: by itself, nothing can stand for it."),
        uses(null, word),
        html("p.note", "Any class below only has it within longer phrases, or in its evidence."),
      )
    );
  }
  const list = searchable("classes", { rows, texts, draw: classRow, page: 6, remark });
  return section("classes", "Classes", note, list);
}

function templates() {
  const orders = {
    "most lines first": (a, b) => b.count - a.count,
    "fewest lines first": (a, b) => a.count - b.count,
    "newest first": (a, b) => b.template_id - a.template_id,
    "oldest first": (a, b) => a.template_id - b.template_id,
  };
  const options = Object.keys(orders).map((name) => html("option", name));
  const order = html("select", { "aria-label": "Order" }, options);
  const margin = (row) => [row.count ? counted(row.count, "lines") : "", `template ${row.template_id}`];
  const draw = (row) =>
    html(
      "article.row",
      html("div.margin", html("b", margin(row)[0]), html("span.note", margin(row)[1])),
      html("div", phrase(row.template)),
    );
  const list = searchable("templates", {
    rows: facts.templates,
    texts: (row) => [row.template, ...margin(row)],
    arrange: (rows) => rows.toSorted(orders[order.value]),
    controls: [order],
    draw,
    page: 20,
  });
  return section("templates", "Templates", "Those in force, with the lines that each has taken.", list);
}

const bodyTexts = (body) => [spelled(body)];

function nonterminalRow({ head, bodies }, query) {
  const name = nameOf(head);
  const found = plain(name) === query ? [] : matching(bodies, bodyTexts, query);
  const shown = found.length ? found : bodies;
  return html(
    "article.row",
    html(
      "div.margin",
      html("b.body", html("bdi", name), " →"),
      html("span.note", found.length < bodies.length && found.length > 0 && `${number(found.length)} of `, counted(bodies.length, "rules")),
      listed.has(name) && lookUp("classes", name, "its class"),
    ),
    some(html("div.bodies"), shown, 12, symbols),
  );
}

// Either nonterminals, or a learner's own text in blocks of lines.
function grammar() {
  const { blocks, omitted } = facts.grammar;
  const note = [
    "The rules that ",
    html("code", "streamlearn show"),
    " prints.",
    omitted > 0 && ` The last ${counted(omitted, blocks ? "lines" : "rules")} are left out here.`,
  ];
  const text = (each) => html(/^\s*#/.test(each) ? "span.comment" : "span", each, "\n");
  const list = blocks
    ? { rows: blocks, texts: (lines) => lines, draw: (lines) => html("pre", lines.map(text)), page: 40 }
    : {
        rows: rules.map(({ bodies }, head) => ({ head, bodies })),
        // The closing mark keeps a rule that is just a name from passing for that name's own row.
        texts: ({ head, bodies }) => [nameOf(head), ...bodies.map((body) => `${spelled(body)} |`)],
        draw: nonterminalRow,
        page: 12,
      };
  return section("grammar", "Grammar", note, searchable("grammar", list));
}
