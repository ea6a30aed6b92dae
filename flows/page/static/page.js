// The page works without this. It saves clicks, keeps the focus and the ticks, and lets a file be dropped anywhere.
const form = document.getElementById("query");
const report = document.getElementById("report");
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
let isEdited = false;

function send(control) {
  form.elements.focus.value = control.id;
  form.requestSubmit();
}

function sendFile() {
  const input = form.elements.file;
  const isTooLarge = input.files[0].size > Number(input.dataset.most);
  byId("too-large").hidden = !isTooLarge;
  if (isTooLarge) input.value = "";
  else form.requestSubmit();
}

// Back may restore a page whole, with what was typed or dropped after its results were made.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  form.reset();
  location.reload();
});

form.addEventListener("input", ({ target }) => {
  if (["keep", "side", "file"].includes(target.name)) return;
  isEdited = true;
  byId("edited").hidden = !document.querySelector("article");
  if (target.name === "text") form.elements.file.value = "";
});
form.addEventListener("change", ({ target }) => {
  if (target.name === "keep" || target.name === "side") send(target);
  if (target.name === "file" && target.files.length) sendFile();
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.target.matches("textarea") && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  if (event.target.matches("input")) form.elements.focus.value = event.target.id;
});
form.addEventListener("submit", ({ submitter }) => {
  if (submitter?.name === "suggested") form.elements.focus.value = "add";
  if (submitter?.name === "more") form.elements.focus.value = `result-${all("article").length + 1}`;
  document.body.classList.add("busy");
});

byId("language").addEventListener("click", (event) => {
  if (!isEdited) return;
  event.preventDefault();
  form.elements.lang.value = event.currentTarget.hreflang;
  form.requestSubmit();
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const first = new DataTransfer();
  first.items.add(event.dataTransfer.files[0]);
  form.elements.file.files = first.files;
  sendFile();
});

// Where a panel lies above the results it is folded, unless the user is at work in it. The widths are page.css's.
for (const [selector, width] of [["#query > details", "52rem"], ["#outlook > details", "64rem"]]) {
  const isAbove = matchMedia(`(max-width: ${width})`);
  const fold = () => all(selector).forEach((panel) => (panel.open = !isAbove.matches || !!panel.querySelector("[autofocus]")));
  isAbove.addEventListener("change", fold);
  fold();
}

// Ticks last while the matter does, in this tab alone. Each is a case's id, with the search that last showed it.
// One that is out of sight goes into the report only if it was ticked under another bar of this same search.
if (report) {
  const boxes = all("[name=chosen]");
  const search = form.elements.basis.value;
  const ticks = new Map(JSON.parse(sessionStorage.getItem(report.dataset.matter)));
  const unseen = () => [...ticks.keys()].filter((id) => ticks.get(id) === search && !boxes.some((box) => box.value === id));
  const tick = (some, isTicked) => {
    for (const box of some) {
      if (isTicked) ticks.set(box.value, search);
      else ticks.delete(box.value);
    }
    sessionStorage.setItem(report.dataset.matter, JSON.stringify([...ticks]));
    for (const box of boxes) box.checked = ticks.has(box.value);
    const here = boxes.filter((box) => box.checked).length;
    const count = here + unseen().length;
    byId("ticked").textContent = count;
    byId("elsewhere").hidden = count === here;
    byId("tick-all").checked = here === boxes.length;
    byId("tick-all").indeterminate = here > 0 && here < boxes.length;
    byId("tick-all").setCustomValidity(count ? "" : report.dataset.none);
    report.classList.toggle("ready", count > 0);
  };
  for (const box of boxes) box.addEventListener("change", () => tick([box], box.checked));
  byId("tick-all").addEventListener("change", ({ target }) => tick(boxes, target.checked));
  report.addEventListener("formdata", ({ formData }) => unseen().forEach((id) => formData.append("chosen", id)));
  byId("tally").hidden = false;
  tick(boxes.filter((box) => ticks.has(box.value)), true);
}
