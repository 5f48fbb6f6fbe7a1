// The answers of `why` as pictures: a tree of substitutions, or dependency arcs.

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px ${getComputedStyle(document.body).getPropertyValue("--phrases")}`;
  return ruler.measureText(text).width;
}

const abridged = (text, room) =>
  [...text].length > room ? [...text].slice(0, room - 1).join("") + "…" : text;

// Nodes are {label, span} with each before those inside it. The first spans all the tokens.
function tree(tokens, nodes) {
  let next = 0;
  function grow() {
    const node = nodes[next++];
    const children = [];
    for (let [at, stop] = node.span; ;) {
      const inner = nodes[next]?.span;
      if (inner && inner[0] === at && inner[1] <= stop) {
        children.push(grow());
        at = inner[1];
      } else if (at < stop) {
        const label = tokens[at++].trim() || "␣";
        children.push({ label, width: textWidth(label, 18) + 16, height: 0, children: [] });
      } else break;
    }
    const label = abridged(node.label || "∅", node === nodes[0] ? 90 : 36);
    const [own, below] = [
      textWidth(label, 15) + 22 + 18 * !!node.step,
      children.reduce((sum, child) => sum + child.width, 0),
    ];
    const height = 1 + Math.max(0, ...children.map((child) => child.height));
    return { ...node, label, children, own, below, width: Math.max(own + 10, below), height };
  }

  const [root, rise, edges, labels] = [grow(), 58, [], []];
  const y = (node) => 18 + (root.height - node.height) * rise;
  function place(node, left, fresh) {
    const x = left + node.width / 2;
    if (!node.height) {
      labels.push(svg(fresh ? "text.word.fresh" : "text.word", node.label, { x, y: y(node) + 6 }));
      return x;
    }
    let at = left + (node.width - node.below) / 2;
    for (const child of node.children) {
      const [to, top, turn] = [place(child, at, node !== root), y(node) + 13, y(node) + rise - 14];
      const from = x + (to - x) * Math.min(1, (node.own - 20) / node.below);
      const d = `M${from},${top}C${from},${top + 18} ${to},${turn - 18} ${to},${turn}V${y(child) - 14}`;
      edges.push(svg(node === root ? "path.edge" : "path.edge.fresh", { d }));
      at += child.width;
    }
    labels.push(
      svg(node === root ? "rect.node.root" : "rect.node", {
        x: x - node.own / 2,
        y: y(node) - 14,
        width: node.own,
        height: 27,
        rx: 7,
      }),
      node.step &&
        svg("text.step", String(node.step), { x: x - node.own / 2 + 14, y: y(node) + 4 }),
      svg("text.label", node.label, { x: x + 9 * !!node.step, y: y(node) + 5 }),
    );
    return x;
  }
  place(root, 0, false);
  return picture(tokens, root.width, root.height * rise + 36, edges, labels);
}

function arcs({ words, heads, arcs, rules }) {
  const [rise, centres] = [24, [0]];
  const names = new Map(rules.map((rule) => [rule.word, rule.name]));
  let width = 0;
  for (const word of words) {
    const own = Math.max(textWidth(word, 18), 26) + 26;
    centres.push(width + own / 2);
    width += own;
  }
  // The shortest arcs of a head lie lowest, and leave it furthest from its middle.
  const span = ([head, dependent]) => [Math.min(head, dependent), Math.max(head, dependent)];
  const levels = new Map();
  for (const arc of arcs.toSorted((a, b) => Math.abs(a[0] - a[1]) - Math.abs(b[0] - b[1]))) {
    const under = [...levels].filter(
      ([other]) => span(other)[0] >= span(arc)[0] && span(other)[1] <= span(arc)[1],
    );
    levels.set(arc, 1 + Math.max(0, ...under.map(([, level]) => level)));
  }
  const base = (Math.max(0, ...levels.values()) + 1) * rise + 4;
  const tip = (x) => svg("path.tip", { d: `M${x},${base + 2}l-4,-9h8z` });
  const lines = [...levels].map(([[head, dependent], level]) => {
    const way = Math.sign(dependent - head);
    const [from, to, top] = [
      centres[head] + way * (5 + 9 / level),
      centres[dependent],
      base - level * rise,
    ];
    const d = `M${from},${base}V${top + 12}q0,-12 ${12 * way},-12H${to - 12 * way}q${12 * way},0 ${12 * way},12V${base - 4}`;
    return [svg("path.edge.fresh.arc", { d }), tip(to)];
  });
  const root = centres[heads.indexOf(0) + 1];
  const labels = words.map((word, index) => [
    svg("text.word", word, { x: centres[index + 1], y: base + 22 }),
    svg("text.step", names.get(index + 1) ?? "", { x: centres[index + 1], y: base + 42 }),
  ]);
  return picture(
    words,
    width,
    base + 52,
    [svg("path.edge.fresh", { d: `M${root},4V${base - 4}` }), tip(root), lines],
    labels,
  );
}

// Each word over others of its class, and between them the joints: the thicker the stronger.
function joints({ tokens, word_classes, joints }) {
  const [gap, parts] = [22, []];
  const joint = (at, x) => svg(`path.joint.${joints[at].grade}`, { d: `M${x},20h${gap}` });
  let x = 0;
  tokens.forEach((token, at) => {
    const { size, examples } = word_classes[at];
    const mates = examples.filter((each) => each !== token).slice(0, 3);
    if (size > mates.length + 1) mates.push(`+${number(size - mates.length - 1)}`);
    const width = Math.max(textWidth(token, 18), ...mates.map((each) => textWidth(each, 15))) + 18;
    const middle = x + gap + width / 2;
    parts.push(
      joint(at, x),
      svg("rect.node", {
        x: x + gap,
        y: 2,
        width,
        height: 36 + 20 * mates.length + 4 * !!mates.length,
        rx: 7,
      }),
      svg("text.word", token, { x: middle, y: 26 }),
      mates.map((mate, row) => svg("text.label.mate", mate, { x: middle, y: 50 + 20 * row })),
    );
    x += gap + width;
  });
  return picture(tokens, x + gap, 126, parts, joint(tokens.length, x));
}

// The first letter decides which way a sentence runs.
const rightToLeft = (tokens) =>
  /^\P{L}*[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}\p{sc=Rohg}]/u.test(
    tokens.join(""),
  );

// All is laid out from the left. For the other direction it is mirrored, and each text once more.
function picture(tokens, width, height, ...parts) {
  const [group, mirrored] = [svg("g", parts), rightToLeft(tokens)];
  if (mirrored) {
    const mirror = (element, x) => element.setAttribute("transform", `matrix(-1 0 0 1 ${2 * x} 0)`);
    mirror(group, width / 2);
    group.querySelectorAll("text").forEach((text) => mirror(text, text.getAttribute("x")));
  }
  const drawing = svg(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "The derivation",
    },
    group,
  );
  drawing.style.minWidth = `${0.72 * width}px`; // it shrinks a little before it scrolls
  const [frame, hint] = scrolling(drawing);
  frame.dir = mirrored ? "rtl" : "ltr";
  return html("div.picture", frame, hint);
}

const cited = (source) => (source.n ? `#${source.n}` : `answer ${source.answer}`);

