// Reports where a Plotly chart was clicked, or which region was dragged on it, in the axes' units.
// Streamlit's own selection names whole bars, has nothing for an image, and cannot do both at once.

const LEAST_DRAG = 8; // pixels; below this Plotly draws no selected either

/** The point of a panel under the pointer, or the nearest one. */
function locate(panel, event) {
  const frame = panel.getBoundingClientRect();
  const { xaxis, yaxis } = panel.closest(".js-plotly-plot").layout;
  const along = ([low, high], share) => low + (high - low) * Math.min(1, Math.max(0, share));
  return [
    along(xaxis.range, (event.clientX - frame.left) / frame.width),
    along(yaxis.range, (frame.bottom - event.clientY) / frame.height),
  ];
}

// Streamlit calls the component again on every run, without undoing the call before.
let report = null;
let press = null;

function onPress(event) {
  const panel = event.target.closest?.(".st-key-slice-chart .nsewdrag");
  press = panel && event.button === 0 ? { panel, event, start: locate(panel, event) } : null;
}

function onRelease(event) {
  if (press?.panel.isConnected) {
    const moved = Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY);
    report(moved < LEAST_DRAG ? press.start : [...press.start, ...locate(press.panel, event)]);
  }
  press = null;
}

export default function component({ setTriggerValue }) {
  report = (points) => setTriggerValue("points", points);
  document.addEventListener("pointerdown", onPress, true);
  document.addEventListener("pointerup", onRelease, true);
  return () => {
    document.removeEventListener("pointerdown", onPress, true);
    document.removeEventListener("pointerup", onRelease, true);
  };
}
