export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f6, #101413); --card: light-dark(#fff, #181e1d);
  --sunk: light-dark(#f0f3f2, #212927); --line: light-dark(#dde2e0, #2e3836);
  --edge: light-dark(#7d8885, #75837f); --text: light-dark(#18211f, #e6ecea);
  --soft: light-dark(#586561, #9daba7); --accent: light-dark(#0f766e, #5ed4c4);
}
* { box-sizing: border-box; margin: 0; min-width: 0 }
[hidden], #problem:empty, #view:empty { display: none !important }
body { max-width: 42rem; margin: auto; padding: 0 1rem 4rem; font: 1rem/1.5 system-ui, sans-serif; background: var(--page); color: var(--text); overflow-wrap: anywhere }
h1 { font-size: 1.35rem; line-height: 1.25; letter-spacing: -.01em }
h2 { font-size: 1rem }
article h2 { font-size: 1.2rem }
a { color: var(--accent) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .4rem 1.25rem }
dt, summary { color: var(--soft) }
summary { padding: .6rem 0; cursor: pointer }
h3 { margin-bottom: -.5rem; font-size: .8rem; font-weight: 600; color: var(--soft) }
code, pre { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: .875em }
pre { padding: .75rem 1rem; border-radius: 8px; background: var(--sunk) }
ul { padding: 0; list-style: none }
li { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between; align-items: baseline; padding: .6rem 0; border-bottom: 1px solid var(--line) }
li:first-child { padding-top: 0 }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
[tabindex="-1"]:focus-visible { outline: none }

main, section, form, .card { display: grid; gap: .9rem }
#view { display: grid; gap: 2rem }
#view[aria-busy=true] { opacity: .6 }
header, footer { display: flex; flex-wrap: wrap; gap: .6rem; align-items: center }
header { justify-content: space-between }
body > header { min-height: 4.5rem; font-weight: 700; color: var(--accent) }
body > header a { text-decoration: none }
body > header button { padding: 0 .4rem; border: 0; background: none; color: var(--soft); font-size: .9rem }
footer .hint { margin-left: auto }
.card, .empty { padding: 1.25rem; border: 1px solid var(--line); border-radius: 12px }
.card { background: var(--card) }
.rows { gap: 0; padding-block: .4rem }
.rows li { flex-wrap: nowrap; align-items: center; padding: .85rem 0 }
.rows li:last-child { border: 0 }
.rows button { flex: none }
.empty { border-style: dashed; color: var(--soft) }
.hint { font-size: .875rem; font-weight: 400; color: var(--soft) }
.prompt { font-size: 1.1rem }
/* Nothing scrolls or is cut, so the buttons come only after all of the text. */
.words { white-space: break-spaces; overflow: clip }

.good, .approved { --tone: light-dark(#166534, #7fdc9c) }
.warn, .waiting { --tone: light-dark(#8a4b00, #f2bd62) }
.bad, .declined { --tone: light-dark(#b3261e, #ff9d94) }
.notice, .state { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent) }
.notice { padding: .75rem 1rem; border-radius: 8px }
.state { padding: .1rem .7rem; border-radius: 1rem; font-size: .85rem; font-weight: 600 }

label { display: grid; gap: .3rem; font-weight: 600 }
input, button { min-height: 2.75rem; padding: 0 1.25rem; border: 1px solid var(--edge); border-radius: 8px; background: var(--card); color: inherit; font: inherit }
input { padding: 0 .75rem }
button { font-weight: 600; cursor: pointer }
button:hover { background: var(--sunk) }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--card) }
button.primary:hover { filter: brightness(1.1) }
@media (max-width: 30rem) {
  dl { grid-template-columns: 1fr; gap: 0 }
  dd + dt { margin-top: .5rem }
  footer button { flex: 1 }
  footer .hint { flex-basis: 100% }
}
`;
