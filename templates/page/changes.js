// Telling the views that the state has changed.

import { compute } from "./network.js";

/** @type {View[]} */
export const views = [];

/** @type {(() => void)[]} called when the student has changed what training starts from */
export const onEdit = [];

export function refreshViews(isMoving = false) {
  compute();
  for (const view of views) view.refresh(isMoving);
}

export function rebuildViews() {
  compute();
  for (const view of views) view.rebuild();
  for (const view of views) view.refresh();
}

/** @param {() => void} redraw */
export function edited(redraw) {
  for (const listener of onEdit) listener();
  redraw();
}