function chain(links) {
  const pair = (link) =>
    evidence(
      link.inputs.map((input, side) => [
        cited(input),
        link.before,
        side ? link.to : link.from,
        link.after,
      ]),
    );
  if (links.length <= 3) return links.map(pair);
  return [
    pair(links[0]),
    html(
      "details",
      html("summary", `${links.length - 2} more pairs`),
      links.slice(1, -1).map(pair),
    ),
    pair(links.at(-1)),
  ];
}

// The picture of one answer, and the evidence under it.
function explanation(why) {
  if (why.heads) {
    const rules = why.rules ?? [];
    const rows = [...new Map(rules.map((rule) => [rule.rule, rule])).values()].map((rule) => [
      html("code", rule.rule),
      rule.from && evidence([[cited(rule.from), rule.from.tree, "", ""]]),
    ]);
    const known = why.source && (why.source.n ? "It is input " : "The oracle has accepted it: ");
    return [
      arcs({ ...why, rules }),
      html("p.note", known ? `${known}${cited(why.source)}.` : "No oracle has seen this tree."),
      table(["Rule", "First used by"], rows),
    ];
  }
  if (why.nodes) return tree(why.tokens, why.nodes);
  const whole = [0, why.tokens.length];
  if (why.template) {
    const slots = why.slots.map((span) => ({ label: "any", span }));
    const lines = why.template.inputs.map((input) => [cited(input), input.sentence, "", ""]);
    return [
      tree(why.tokens, [{ label: "template", span: whole }, ...slots]),
      html(
        "div.reason",
        html("p", phrase(why.template.text), " was learned from lines such as"),
        evidence(lines),
      ),
    ];
  }
  if (why.joints) {
    const rows = why.joints.map(({ tokens, grade, seen, expected, example }) => [
      phrase(`${tokens[0] || "(start)"} + ${tokens[1] || "(end)"}`),
      grade,
      number(seen),
      number(expected),
      example && [phrase(example.phrase), html("span.place", ` in ${cited(example)}`)],
    ]);
    return [joints(why), table(["Joint", "Grade", "Seen", "By chance", "For example"], rows)];
  }
  if (!why.start) return html("p.empty", "Finding its derivation would take too long.");
  const steps = why.substitutions;
  const nodes = steps.map((step, index) => ({
    label: step.from,
    span: step.span,
    step: index + 1,
  }));
  const reasons = steps.map((step, index) =>
    html(
      "div.reason",
      html(
        "p",
        html("span.step", String(index + 1)),
        phrase(step.to),
        " can stand for ",
        phrase(step.from),
        step.at_start && " at the start",
        step.at_end && (step.at_start ? " and at the end" : " at the end"),
      ),
      chain(step.chain),
    ),
  );
  return [
    tree(why.tokens, [
      { label: `${cited(why.start)}  ${why.start.sentence}`, span: whole },
      ...nodes,
    ]),
    html("div.reasons", reasons),
  ];
}
