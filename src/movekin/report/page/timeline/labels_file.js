// The file that `--labels` reads, to and from a state of the history.

import { csvOf, guarded, rowsOf, unguarded } from "./csv.js";
import { joined, keyOf } from "./labels.js";

// Times stand first, since movekin would take a row that begins with a person called "#1" for a comment.
const COLUMNS = ["start", "end", "activity", "person", "recording"];

export class LabelsError extends Error {}

export function labelsFile(recordings, { labels, foreign, foreignSeconds }) {
  // Without a unit, numbers would be read in that of the recording's time column.
  const seconds = foreignSeconds || recordings.some((each) => each.scale === "seconds");
  const header = COLUMNS.map((name, column) => (seconds && column < 2 ? `${name}_s` : name));
  const own = recordings.flatMap(({ clock, person, recording }, index) =>
    labels[index].map(({ start, end, name }) => [
      clock.write(start),
      clock.write(end),
      name,
      person,
      recording,
    ]),
  );
  return csvOf([
    header,
    ...[...own, ...foreign].map(([start, end, ...names]) => [start, end, ...names.map(guarded)]),
  ]);
}

/** The state in which the recordings that the file names have its labels. `spelled` gives a class its name. */
export function withLabelsFile(recordings, state, text, spelled) {
  const { rows, seconds } = tableOf(text);
  const idOf = (...names) => JSON.stringify(names.map((name) => keyOf(name).replace(/^0+(?=\d)/, "")));
  const places = new Map(recordings.map((each, index) => [idOf(each.person, each.recording), index]));
  const [found, foreign] = [new Map(), []];
  for (const { cells, line } of rows) {
    const index = places.get(idOf(...cells.slice(3)));
    if (index === undefined) foreign.push(cells);
    else {
      if (!found.has(index)) found.set(index, []);
      found
        .get(index)
        .push({ ...spanIn(recordings[index], cells, line, seconds), name: spelled(cells[2]), line });
    }
  }
  if (!found.size) throw new LabelsError("It has no label for any recording on this page.");
  const labels = state.labels.map((own, index) => (found.has(index) ? inOrder(found.get(index)) : own));
  const named = new Set(foreign.map((cells) => idOf(...cells.slice(3))));
  const earlier = state.foreign.filter((cells) => !named.has(idOf(...cells.slice(3))));
  return { labels, foreign: [...earlier, ...foreign], foreignSeconds: state.foreignSeconds || seconds };
}

function tableOf(text) {
  const rows = rowsOf(text);
  const columnsIn = (row) =>
    COLUMNS.map((name) => row.findIndex((cell) => keyOf(cell).replace(/ s$/, "") === name));
  const at = rows.findIndex((row) => !columnsIn(row).includes(-1));
  if (at < 0) {
    throw new LabelsError(
      `It needs the columns ${COLUMNS.join(", ")}. Give a file of another form to --labels.`,
    );
  }
  const columns = columnsIn(rows[at]);
  const read = rows.map((row, index) => ({
    cells: columns.map((column) => unguarded(row[column] ?? "")),
    line: index + 1,
  }));
  return {
    rows: read.slice(at + 1).filter(({ cells }) => cells.some(Boolean)),
    seconds: keyOf(rows[at][columns[0]]) === keyOf("start_s"),
  };
}

function spanIn({ clock, scale, first, last }, cells, line, seconds) {
  if (scale === "seconds" && !seconds) {
    throw new LabelsError(
      "Its times have no unit. Call the columns start_s and end_s, or give it to --labels.",
    );
  }
  const [start, end] = cells.slice(0, 2).map((text) => clock.read(text));
  const which = `The label in row ${line}, from ${cells[0]} to ${cells[1]},`;
  if (!(start < end))
    throw new LabelsError(`${which} needs two times like ${clock.write(first)}, the earlier first.`);
  if (end <= first || start >= last) throw new LabelsError(`${which} lies outside its recording.`);
  return { start, end };
}

function inOrder(rows) {
  const labels = joined(rows.sort((one, other) => one.start - other.start));
  const clash = labels.findIndex((label, index) => label.start < labels[index - 1]?.end);
  if (clash >= 0)
    throw new LabelsError(`The labels in rows ${labels[clash - 1].line} and ${labels[clash].line} overlap.`);
  return labels;
}
