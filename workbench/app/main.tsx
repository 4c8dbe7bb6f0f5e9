import { render } from "preact";
import type { ComponentProps, VNode } from "preact";
import { LocationProvider } from "preact-iso/router";
import { address, go, notice, visit } from "./navigation.ts";
import { offersRedirect } from "./redirect.ts";
import { Routes } from "./routes.tsx";
import { key, me, signOut } from "./session.ts";
import { resume, SignIn } from "./sign-in.tsx";

const SECTIONS = ["Agents", "Tools", "Usage", "Graph"];

function Frame({ caller }: { caller: string }): VNode {
  const url = address.value;
  const [path = "", search] = url.split(/\?(.*)/s);
  const query = Object.fromEntries(new URLSearchParams(search));
  const place = {
    url,
    path,
    query,
    route: (to: string) => go(`#${to}`),
    back: () => history.back(),
    forward: () => history.forward(),
    wasPush: true,
  };
  const section = path.split("/")[1]?.replace("toolset", "agents");
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" />
          toolmask
        </span>
        <nav aria-label="Sections">
          {SECTIONS.map((name) => (
            <a
              href={`#/${name.toLowerCase()}`}
              aria-current={name.toLowerCase() === section && "page"}
            >
              {name}
            </a>
          ))}
        </nav>
        <div class="row">
          <span class="hint">{caller}</span>
          <button onClick={signOut}>Sign out</button>
        </div>
      </header>
      {/* By its key, a page starts afresh at each path. */}
      <main key={`${path} ${visit.value}`}>
        <LocationProvider.ctx.Provider value={place}>
          <Routes />
        </LocationProvider.ctx.Provider>
      </main>
    </>
  );
}

function App(door: ComponentProps<typeof SignIn>): VNode {
  const open = Boolean(key.value && me.value);
  return (
    <>
      {!open && <SignIn {...door} />}
      {/* The page stays behind the sign-in form, so that an expired token costs no edit. */}
      <div hidden={!open}>
        {me.value && <Frame caller={me.value.caller} key={me.value.caller} />}
      </div>
      <p id="notice" role="status">
        {notice}
      </p>
    </>
  );
}

const [redirects, problem] = await Promise.all([
  offersRedirect(),
  resume().then(
    () => undefined,
    (error: Error) => error.message,
  ),
]);
render(<App problem={problem} redirects={redirects} />, document.getElementById("app")!);
