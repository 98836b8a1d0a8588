// A slider shows its value, and buttons can step it or play it through.
const move = (slider, by) => {
  slider.value = Number(slider.value) + by;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
};

const playing = () => document.querySelector("[data-plays][aria-pressed=true]");

// Playing starts slowly, so that single updates can be seen, and then speeds up.
const playOn = () => {
  const button = playing();
  const slider = button && document.getElementById(button.dataset.plays);
  if (!slider) return;
  if (slider.value === slider.max) button.ariaPressed = "false";
  else move(slider, Math.min(60, Math.ceil(slider.value / 6)));
};

document.addEventListener("input", ({ target }) => {
  const output = target.type === "range" && document.querySelector(`output[for="${target.id}"]`);
  if (output) output.value = target.value;
});

document.addEventListener("click", ({ target }) => {
  const { moves, by, plays } = target.dataset ?? {};
  if (moves) {
    if (playing()) playing().ariaPressed = "false";
    move(document.getElementById(moves), Number(by));
  } else if (plays) {
    const slider = document.getElementById(plays);
    target.ariaPressed = String(target !== playing());
    if (playing() && slider.value === slider.max) slider.value = slider.min;
    playOn();
  }
});

document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "answer" && setTimeout(playOn, 250));
