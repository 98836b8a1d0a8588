// The Synonyms tab keeps its ticks in its address, but that changes only once the server has
// answered, and other tabs do not carry it along.
const key = (form) => `synonyms ${form.getAttribute("action")}`;

const remember = ({ target }) => {
  const form = target.form ?? target;
  if (form.id !== "synonyms") return;
  const values = new URLSearchParams(new FormData(form));
  if (values.get("accepted")) sessionStorage.setItem(key(form), values);
  else sessionStorage.removeItem(key(form));

  const link = document.getElementById("synonym-file");
  if (!link) return;
  const file = new URL(link.href);
  for (const name of ["accepted", "direction"]) file.searchParams.set(name, values.getAll(name).join(","));
  link.href = file;
};

const restore = () => {
  const form = document.getElementById("synonyms");
  const values = form && !location.search && sessionStorage.getItem(key(form));
  if (values) location.replace(`?${values}`);
};

document.addEventListener("change", remember);
document.addEventListener("submit", remember);
document.addEventListener("htmx:afterSettle", restore);
restore();
