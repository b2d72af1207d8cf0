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
    setTriggerValue("edit", { offset: Number(target.dataset.start), module: target.value });
  };

  // Pointing at a segment lights the knowledge words it uses, and the other way round.
  const light = (target) => {
    const wanted = target?.closest("[data-segments]")?.dataset.segments.split(" ") ?? [];
    root.classList.toggle("pointing", wanted.length > 0);
    for (const element of root.querySelectorAll("[data-segments]")) {
      element.classList.toggle("lit", element.dataset.segments.split(" ").some((n) => wanted.includes(n)));
    }
  };
  root.onmouseover = ({ target }) => light(target);
  root.onmouseleave = () => light(null);
}
