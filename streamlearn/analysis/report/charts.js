// A curve against the place in the stream, redrawn to fit its card.

function ticks(top, most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(top / most, 1)));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((each) => top / each <= most);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 })
  .format;

const amount = (value, unit) => (unit === "%" ? `${value}%` : counted(value, unit));

function chart(spec) {
  const [reading, plot] = [html("span.reading", { "aria-live": "polite" }), html("div.plot")];
  const draw = () => plot.replaceChildren(curve(spec, plot.clientWidth, reading));
  new ResizeObserver(draw).observe(plot);
  const rows = () => spec.points.map(([n, value]) => [`#${number(n)}`, amount(value, spec.unit)]);
  const values = html("details", html("summary", "Values"), {
    ontoggle: () => values.children[1] || values.append(...table(["Input", spec.title], rows())),
  });
  return html(
    "figure.card",
    html("figcaption", html("h3", spec.title), reading),
    plot,
    html("p.note", spec.note),
    values,
  );
}

function curve({ title, points, end, unit, sampled, level }, width, reading) {
  const [height, left, right, top, bottom] = [150, 40, 14, 8, 22];
  const percent = unit === "%";
  const levels = percent
    ? [0, 25, 50, 75, 100]
    : ticks(Math.max(1, ...points.map((point) => point[1])), 4);
  const x = (n) => left + (n / end) * (width - left - right);
  const y = (value) => height - bottom - (value / levels.at(-1)) * (height - top - bottom);

  // A count holds until it changes; a share was measured only where it has a dot.
  const moves = points.map(([n, value]) =>
    sampled ? `L${x(n)},${y(value)}` : `H${x(n)}V${y(value)}`,
  );
  const line = `M${x(points[0][0])},${y(points[0][1])}${moves.join("")}${sampled ? "" : `H${x(end)}`}`;
  const cursor = svg("circle.cursor", { r: 4 });
  let place;

  function point(n) {
    const near = (best, each) => (Math.abs(each[0] - n) < Math.abs(best[0] - n) ? each : best);
    const [at, value] = sampled
      ? points.reduce(near)
      : [n, (points.findLast((each) => each[0] <= n) ?? points[0])[1]];
    cursor.setAttribute("cx", x(at));
    cursor.setAttribute("cy", y(value));
    reading.replaceChildren(html("b", amount(value, unit)), ` at #${number(at)}`);
    place = at;
  }

  function step(event) {
    const places = points.map(([n]) => n);
    const next = {
      ArrowLeft: places.findLast((n) => n < place) ?? place,
      ArrowRight: places.find((n) => n > place) ?? end,
      Home: places[0],
      End: end,
    }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    point(next);
  }

  function follow(event) {
    const share =
      (event.clientX - drawing.getBoundingClientRect().left - left) / (width - left - right);
    point(Math.round(Math.min(Math.max(share, 0), 1) * end));
  }

  const drawing = svg(
    "svg",
    {
      width,
      height,
      role: "img",
      tabindex: 0,
      "aria-label": `${title}; the arrow keys move along it`,
      onkeydown: step,
      onpointerdown: follow,
      onpointermove: follow,
      // A finger leaves as soon as it is lifted, which is when its owner wants to read.
      onpointerleave: (event) => event.pointerType === "mouse" && point(end),
    },
    levels.map((value) => [
      svg(value === level ? "path.level" : "path.grid", {
        d: `M${left},${y(value)}H${width - right}`,
      }),
      svg("text.tick", compact(value), percent && "%", {
        x: left - 7,
        y: y(value) + 4,
        "text-anchor": "end",
      }),
    ]),
    ticks(end, Math.max(width / 75, 2))
      .filter((n) => n <= end)
      .map((n) =>
        svg("text.tick", compact(n), { x: x(n), y: height - 5, "text-anchor": "middle" }),
      ),
    svg("path.area", { d: `${line}V${y(0)}H${x(points[0][0])}Z` }),
    svg("path.line", { d: line }),
    sampled && points.map(([n, value]) => svg("circle.dot", { cx: x(n), cy: y(value), r: 2 })),
    cursor,
  );
  point(end);
  return drawing;
}
