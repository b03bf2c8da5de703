const POLL_MS = 2000;
const TOAST_MS = 4000;
const VERBS = {
  "task.created": "added",
  "task.updated": "changed",
  "task.archived": "archived",
  "task.deleted": "deleted",
};

const state = { tasks: [], filter: "all", activity: [], socket: null, poll: 0 };

const $ = (selector, root = document) => root.querySelector(selector);
const copyOf = (template) => $(template).content.cloneNode(true);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

class ApiError extends Error {}

async function api(method, path, body) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: body ? { "Content-Type": "application/json" } : {},
    body: body && JSON.stringify(body),
  });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new ApiError(answer.error);
  return answer;
}

function toast(message, role = "status") {
  const note = element("div", { className: "toast", textContent: message, role });
  $("#toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

// The server's refusals are shown to the user. Anything else is a bug, and stays uncaught.
function report(error) {
  if (!(error instanceof ApiError)) throw error;
  toast(error.message, "alert");
}

function on(target, type, handler) {
  target.addEventListener(type, async (event) => {
    if (type === "submit" || target.href) event.preventDefault();
    try {
      await handler(event);
    } catch (error) {
      report(error);
    }
  });
}

function show(template, title) {
  $("#view").replaceChildren(copyOf(template));
  document.title = `${title} - Board`;
}

function go(path) {
  history.pushState(null, "", path);
  return route();
}

async function route() {
  if (location.pathname === "/login") return showLogin();
  if (!state.socket) startSession(await api("GET", "/me"));
  const [, id] = location.pathname.split("/tasks/");
  return id ? showDetails(id) : showBoard();
}

// The session

function showLogin() {
  show("#login-view", "Sign in");
  on($("#login-form"), "submit", async (event) => {
    const { user } = await api("POST", "/login", Object.fromEntries(new FormData(event.target)));
    startSession(user);
    await go("/");
  });
}

function startSession(user) {
  endSession();
  $("#whoami").textContent = `Signed in as ${user.name}`;
  $("#account").hidden = false;
  state.socket = new WebSocket(`ws://${location.host}/ws`);
  state.socket.onmessage = (event) => receive(JSON.parse(event.data));
  state.socket.onclose = () => showConnection("Offline");
  state.poll = setInterval(poll, POLL_MS);
}

function endSession() {
  clearInterval(state.poll);
  state.socket?.close();
  Object.assign(state, { socket: null, filter: "all", activity: [] });
  $("#account").hidden = true;
}

async function signOut() {
  endSession();
  await api("POST", "/logout");
  await go("/login");
  toast("Signed out");
}

async function poll() {
  const status = await api("GET", "/status").catch(() => null);
  $("#connection").title = status ? `${status.online} online` : "The server does not answer";
}

function showConnection(text) {
  Object.assign($("#connection"), { textContent: text, className: text.toLowerCase() });
}

function receive(message) {
  if (message.type === "hello") {
    state.socket.send(JSON.stringify({ type: "join", board: "main" }));
  } else if (message.type === "joined") {
    showConnection("Live");
  } else if (message.type in VERBS) {
    state.activity.unshift(`${message.by} ${VERBS[message.type]} ${message.task.title}`);
    drawActivity();
  }
}

// The board

async function showBoard() {
  show("#board-view", "Tasks");
  on($("#add-form"), "submit", addTask);
  on($("#search"), "input", drawTasks);
  for (const button of document.querySelectorAll(".filter")) {
    on(button, "click", () => {
      state.filter = button.getAttribute("value");
      return loadTasks();
    });
  }
  drawActivity();
  await loadTasks();
}

async function loadTasks() {
  const { tasks, open } = await api("GET", `/tasks?status=${state.filter}`);
  if (!$("#task-list")) return; // The user has left the board meanwhile.
  state.tasks = tasks;
  $("#open-count").textContent = `${open} open`;
  for (const button of document.querySelectorAll(".filter")) {
    button.ariaCurrent = button.getAttribute("value") === state.filter;
  }
  drawTasks();
}

function drawTasks() {
  const words = $("#search").value.toLowerCase();
  const shown = state.tasks.filter((task) => task.title.toLowerCase().includes(words));
  $("#task-list").replaceChildren(...shown.map(taskRow));
  $("#no-tasks").hidden = shown.length > 0;
}

function drawActivity() {
  const lines = state.activity.slice(0, 8).map((line) => element("li", { textContent: line }));
  $("#activity")?.replaceChildren(...lines);
}

function taskRow(task) {
  const row = copyOf("#task-row");
  const box = Object.assign($(".task-done", row), { checked: task.done, ariaLabel: `Complete ${task.title}` });
  const link = Object.assign($(".task-title", row), { textContent: task.title, href: `/tasks/${task.id}` });
  Object.assign($(".badge", row), { textContent: task.priority }).classList.add(`is-${task.priority}`);
  on(box, "change", () => setDone(task, box.checked));
  on(link, "click", () => go(`/tasks/${task.id}`));
  on($(".archive", row), "click", () => archiveTask(task));
  on($(".delete", row), "click", () => deleteTask(task));
  return row;
}

async function addTask({ target: form }) {
  await api("POST", "/tasks", Object.fromEntries(new FormData(form)));
  form.reset();
  await loadTasks();
  toast("Task added");
}

async function setDone(task, done) {
  await api("PATCH", `/tasks/${task.id}`, { done });
  await loadTasks();
  toast(done ? "Task completed" : "Task reopened");
}

async function archiveTask(task) {
  await api("POST", `/tasks/${task.id}/archive`);
  await loadTasks();
  toast("Task archived");
}

async function deleteTask(task) {
  if (!confirm(`Delete "${task.title}" for good?`)) return;
  await api("DELETE", `/tasks/${task.id}`);
  await loadTasks();
  toast("Task deleted");
}

// One task

async function showDetails(id) {
  const task = await api("GET", `/tasks/${id}`);
  show("#details-view", task.title);
  const added = new Date(task.created_at).toLocaleString("en-GB");
  $("#details-title").textContent = task.title;
  $("#details-meta").textContent = `Added by ${task.author.name} on ${added}`;
  const notes = Object.assign($("#notes"), { value: task.draft || task.notes });
  on($("#back"), "click", () => go("/"));
  on($("#save-draft"), "click", async () => {
    await api("PUT", `/tasks/${id}/draft`, { notes: notes.value });
    toast("Draft saved");
  });
  on($("#details-form"), "submit", async () => {
    await api("PATCH", `/tasks/${id}`, { notes: notes.value });
    toast("Changes saved");
  });
}

on($("#sign-out"), "click", signOut);
on(window, "popstate", route);
route().catch(report);
