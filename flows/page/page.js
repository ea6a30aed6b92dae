// The form works without this. It only saves a click, and lets a file be dropped anywhere on the page.
const form = document.querySelector("form");

form.addEventListener("change", ({ target }) => {
  if (target.name === "keep" || target.name === "file") form.requestSubmit();
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const first = new DataTransfer();
  first.items.add(event.dataTransfer.files[0]);
  form.elements.file.files = first.files;
  form.requestSubmit();
});
