// The markup comes from editor.py, where users' text is escaped. This file only reports what was clicked.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".editor");
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.name;
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  if (focused) root.querySelector(`[data-name="${focused}"]`)?.focus({ preventScroll: true });

  root.onclick = ({ target }) => {
    if (target.dataset.offset) setTriggerValue("edit", { offset: Number(target.dataset.offset) });
  };
  root.onkeydown = (event) => {
    if (event.target.matches(".gap") && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      event.target.click();
    }
  };
  root.onchange = ({ target }) => {
    setTriggerValue("edit", { offset: Number(target.dataset.start), [target.dataset.field]: target.value });
  };

  // Pointing at a segment, or focusing it, lights the knowledge words it uses, and the other way round.
  // CSS lights its evidence, which only needs bringing into view.
  const light = (target) => {
    const wanted = target?.closest("[data-segments]")?.dataset.segments.split(" ") ?? [];
    root.classList.toggle("pointing", wanted.length > 0);
    for (const element of root.querySelectorAll("[data-segments]")) {
      element.classList.toggle("lit", element.dataset.segments.split(" ").some((n) => wanted.includes(n)));
    }
    const key = target?.closest("[data-rests-on]")?.dataset.restsOn;
    const evidence = key && root.querySelector(`[data-evidence="${key}"]`);
    if (evidence) root.querySelector(".turn").scrollTo({ top: evidence.offsetTop - 60, behavior: "smooth" });
  };
  root.onmouseover = ({ target }) => light(target);
  root.onmouseleave = () => light(null);
  if (!root.listening) {
    root.addEventListener("focusin", ({ target }) => light(target));
    root.addEventListener("focusout", () => light(null));
    root.listening = true;
  }
}
