// On a narrow screen the form would push a figure out of sight, so it folds away above one.
// On a wide screen it stands beside the figure, and cannot be folded.
const narrow = matchMedia("(width < 60rem)");

const fold = (swapped) => {
  const question = document.getElementById("question");
  if (!question || !narrow.matches || !document.querySelector("#answer .chart")) return;
  const hasFocus = question.contains(document.activeElement);
  // A slow answer may arrive while someone is typing the next question.
  if (swapped?.id === "answer" && document.activeElement.matches("input, select, textarea")) return;
  question.open = false;
  if (hasFocus) question.querySelector("summary").focus();
};

fold();
document.addEventListener("htmx:load", ({ target }) => target.matches("#tab, #answer") && fold(target));
narrow.addEventListener("change", () => narrow.matches || document.getElementById("question")?.setAttribute("open", ""));

// A hidden value that belongs to one field's value is not sent once that field is changed.
document.addEventListener("input", ({ target }) => {
  for (const input of document.querySelectorAll("[data-belongs-to]")) {
    if (input.dataset.belongsTo === target.id) input.disabled = target.value !== target.defaultValue;
  }
});
