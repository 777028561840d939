"""The results' stylesheet, which travels with them so that a saved report needs no other file."""

from valuelab.kit.scene.tones import css_variables

PAGE = f"""
:root {{ {css_variables("light")} --sans: "Inter Variable", Inter, system-ui, sans-serif; }}
@media screen and (prefers-color-scheme: dark) {{ :root {{ {css_variables("dark")} }} }}
body {{ max-width: 56rem; margin: 3rem auto; padding: 0 1rem; background: var(--paper); color: var(--ink);
  font: 0.9375rem / 1.45 var(--sans); text-size-adjust: 100%; }}
h1 {{ font-size: clamp(1.8rem, 7vw, 2.4rem); line-height: 1.18; letter-spacing: -0.03em; }}
pre {{ padding: 1rem; border-radius: 10px; background: var(--panel); font-size: 0.8125rem; white-space: pre-wrap; }}
"""

RESULTS = """
.vl-results {
  container-type: inline-size;
  font: 0.9375rem / 1.5 var(--sans);
  overflow-wrap: anywhere;

  & :is(td, .row > :last-child) { font-variant-numeric: tabular-nums; }
  & :is(p, ul) { max-width: 44rem; margin: 0.7rem 0; }
  & ul { padding-left: 1.1rem; }
  & li { margin: 0.3rem 0; }
  & .major { margin: 2.4rem 0 0.7rem; padding-top: 1.1rem; border-top: 1px solid var(--rule);
    font-size: 1.2rem; font-weight: 650; letter-spacing: -0.015em; break-after: avoid; }
  & .minor { margin: 1.7rem 0 0.2rem; font-size: 0.9375rem; font-weight: 650; break-after: avoid; }
  & :is(.aside, figcaption) { max-width: 44rem; color: var(--muted); font-size: 0.8125rem; }
  & p.conclusion { max-width: 50rem; font-size: 1.125rem; font-weight: 560; line-height: 1.45; }
  & p.decision { padding-left: 0.9rem; border-left: 3px solid var(--estimate); font-size: 1.0625rem;
    white-space: pre-line; }

  & .headline { display: grid; gap: 1rem 2.5rem; margin: 1.2rem 0; padding: 1.2rem; border-radius: 10px;
    background: var(--panel); font-size: 0.875rem; }
  & .headline .minor { margin-top: 0; }
  & .headline :is(p, ul) { margin: 0.5rem 0 0; }
  & .value { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.8rem; font-size: 1rem; }
  & .value b { color: var(--estimate); font-size: 2.6rem; font-weight: 680; line-height: 1.1; letter-spacing: -0.03em; }

  & .scroll { margin: 0.7rem 0; overflow-x: auto; }
  & table { width: auto; min-width: min(100%, 36rem); border-collapse: collapse; font: inherit; font-size: 0.875rem; }
  & :is(th, td) { padding: 0.35rem 0 0.35rem 1.2rem; border-bottom: 1px solid var(--rule); font-weight: 400;
    text-align: right; overflow-wrap: break-word; }
  & td { white-space: nowrap; }
  & thead th { color: var(--muted); font-size: 0.8125rem; font-weight: 560; vertical-align: bottom; }
  & th:first-child { min-width: 6.5rem; padding-left: 0; text-align: left; overflow-wrap: anywhere; }
  & .wide table { min-width: 100%; }
  & .wide th:first-child { min-width: 10rem; }

  & figure { margin: 1.3rem 0; break-inside: avoid; }
  & figcaption { margin-top: 0.6rem; }
  & .plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
    align-items: start; gap: 1.2rem 2.5rem; }
  & .plots > :only-child { grid-column: 1 / -1; max-width: 36rem; }
  & svg { display: block; overflow: visible; font-size: 12px; fill: var(--muted); }
  & div > svg { width: 100%; }
  & polyline { fill: none; stroke-width: 2.5; stroke-linecap: round; stroke-linejoin: round;
    vector-effect: non-scaling-stroke; }
  & .grid { stroke: var(--rule); }
  & .zero { stroke: var(--muted); }
  & .arm { font-weight: 620; }
  & .axis { fill: var(--ink); font-size: 13px; font-weight: 560; }
  & .strip { shape-rendering: crispEdges; }

  & .rows { display: grid; grid-template-columns: fit-content(38%) minmax(3rem, 1fr) auto; align-items: center;
    column-gap: 0.9rem; font-size: 0.8125rem; line-height: 1.3; }
  & .row { display: contents; }
  & .row > :last-child { white-space: nowrap; }
  & .rows .group { grid-column: 1 / -1; margin: 0.5rem 0 0.1rem; color: var(--muted); }
  & .group b { margin-right: 0.4em; color: var(--ink); font-weight: 560; }
  & small { margin-left: 0.3em; color: var(--muted); font-size: inherit; font-weight: 400; }
  & :is(.chosen, .learnt) { font-weight: 620; }
  & .forest .row > svg { fill: var(--tone, var(--muted)); }
  & .forest .row > :last-child { text-align: right; }
  & .row.observed { --tone: var(--data); }
  & .learnt { --tone: var(--estimate); }
  & .pessimistic { --tone: var(--remedy); }
  & line.observed { stroke: var(--data); }
  & .span { stroke: var(--tone, var(--muted)); stroke-width: 2; stroke-linecap: round; }
}
@container (width > 42rem) {
  .vl-results .headline { grid-template-columns: 1fr 1fr; }
}
@container (width < 34rem) {
  .vl-results :is(th, td) { padding-left: 0.6rem; font-size: 0.8125rem; }
  .vl-results th:first-child { min-width: 4rem; }
  .vl-results .wide thead { display: none; }
  .vl-results .wide tr { display: grid; padding: 0.4rem 0; border-bottom: 1px solid var(--rule); }
  .vl-results .wide :is(th, td) { display: flex; justify-content: space-between; padding: 0; border: 0; }
  .vl-results .wide th { display: block; font-weight: 620; }
  .vl-results .wide td::before { color: var(--muted); white-space: normal; content: attr(data-label); }
  .vl-results .forest { grid-template-columns: 1fr auto; grid-auto-flow: dense; }
  .vl-results .forest svg { grid-column: 1 / -1; margin-bottom: 0.5rem; }
}
"""
