// A recording's labels: {start, end, name} in order of time, never overlapping. An edit makes a new list.

/** With `name` from `start` to `end` in place of whatever was there. An empty name erases. */
export function labelled(labels, { start, end, name }) {
  if (start >= end) return labels;
  const before = labels
    .filter((each) => each.start < start)
    .map((each) => ({ ...each, end: Math.min(each.end, start) }));
  const after = labels
    .filter((each) => each.end > end)
    .map((each) => ({ ...each, start: Math.max(each.start, end) }));
  return joined([...before, { start, end, name }, ...after]);
}

/** What lies behind the edge grows, so the edge between two labels moves for both. */
export function edgeMoved(labels, from, to) {
  const behind = labels.find((each) => (to > from ? each.end : each.start) === from);
  return labelled(labels, { start: Math.min(from, to), end: Math.max(from, to), name: behind?.name ?? "" });
}

/** Neighbours that touch and share a name become one. */
export function joined(labels) {
  const result = [];
  for (const label of labels.filter((each) => each.name)) {
    const last = result.at(-1);
    if (last?.name === label.name && last.end >= label.start) {
      result[result.length - 1] = { ...last, end: Math.max(last.end, label.end) };
    } else result.push(label);
  }
  return result;
}

export function overlap(one, other) {
  return Math.max(0, Math.min(one.end, other.end) - Math.max(one.start, other.start));
}

/** The span that holds this time, or else the nearest one within `reach`. */
export function spanAt(spans, time, reach = 0) {
  const distance = (span) => Math.max(span.start - time, time - span.end);
  return spans
    .filter((span) => distance(span) <= reach)
    .sort((one, other) => distance(one) - distance(other))[0];
}

/** Names match as they do in movekin: in any letter case, and with any spaces or an underscore between words. */
export function keyOf(name) {
  const between = /\s+|(?<=[\p{L}\p{N}])_(?=[\p{L}\p{N}])/u;
  return name.normalize("NFKC").toLowerCase().trim().split(between).join(" ");
}
