/** What the server answers to a link or a form. */
export interface Reply {
  /** HTML for the whole page, or for the part that shows a form's result. */
  page?: string;
  part?: string;
  /** The page to show next, and what to announce there. */
  go?: string;
  notice?: string;
  error?: { message: string };
}

/**
 * The workbench's only script, served as this function's source. It can thus use nothing from outside
 * itself, and its helpers are methods: wrangler wraps any other named function in a call of its own.
 */
export function browser(): void {
  const app = document.getElementById("app")!;
  const door = document.getElementById("door")!;
  const notice = document.getElementById("notice")!;
  const latest = new WeakMap<Element, object>();
  // Whole pages, so that a form keeps the revision that it started from.
  const drafts = new Map<string, { nodes: Node[]; title: string }>();
  let shown = "";
  let typing = 0;

  const ui = {
    lock(locked: boolean): void {
      door.hidden = !locked;
      app.hidden = locked;
      if (!locked) return;
      sessionStorage.removeItem("key");
      door.querySelector("input")!.focus();
    },
    async ask(path: string, body?: URLSearchParams): Promise<Reply> {
      // A header, where a cookie would also go with other sites' requests.
      const headers = {
        authorization: `Bearer ${sessionStorage.getItem("key")}`,
        "x-toolmask-raw": "1",
      };
      try {
        const method = body ? "POST" : "GET";
        const response = await fetch(`api/pages/${path}`, { method, headers, body });
        // The page is kept behind the door, so that an expired token costs no edit.
        if (response.status === 401) ui.lock(true);
        return (await response.json()) as Reply;
      } catch (error) {
        return { error: { message: `The request failed: ${(error as Error).message}` } };
      }
    },
    async fill(target: Element, path: string, body?: URLSearchParams): Promise<void> {
      const turn = {};
      latest.set(target, turn);
      const reply = await ui.ask(path, body);
      if (latest.get(target) !== turn) return;
      // Behind the door, a page that was being left must not pass for the one that was asked for.
      if (!door.hidden && target === app) app.replaceChildren();
      if (reply.error) return ui.complain(door.hidden ? target : door, reply.error.message);
      if (reply.go !== undefined) {
        drafts.delete(shown);
        history.pushState(null, "", `#/${reply.go}`);
        await ui.open();
      } else if (reply.page) {
        app.innerHTML = reply.page;
        shown = path;
        document.title = `${app.querySelector("h1")!.textContent} · toolmask`;
        (app.querySelector<HTMLElement>("[autofocus]") ?? app.querySelector("h1")!).focus();
      } else {
        target.innerHTML = reply.part!;
        target.querySelector<HTMLElement>("[autofocus]")?.focus();
      }
      if (reply.notice) notice.textContent = reply.notice;
    },
    complain(target: Element, message: string): void {
      if (target === app) return void (notice.textContent = message);
      const line = document.createElement("p");
      line.className = "note error";
      line.textContent = message;
      (target.querySelector(".result") ?? target).replaceChildren(line);
    },
    async open(): Promise<void> {
      notice.textContent = "";
      if (!sessionStorage.getItem("key")) return ui.lock(true);
      const path = location.hash.slice(2) || "agents";
      if (drafts.has(path)) ui.restore(path);
      else await ui.fill(app, path);
      scrollTo(0, 0);
    },
    restore(path: string): void {
      const { nodes, title } = drafts.get(path)!;
      latest.delete(app);
      app.replaceChildren(...nodes);
      [shown, document.title] = [path, title];
      app.querySelector("h1")!.focus();
      notice.textContent = "These are your unsaved edits. Reload to drop them.";
    },
    values(form: HTMLFormElement, button?: HTMLElement | null): URLSearchParams {
      return new URLSearchParams([...new FormData(form, button)] as string[][]);
    },
    async signIn(form: HTMLFormElement): Promise<void> {
      sessionStorage.setItem("key", ui.values(form).get("key")!.trim());
      const { error } = await ui.ask("agents");
      ui.lock(Boolean(error));
      if (error) return ui.complain(door, error.message);
      form.reset();
      form.querySelector(".result")!.replaceChildren();
      if (!app.hasChildNodes()) await ui.open();
    },
    async submit(form: HTMLFormElement, button: HTMLElement | null): Promise<void> {
      const values = ui.values(form, button);
      const { get, post } = form.dataset;
      if (door.contains(form)) return ui.signIn(form);
      if (get) return void (location.hash = `#/${get}?${values.toString()}`);
      if (!post) {
        sessionStorage.removeItem("key");
        drafts.clear();
        return location.reload();
      }
      if (form.ariaBusy) return;
      form.ariaBusy = "true";
      await ui.fill(form.querySelector(".result")!, button?.dataset.post ?? post, values);
      form.ariaBusy = null;
    },
  };

  addEventListener("hashchange", () => void ui.open());
  addEventListener("beforeunload", (event) => {
    if (drafts.size > 0) event.preventDefault();
  });
  addEventListener("submit", (event) => {
    event.preventDefault();
    void ui.submit(event.target as HTMLFormElement, event.submitter);
  });
  addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>("[data-tick]");
    for (const box of button?.closest("fieldset")!.querySelectorAll("input") ?? [])
      if (box.checked !== (button!.dataset.tick === "all")) box.click();
  });
  addEventListener("input", ({ target }) => {
    notice.textContent = "";
    const { form } = target as HTMLInputElement;
    const { live, get } = form?.dataset ?? {};
    if (!form || !live) return;
    if (!get) drafts.set(shown, { nodes: [...app.childNodes], title: document.title });
    form.querySelector(".result")?.replaceChildren();
    clearTimeout(typing);
    typing = window.setTimeout(() => {
      if (!form.isConnected) return;
      const values = ui.values(form);
      if (get) history.replaceState(null, "", `#/${get}?${values.toString()}`);
      void ui.fill(form.querySelector(".live")!, live, values);
    }, 200);
  });
  void ui.open();
}
