// Small behaviours that htmx does not cover. Every page's state lives on the server.
(() => {
  const on = (name, handler) => document.addEventListener(name, handler);
  const trouble = (message) => {
    const box = document.getElementById("trouble");
    box.textContent = message ?? "";
    box.hidden = !message;
  };

  on("htmx:sendError", () => trouble("Firth cannot be reached. Nothing you sent before is lost."));
  on("htmx:beforeSwap", ({ detail }) => detail.isError || trouble(null));
  on("htmx:responseError", ({ detail: { xhr, elt } }) => {
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    trouble(page.querySelector("[data-reason]")?.textContent ?? `The server answered ${xhr.status}.`);
    // htmx would go on polling for something that is gone.
    if (xhr.status === 404) elt.dataset.gone = "";
  });
  // Responses can arrive out of order, so each target accepts only that of its latest request.
  const lastRequests = new WeakMap();
  const dropIfOutdated = (event) => {
    const { xhr, target, requestConfig } = event.detail;
    const outdated = !target.isConnected || lastRequests.get(target) !== xhr;
    const reportsOutcome = requestConfig.verb === "post" && (xhr.status >= 400 || xhr.getResponseHeader("HX-Redirect"));
    if (outdated && !reportsOutcome) event.preventDefault();
  };
  const awaitsAnswer = (target) => lastRequests.get(target)?.readyState === XMLHttpRequest.OPENED;
  on("htmx:beforeRequest", (event) => {
    const { elt, target, xhr } = event.detail;
    const polls = elt.getAttribute("hx-trigger")?.startsWith("every");
    // A poll would close a menu that someone is using, or overtake their click.
    const disturbs = polls && (target.querySelector(".menu[open]") || awaitsAnswer(target));
    if ("gone" in elt.dataset || disturbs) return event.preventDefault();
    lastRequests.set(target, xhr);
    // We listen on the element, because events on a removed element do not reach the document.
    elt.addEventListener("htmx:beforeOnLoad", dropIfOutdated);
  });
  // Replacing a tab removes the link that had keyboard focus, so we move the focus to the answer.
  on("htmx:afterSettle", ({ target }) => {
    if (target.id === "tab" && document.activeElement === document.body) document.getElementById("answer").focus({ preventScroll: true });
  });

  // A form also sends its hidden fields. We take them out of the address, which people pass on.
  on("htmx:afterSettle", ({ target: { dataset } }) => {
    if (dataset.address) history.replaceState(history.state, "", dataset.address + location.hash);
  });
  // The address may hold long word lists. The server does not read this copy of it, and would refuse
  // so long a header.
  on("htmx:configRequest", ({ detail }) => delete detail.headers["HX-Current-URL"]);
  // The browser cannot restore a form that htmx has redrawn. So Back leads to an address that fills it in.
  const keepInHistory = ({ target }) => {
    const form = target.closest("form[data-kept-in-history]");
    if (!form) return;
    const values = new URLSearchParams(new FormData(form));
    values.delete("csrfmiddlewaretoken");
    history.replaceState(history.state, "", `${location.pathname}?${values}`);
  };
  for (const event of ["change", "submit", "htmx:afterSettle"]) on(event, keepInHistory);
  // A sign-in form that is shown at a view's own address leads back to it, with the map's zoom.
  on("submit", ({ target: { elements } }) => {
    if (elements.next?.value === "#" && location.hash) elements.next.value = location.hash;
  });

  const showFirstError = (scope) => {
    const error = scope?.querySelector("[role=alert]:not([hidden])");
    if (!error) return;
    for (let fold = error; (fold = fold.parentElement.closest("details"));) fold.open = true;
    const field = error.closest(".field, fieldset");
    field?.querySelector("input, select, textarea")?.focus({ preventScroll: true });
    const { top, bottom } = (field ?? error).getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) (field ?? error).scrollIntoView({ block: "center" });
  };
  // A form that checks itself while someone types must not take them away from their field.
  on("htmx:afterSettle", ({ target, detail }) => {
    if (detail.requestConfig?.triggeringEvent?.type === "submit") showFirstError(target);
    if (target.id === "new-link") target.scrollIntoView({ block: "nearest" });
  });
  // A link does not stay beside choices other than those that it was made with.
  on("change", ({ target }) => {
    const link = target.form?.querySelector("#new-link");
    if (!link) return;
    link.replaceChildren();
    link.hidden = true;
  });
  on("DOMContentLoaded", () => showFirstError(document.getElementById("main")));

  // A field that has no effect under the other fields' values is hidden.
  const showRelevantFields = () => {
    for (const input of document.querySelectorAll("[data-only-when]")) {
      const field = input.closest(".field");
      // If the settings allow only one engine, the server's estimate names it, and we use that in
      // place of "auto".
      const settled = input.form.querySelector("#estimate")?.dataset ?? {};
      const holds = ([name, allowed]) => !input.form.elements[name]
        || allowed.includes(settled[name] || input.form.elements[name].value);
      (field.closest(".listing, .suggesting, .slim") ?? field).hidden = !field.querySelector(".error") && !Object.entries(JSON.parse(input.dataset.onlyWhen)).every(holds);
    }
  };
  on("htmx:load", showRelevantFields);
  on("change", showRelevantFields);

  // The second click of a double click would queue everything twice.
  on("click", (event) => event.detail > 1 && event.target.closest("form[method=post] button") && event.preventDefault());

  // A link to a folded section opens it.
  on("click", ({ target }) => target.matches("a[href='#files']") && document.getElementById("files").toggleAttribute("open", true));

  const closeMenus = (spared) => {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (menu.contains(spared)) continue;
      if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
      menu.open = false;
    }
  };
  on("keydown", ({ key }) => key === "Escape" && closeMenus(null));
  on("click", async ({ target }) => {
    closeMenus(target);
    if (!target.matches("[data-copy]")) return;
    const source = document.getElementById(target.dataset.copy) ?? target.parentElement.querySelector("input");
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    // The clipboard API is missing on plain HTTP, as on a classroom's network.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.textContent);
    else document.execCommand("copy");
    target.textContent = "Copied";
  });

  on("change", ({ target }) => {
    if (!target.dataset.fills || !target.value) return;
    document.getElementById(target.dataset.fills).value = target.value;
  });
  // The choice holds a value for each of several fields, by their names.
  on("change", ({ target }) => {
    if (!("fillsForm" in target.dataset) || !target.value) return;
    for (const [name, value] of Object.entries(JSON.parse(target.value))) target.form.elements[name].value = value;
  });
  // Within `data-keys`, a key presses the button, or enters the field, that has it as `data-key`.
  on("keydown", (event) => {
    const panel = [...document.querySelectorAll("[data-keys]")].find((each) => each.checkVisibility());
    const isTyping = event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey;
    // Until the next item has arrived, a key would go to the one that was just answered.
    if (!panel || isTyping || event.repeat || panel.matches(".htmx-request, :has(.htmx-request)")) return;
    const control = panel.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  });
  on("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.dataset?.enter) return;
    event.preventDefault();
    document.getElementById(event.target.dataset.enter).click();
  });

  const megabytes = (bytes) => `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
  const total = (files) => [...files].reduce((sum, file) => sum + file.size, 0);

  // We check the limits before sending, because a browser shows no response that arrives while it
  // is still uploading.
  const checkUpload = (form) => {
    const { files, text } = form.elements;
    const { mostBytes, mostFiles } = files.dataset;
    files.setCustomValidity(
      files.files.length > mostFiles ? `An upload can have ${Number(mostFiles).toLocaleString("en")} files at most; join some of them.`
      : total(files.files) > mostBytes ? `An upload can be ${mostBytes / 2 ** 30} GB at most; compress the files.`
      : "",
    );
    // A form sends each line break as two bytes.
    text?.setCustomValidity(
      new Blob([text.value.replaceAll("\n", "\r\n")]).size > text.dataset.mostBytes
        ? `A paste can be ${megabytes(text.dataset.mostBytes)} at most; save the text as a file, and upload that.` : "",
    );
  };
  on("change", ({ target }) => {
    const form = target.closest("[data-upload]");
    if (!form) return;
    checkUpload(form);
    const chosen = form.elements.files.files;
    if (target.type !== "file" || !chosen.length) return;
    const what = chosen.length === 1 ? chosen[0].name : `${chosen.length} files`;
    const size = total(chosen) < 2 ** 20 ? `${Math.ceil(total(chosen) / 1024)} KB` : megabytes(total(chosen));
    form.querySelector("[data-chosen]").textContent = `${what} · ${size}`;
  });
  // We do not use "change" here. It fires as the submit button is pressed, and removing the notice
  // then would move the button from under the pointer.
  on("input", ({ target }) => target.closest("[data-upload]")?.querySelector(".notice.problem")?.remove());
  for (const name of ["dragenter", "dragleave", "drop"]) {
    on(name, ({ target }) => target.closest?.(".drop")?.classList.toggle("over", name === "dragenter"));
  }
  for (const name of ["htmx:xhr:progress", "htmx:afterRequest"]) {
    on(name, ({ target, detail }) => {
      if (!target.matches("[data-upload]")) return;
      const bar = target.querySelector("progress");
      bar.hidden = name === "htmx:afterRequest";
      if (detail.total) bar.value = detail.loaded / detail.total;
    });
  }
})();
