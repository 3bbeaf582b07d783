const editor = acquireVsCodeApi();
const find = (selector) => document.querySelector(selector);

window.addEventListener("message", ({ data: run }) => {
  document.body.dataset.state = run.state;
  find("#model").textContent = run.model;
  find("#message").textContent = run.message;
  find("#question").textContent = run.question;
  find("main").innerHTML = run.html;

  const running = run.state === "running";
  find("[data-action=cancel]").hidden = !running;
  find("[data-action=copy]").hidden = running || run.html === "";
  find("[data-action=followUp]").hidden = !run.answered;
  find("[data-action=explainInFull]").hidden = !run.answered;
});

document.addEventListener("click", (event) => {
  const { action, line } = event.target.closest("[data-action]")?.dataset ?? {};
  if (action) {
    event.preventDefault();
    editor.postMessage({ action, line: Number(line) });
  }
});

editor.postMessage({ action: "ready" });
