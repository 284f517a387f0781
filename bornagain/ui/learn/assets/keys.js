// A presenter's keys press their buttons wherever the focus is. Streamlit's own shortcuts fall silent
// once a switch, menu or slider has it, and a slider takes the page keys for itself.

const BUTTONS = { PageDown: "next", PageUp: "previous", ArrowRight: "forward", ArrowLeft: "back" };
const OPEN_MENU = "[role=combobox][aria-expanded=true], [role=menu], [role=dialog]";
const USES_ARROWS = "[role=slider], [type=range], [role=radio], [type=radio]";

// Someone who reached a control with Tab needs the arrows to work it.
let tabbing = false;
const onPointer = () => (tabbing = false);

function onKey(event) {
  tabbing ||= event.key === "Tab";
  const name = BUTTONS[event.key];
  if (!name || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target.closest?.(OPEN_MENU)) return;
  if (tabbing && event.key.startsWith("Arrow") && event.target.closest?.(USES_ARROWS)) return;
  const buttons = document.querySelectorAll(`.st-key-learn-${name} button`);
  const button = [...buttons].find((each) => each.offsetParent);
  if (!button) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  button.click();
}

export default function component() {
  window.addEventListener("keydown", onKey, true);
  window.addEventListener("pointerdown", onPointer, true);
  return () => {
    window.removeEventListener("keydown", onKey, true);
    window.removeEventListener("pointerdown", onPointer, true);
  };
}
