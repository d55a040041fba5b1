// What is shown and selected, and each thing that can be done to it. It calls `changed` after each.

import { rowsFor } from "./chart.js";
import { EditHistory } from "./history.js";
import { edgeMoved, keyOf, labelled, overlap, spanAt } from "./labels.js";
import { LabelsError, labelsFile, withLabelsFile } from "./labels_file.js";
import { spansOf } from "./recording.js";
import { View } from "./view.js";

export class Editor {
  selection = null; // {start, end}, with the `name` and `kind` of the bout or label that it came from
  draft = null; // the labels while an edge is being dragged
  message = "";

  /** `settings` are as in timeline_data.py. */
  constructor(recordings, settings, changed) {
    Object.assign(this, { recordings, settings, changed, colours: new Map(settings.colours) });
    this.history = new EditHistory({ labels: recordings.map((each) => spansOf(each.labels)), foreign: [] });
    this.views = recordings.map((recording) => new View(recording));
  }

  get labels() {
    return this.draft ?? this.history.state.labels[this.index];
  }

  /** The model's, and those that any label has. */
  get classes() {
    if (this.classesOf !== this.history.state) {
      const names = new Set(this.settings.classes);
      for (const labels of this.history.state.labels) for (const { name } of labels) names.add(name);
      [this.classesOf, this.knownClasses] = [this.history.state, [...names]];
    }
    return this.knownClasses;
  }

  colourOf = (name) => {
    const { palette } = this.settings;
    if (!this.colours.has(name)) {
      const used = [...this.colours.values()];
      this.colours.set(
        name,
        palette.find((colour) => !used.includes(colour)) ?? palette[used.length % palette.length],
      );
    }
    return this.colours.get(name);
  };

  async open(index) {
    const [recording, view] = [this.recordings[index], this.views[index]];
    const content = await recording.content();
    Object.assign(this, content, { index, view, clock: recording.clock, rows: rowsFor(content) });
    this.select(null);
  }

  select(span, kind, message = "") {
    [this.selection, this.message] = [span ? { ...span, kind } : null, message];
    this.changed();
  }

  /** Whether a label may have this name. */
  allows(name) {
    return Boolean(name) && (name.includes("_") || !this.settings.reserved.includes(keyOf(name)));
  }

  /** Gives the selection a class, or takes its labels away. */
  label(name) {
    if (!this.selection) return this.select(null, "", "First drag over the signal, or click a bout.");
    if (name && !this.allows(name)) {
      return this.select(
        this.selection,
        this.selection.kind,
        `“${name}” cannot be a class. Choose another name.`,
      );
    }
    const span = { start: this.selection.start, end: this.selection.end, name: this.spelled(name) };
    this.commit(labelled(this.labels, span), span);
  }

  accept(bout) {
    if (bout?.kind !== "label" && this.allows(bout?.name)) this.commit(labelled(this.labels, bout), bout);
  }

  /** While it is dragged, until `dropEdge`. The selection follows the label that has a part at `held`. */
  dragEdge(from, to, held) {
    this.draft = edgeMoved(this.history.state.labels[this.index], from, to);
    this.select(spanAt(this.draft, held), "label");
  }

  dropEdge(from, to, held) {
    const labels = this.draft;
    this.draft = null;
    this.commit(labels, { start: Math.min(from, to), end: Math.max(from, to) }, held);
  }

  commit(labels, span, held = (span.start + span.end) / 2) {
    const { state } = this.history;
    this.history.edit(
      { ...state, labels: state.labels.with(this.index, labels) },
      { index: this.index, span },
    );
    const [label, { window }] = [spanAt(labels, held), this.settings];
    const brief = label && label.end - label.start < window;
    const why = `It is shorter than the model's window of ${this.clock.length(window)}, so it will teach nothing.`;
    this.select(label, "label", brief ? why : "");
  }

  /** After an undo or a redo, shows where it took effect. */
  async revisit(place) {
    if (!place) return;
    await this.open(place.index);
    if (place.span && !overlap(place.span, { start: this.view.from, end: this.view.to }))
      this.view.showSpan(place.span);
    this.changed();
  }

  /** The class that labels give to most of a bout, if any. */
  labelOf(bout) {
    const covered = new Map();
    for (const label of this.labels.filter((each) => overlap(each, bout))) {
      covered.set(label.name, (covered.get(label.name) ?? 0) + overlap(label, bout));
    }
    const total = [...covered.values()].reduce((sum, length) => sum + length, 0);
    return total > (bout.end - bout.start) / 2
      ? [...covered].sort((one, other) => other[1] - one[1])[0][0]
      : "";
  }

  check(bout, message) {
    this.checking = bout;
    this.view.showSpan(bout);
    this.select(bout, "bout", message);
  }

  /** The next of the doubtful bouts that has no label or, if they all have one, simply the next. */
  checkNext() {
    const after = this.doubtful.indexOf(this.checking) + 1;
    const bouts = [...this.doubtful.slice(after), ...this.doubtful.slice(0, after)];
    const open = bouts.find((bout) => !this.labelOf(bout));
    if (bouts.length) this.check(open ?? bouts[0], open ? "" : "Every bout in the list has a label.");
  }

  save() {
    this.history.saved = this.history.state;
    this.select(null, "", "The labels went to your browser's downloads.");
    return labelsFile(this.recordings, this.history.state);
  }

  load(name, text) {
    const { history } = this;
    const spellings = new Map(this.classes.map((each) => [keyOf(each), each]));
    const spelled = (each) => spellings.get(keyOf(each)) ?? spellings.set(keyOf(each), each).get(keyOf(each));
    try {
      const unsaved = history.unsaved;
      history.edit(withLabelsFile(this.recordings, history.state, text, spelled), { index: this.index });
      if (!unsaved) history.saved = history.state;
      const { length } = history.state.foreign;
      const kept = length
        ? ` Its rows for other recordings (${length}) will be saved again as they are.`
        : "";
      this.select(null, "", `Loaded ${name}, in place of the labels of the recordings that it names.${kept}`);
    } catch (error) {
      if (!(error instanceof LabelsError)) throw error;
      this.select(null, "", `${name} was not loaded. ${error.message}`);
    }
  }

  spelled(name) {
    return this.classes.find((each) => keyOf(each) === keyOf(name)) ?? name;
  }
}
