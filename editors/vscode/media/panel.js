// The page of a panel. src/panel.ts says what it is sent.
const editor = acquireVsCodeApi();
const main = document.querySelector("main");
const box = document.querySelector("textarea");
const send = document.querySelector("#send");
const change = document.querySelector("#change");
const articles = new Map();
const FIX_KEYS = { previewFix: "D", applyFix: "A" };
const PIXELS_FROM_THE_END = 24;

window.addEventListener("message", ({ data: panel }) => {
  const wasAtTheEnd = main.scrollHeight - main.scrollTop - main.clientHeight < PIXELS_FROM_THE_END;
  const hasNewRun = panel.changed.some(({ id }) => !articles.has(id));
  for (const [id, article] of articles) {
    if (!panel.ids.includes(id)) {
      article.remove();
      articles.delete(id);
    }
  }
  panel.changed.forEach(drawRun);
  drawQuestionBox(panel);
  if (wasAtTheEnd || hasNewRun) {
    main.scrollTop = main.scrollHeight;
  }
});

function drawRun(run) {
  if (!articles.has(run.id)) {
    const blank = document.querySelector("template").content.firstElementChild;
    articles.set(run.id, main.appendChild(blank.cloneNode(true)));
  }
  const article = articles.get(run.id);
  const part = (name) => article.querySelector(`.${name}`);
  Object.assign(article.dataset, { run: run.id, state: run.state, warns: run.warns });
  for (const name of ["question", "model", "message", "asking"]) {
    part(name).textContent = run[name];
  }
  part("text").innerHTML = run.html;
  redraw(part("lists"), run.lists, ({ title, items }) => {
    const list = element("ul", ...items.map((item) => element("li", item)));
    return element("section", element("h2", title), list);
  });
  redraw(part("buttons"), run.buttons, ({ label, ...data }) => button(label, data));
}

function drawQuestionBox({ attached, isBusy, placeholder, takeFocus, sent }) {
  redraw(document.querySelector("#attached"), attached, ({ name, uri }) =>
    button(`${name} ×`, { action: "detach", uri }),
  );
  send.disabled = isBusy;
  change.disabled = isBusy;
  box.placeholder = placeholder;
  if (sent && box.value.startsWith(sent)) {
    box.value = box.value.slice(sent.length);
    editor.setState(box.value);
  }
  if (takeFocus) {
    box.focus();
  }
}

/** Only after a change, since a button that is replaced under the pointer loses its click. */
function redraw(parent, items, draw) {
  const state = JSON.stringify(items);
  if (parent.dataset.drawn !== state) {
    parent.dataset.drawn = state;
    parent.replaceChildren(...items.map(draw));
  }
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(label, data) {
  const made = element("button", label);
  Object.assign(made.dataset, data);
  const key = FIX_KEYS[data.action];
  made.title = key ? `${navigator.userAgent.includes("Mac") ? "Ctrl+Option" : "Alt"}+${key}` : "";
  return made;
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-action]");
  if (target) {
    event.preventDefault();
    editor.postMessage({ ...target.dataset, run: target.closest("article")?.dataset.run });
  }
});

for (const sender of [send, change]) {
  sender.addEventListener("click", () => {
    if (box.value.trim()) {
      editor.postMessage({ action: "ask", question: box.value, diff: sender === change });
    }
  });
}

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    send.click();
  }
});

// The page is loaded afresh after a look at another tab.
box.value = editor.getState() ?? "";
box.addEventListener("input", () => editor.setState(box.value));

editor.postMessage("ready");
