// Every page works without this script. It adds live refresh, searches that go on by
// themselves, the viewer's time zone and the keys.

const root = document.documentElement;
const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function setCookie(name, value) {
  const cookie = `${name}=${value}`;
  const changed = !document.cookie.split("; ").includes(cookie);
  document.cookie = `${cookie}; max-age=31536000; samesite=lax`;
  return changed && document.cookie.includes(cookie);
}

async function fetchPage(url, signal) {
  const response = await fetch(url, { headers: { "Rdelay-Refresh": "yes" }, signal: AbortSignal.any([signal, AbortSignal.timeout(30_000)]) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main[data-screen]")) throw new Error(`The answer had the status ${response.status}; you may need to log in again`);
  return page;
}

// Live refresh

// morph changes only what differs, which keeps focus, selection and scrolling.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const children = [...fresh.childNodes];
  const wanted = new Set(children.map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wanted.has(child.id)) child.remove();
  const known = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  children.forEach((child, i) => {
    const here = old.childNodes[i] ?? null;
    const match = child.id ? known.get(child.id) : here && !here.id && here.nodeName === child.nodeName && here;
    if (match !== here || !match) old.insertBefore(match || child, here);
    if (match) morph(match, child);
  });
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

// Rows must not move while the viewer is choosing among them. A pointer that has lain
// still for a minute is not choosing, and must not keep a page out of date.
let mouseMoved = 0;
for (const type of ["pointerover", "pointermove"]) {
  document.addEventListener(type, ({ pointerType }) => (mouseMoved = pointerType === "touch" ? 0 : Date.now()));
}

const aimedAt = () => (Date.now() - mouseMoved < 60_000 ? main.querySelector(":is(tbody tr, .errors li, .pager):hover") : null);

function inUse(part) {
  const selection = getSelection();
  return part.contains(aimedAt()) || part.querySelector("tbody :is(:checked, :focus, [open])") || (!selection.isCollapsed && part.contains(selection.anchorNode));
}

// keepOrder puts fresh rows in the order of those that are shown, and any new ones last.
function keepOrder(shown, fresh) {
  if (!shown || !fresh) return;
  const rows = new Map([...fresh.children].map((row) => [row.id, row]));
  const inPlace = [...shown.childNodes].map((node) => rows.get(node.id) ?? node.cloneNode(true));
  fresh.replaceChildren(...new Set([...inPlace, ...rows.values()]));
}

// What comes or goes above a row would shift it, so holdStill scrolls by as much, and adds room where the page ends.
function holdStill(change) {
  const aim = aimedAt();
  const top = aim?.getBoundingClientRect().top;
  change();
  main.style.marginTop = root.style.minHeight = "";
  const drift = aim?.isConnected ? aim.getBoundingClientRect().top - top : 0;
  if (!drift) return;
  const wanted = scrollY + drift;
  if (wanted < 0) main.style.marginTop = `${-wanted}px`;
  else root.style.minHeight = `${wanted + innerHeight}px`;
  scrollTo(scrollX, wanted);
}

function showOutage(text) {
  byId("outage").hidden = !text;
  byId("outage").textContent = text && `${text}. What you see may be out of date, and comes back by itself.`;
}

function update(page) {
  const screen = page.querySelector("main").dataset.screen;
  if (screen === "down" && main.dataset.screen !== "down") {
    return showOutage(`${page.querySelector("h1").textContent}: ${page.querySelector(".message").textContent}`);
  }
  if (screen !== main.dataset.screen) return location.reload();
  showOutage("");
  const focused = document.activeElement;
  for (const part of all("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || (part.dataset.live === "idle" && inUse(part))) continue;
    for (const time of all("[data-seconds]", fresh)) time.dataset.since = Date.now();
    if (part.contains(aimedAt())) keepOrder(aimedAt().closest("tbody"), fresh.querySelector("tbody"));
    morph(part, fresh);
  }
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (screen === "item") followItem(page.querySelector("main").dataset.refresh);
  // A list that has become too large to read again and again asks for less from now on.
  if (main.dataset.screen === "queue" && !main.dataset.refresh.includes("part=top")) main.dataset.refresh = page.querySelector("main").dataset.refresh;
}

// An item gets another ID when it falls due or is rescheduled, and a reload must still find it.
function followItem(refresh) {
  const idOf = (address) => new URL(address, location).searchParams.get("id");
  if (refresh && idOf(location) && idOf(refresh) !== idOf(location)) history.replaceState(null, "", refresh);
  main.dataset.refresh = refresh;
}

let timer;
let refreshing = new AbortController();
const isLive = () => byId("live")?.ariaPressed !== "false";

async function refresh() {
  clearTimeout(timer);
  refreshing.abort();
  const { signal } = (refreshing = new AbortController());
  try {
    const page = await fetchPage(main.dataset.refresh, signal);
    holdStill(() => update(page));
  } catch (error) {
    if (signal.aborted) return;
    holdStill(() => showOutage(`The inspector cannot be reached: ${error.message}`));
  }
  scheduleRefresh();
}

function scheduleRefresh(delay = main.dataset.interval) {
  clearTimeout(timer);
  if (main.dataset.refresh && isLive() && !document.hidden) timer = setTimeout(refresh, delay);
}

byId("live")?.addEventListener("click", ({ currentTarget }) => {
  sessionStorage.rdelayLive = currentTarget.ariaPressed = !isLive();
  scheduleRefresh(0);
});
if (byId("live")) byId("live").ariaPressed = sessionStorage.rdelayLive ?? true;
document.addEventListener("visibilitychange", () => scheduleRefresh(0));
scheduleRefresh();

// Times

// The server writes times in the zone that this cookie names.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (setCookie("rdelay-zone", zone) && zone !== root.dataset.zone) location.reload();

// As spanOf in format.go.
function spanOf(seconds) {
  const units = [["y", 365 * 86400], ["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];
  const i = units.findIndex(([, size]) => seconds >= size);
  const [[name, size], [nextName, nextSize] = []] = units.slice(i);
  const rest = Math.floor((seconds % size) / nextSize);
  return Math.floor(seconds / size) + name + (rest > 0 ? ` ${rest}${nextName}` : "");
}

// Counting from the server's figure leaves this computer's clock out of it.
const loaded = Date.now();
setInterval(() => {
  for (const time of all("[data-seconds]")) {
    const seconds = time.dataset.seconds - Math.floor((Date.now() - (time.dataset.since ?? loaded)) / 1000);
    const text = seconds > 0 ? `in ${spanOf(seconds)}` : seconds < 0 ? `${spanOf(-seconds)} ago` : "now";
    if (time.firstChild.data !== text) time.firstChild.data = text;
  }
}, 1000);

// Searches

// Empty fields stay out of the address.
for (const form of all("form[role=search]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
    if (!["where", "due-after", "due-before"].some((name) => formData.has(name))) formData.delete("tz");
  });
}

byId("filter")?.addEventListener("input", ({ currentTarget }) => {
  const query = new URLSearchParams(new FormData(currentTarget)).toString();
  main.dataset.refresh = query ? `./?${query}` : "./";
  history.replaceState(null, "", main.dataset.refresh);
  refresh();
});

// The server searches for a moment at a time, and links to the next step.
async function keepSearching() {
  const searching = new AbortController();
  const show = (running) => ([byId("stop-search").hidden, byId("continue").hidden] = [!running, running]);
  while (byId("continue")) {
    show(true);
    byId("stop-search").onclick = () => searching.abort();
    try {
      const page = await fetchPage(byId("continue").href, searching.signal);
      const end = page.getElementById("end");
      if (!end) throw new Error(page.querySelector(".message").textContent);
      for (const time of all("[data-seconds]", page)) time.dataset.since = Date.now();
      byId("rows").append(...page.getElementById("rows").children);
      if (end.querySelector("#continue")) [end.querySelector("#stop-search").hidden, end.querySelector("#continue").hidden] = [false, true];
      if (byId("cause")?.textContent) page.getElementById("cause").textContent = byId("cause").textContent; // a step knows only its own
      holdStill(() => all("[data-step]").forEach((part) => morph(part, page.getElementById(part.id))));
    } catch (error) {
      show(false);
      if (searching.signal.aborted) byId("continue").focus();
      else showOutage(`The search broke off: ${error.message}`);
      return;
    }
  }
}
keepSearching();

// Pages

// An address has the cursors of only ten earlier pages. This tab keeps the others, so that no server has to.
function pageKey(address) {
  const query = new URLSearchParams(address.search);
  for (const name of ["back", "counted"]) query.delete(name);
  return `rdelayBack ${query}`;
}

const cursorBefore = new URLSearchParams(location.search).getAll("back").at(-1);
if (cursorBefore !== undefined) sessionStorage[pageKey(location)] = cursorBefore;

function extendTrail(previous) {
  const cursor = sessionStorage[pageKey(previous)];
  if (cursor !== undefined && !new URLSearchParams(previous.search).has("back")) previous.search += `&back=${encodeURIComponent(cursor)}`;
}

// Clicks

document.addEventListener("change", ({ target }) => {
  const boxes = all("#rows [type=checkbox]");
  if (target.id === "tick-all") for (const box of boxes) box.checked = target.checked;
  else if (!boxes.includes(target)) return;
  showTicks();
});

function showTicks() {
  if (!byId("ticks")) return;
  const ticked = all("#rows :checked").length;
  const rows = byId("rows").children.length;
  byId("ticks").value = ticked;
  Object.assign(byId("tick-all"), { checked: ticked > 0 && ticked === rows, indeterminate: ticked > 0 && ticked < rows });
}
addEventListener("pageshow", showTicks); // going back restores the ticks

// A double click must not offer an item twice.
const offer = byId("offer");
offer?.form.addEventListener("submit", () => (offer.disabled = true));
if (offer) for (const type of ["pageshow", "input"]) addEventListener(type, () => (offer.disabled = false));

async function copy(button) {
  await navigator.clipboard.writeText(button.dataset.copy === "link" ? button.href : byId(button.dataset.copy).textContent);
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

// A page that is served over plain HTTP has no clipboard.
root.classList.toggle("no-clipboard", !navigator.clipboard);

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (control?.id === "theme") {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setCookie("rdelay-theme", (root.dataset.theme = dark ? "light" : "dark"));
  } else if (control?.rel === "prev") {
    extendTrail(control);
  } else if (control?.id === "continue") {
    event.preventDefault();
    keepSearching();
  } else if (control?.dataset.copy && navigator.clipboard) {
    event.preventDefault();
    copy(control);
  }
});

// Keys

function focusNext(elements, step) {
  const at = elements.findIndex((element) => (element.closest("tr") ?? element).contains(document.activeElement));
  elements[at < 0 ? 0 : at + step]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  const step = { j: 1, k: -1, ArrowRight: 1, ArrowLeft: -1 }[event.key];
  // Enter on a checkbox would send its form, and so start an action.
  if (event.key === "Enter" && event.target.type === "checkbox") event.target.closest("tr")?.querySelector("a.row")?.click();
  else if (event.key === "/") document.querySelector("[type=search]")?.focus();
  else if (event.key === "x") event.target.closest("tr")?.querySelector("[type=checkbox]")?.click();
  else if (event.key === "j" || event.key === "k") focusNext(all("a.row"), step);
  else if (step && event.target.closest(".bars")) focusNext(all(".bar a"), step);
  else return;
  event.preventDefault();
});

// Another tab, period or page of one queue opens where the viewer was, but no lower than the tabs.
const queue = new URLSearchParams(location.search).get("queue");
if (byId("tabs") && sessionStorage.rdelayQueue === queue && performance.getEntriesByType("navigation")[0].type === "navigate") {
  scrollTo(0, Math.min(sessionStorage.rdelayScroll, byId("tabs").offsetTop - 8));
}
addEventListener("pagehide", () => Object.assign(sessionStorage, { rdelayQueue: byId("tabs") ? queue : "", rdelayScroll: scrollY }));

// A notice belongs to this visit, and not to the address that the viewer may share.
const address = new URL(location);
if (address.searchParams.has("done")) {
  history.replaceState(null, "", address.href.replace(/done=[\w-]*&?/, ""));
}
const tab = document.querySelector(".tabs [aria-current]");
tab?.parentElement.scrollTo(tab.offsetLeft - tab.parentElement.offsetLeft - 64, 0);
