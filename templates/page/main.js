// Starting the page, and the buttons that concern all of it.

import { fragment, settingsIn } from "./address.js";
import { edited, rebuildViews, refreshViews, views } from "./changes.js";
import { controlsView } from "./controls.js";
import { dataView, fitRanges } from "./data.js";
import { diagramView } from "./diagram.js";
import { byId, tell } from "./dom.js";
import { equationsView } from "./equations.js";
import { adopt, startSettings, state } from "./network.js";
import { plotView } from "./plot.js";
import { light, startPointing } from "./pointing.js";
import { save } from "./saving.js";
import { trainingView } from "./training.js";
import { say } from "./words.js";

const hasAddress = location.protocol !== "about:"; // in a notebook it has none
let written = ""; // the state as it was last put in the address
let timer = 0;

/** @param {"replaceState" | "pushState"} how */
function writeAddress(how) {
  written = fragment();
  try {
    if (hasAddress) history[how](null, "", link());
  } catch {
    // A frame may forbid it. The link can still be copied.
  }
}

function link() {
  return location.href.split("#")[0] + (fragment() && `#${fragment()}`);
}

/** Browsers limit how often the address may change, so it follows when the page comes to rest. */
function keepAddress() {
  clearTimeout(timer);
  timer = setTimeout(() => fragment() !== written && writeAddress("replaceState"), 200);
}

/** @param {Settings} settings */
function show(settings) {
  adopt(settings);
  state.step = -1;
  fitRanges();
  edited(rebuildViews);
}

/** A broken one stays in the address bar, to be mended, until something is changed. */
function readAddress() {
  const found = settingsIn(location.hash.slice(1));
  const isBroken = typeof found === "string";
  tell(
    isBroken
      ? say("messages.broken_address", { text: found.length > 60 ? `${found.slice(0, 60)}…` : found })
      : "",
  );
  if (!isBroken) show(found);
  written = fragment();
}

function reset() {
  const hadChanges = Boolean(fragment());
  if (hadChanges) writeAddress("replaceState");
  show(startSettings());
  if (hadChanges) writeAddress("pushState");
  tell(hadChanges && hasAddress ? say("messages.was_reset") : "");
}

async function share() {
  try {
    await navigator.clipboard.writeText(link());
    tell(say("messages.copied"));
  } catch {
    tell(say("messages.copy_by_hand", { link: link() }));
  }
}

/** While a slider is held, a plot keeps its scale. */
function watchDragging() {
  byId("controls").addEventListener("pointerdown", () => {
    state.dragging = true;
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (!state.dragging) return;
      state.dragging = false;
      refreshViews();
    });
  }
}

function start() {
  views.push(controlsView(), dataView(), equationsView(), diagramView(), trainingView(), plotView(), {
    rebuild: light,
    refresh: keepAddress,
  });
  byId("reset").onclick = reset;
  byId("save").onclick = save;
  byId("share").onclick = share;
  byId("share").hidden = !hasAddress;
  byId("dismiss").onclick = () => tell("");
  addEventListener("hashchange", readAddress);
  startPointing();
  watchDragging();
  show(startSettings());
  if (location.hash) readAddress();
}

// The views measure their formulas, so they wait for the font.
document.fonts.load("1em 'Symnet Math'").finally(start);
