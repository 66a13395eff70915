// Starts the page of a profile or a comparison. The summary above the explorer is complete without it.

/** @import { Report } from "./types.js" */
import { Address } from "./address.js";
import { byId, isFirstVisit, pageData } from "./dom.js";
import { Explorer } from "./explorer.js";
import { stateIn, stateParams } from "./state.js";
import { Summary } from "./summary.js";
import { startTheme } from "./theme.js";

function startReport() {
  const reports = /** @type {Report[]} */ (pageData());
  byId("explorer", HTMLElement).hidden = false;

  const address = new Address(() => {
    explorer.show(addressedState());
    summary.show(explorer.state);
    summary.openEvidence();
  });
  const summary = new Summary(reports, address, (state) => {
    explorer.update(state);
    explorer.enter();
  });
  const hasView = () => address.params.has("view") || address.params.has("function");
  const addressedState = () => (hasView() ? stateIn(reports, address.params) : summary.firstState());
  const explorer = new Explorer(reports, addressedState(), (state, step) => {
    summary.show(state);
    address.set(stateParams(reports, state), step);
  });
  startTheme(() => explorer.flame.draw());

  summary.show(explorer.state);
  const opened = summary.openEvidence();
  if (!isFirstVisit()) return;
  if (opened) opened.parentElement?.scrollIntoView();
  else if (hasView()) explorer.enter();
}

startReport();
