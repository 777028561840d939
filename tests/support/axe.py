"""axe-core's checks of accessibility."""

from functools import cache

from valuelab.resources import STATIC

RUN = """async ([context, options]) => (await axe.run(context ?? document, options)).violations
  .map((found) => [found.impact, found.id, found.nodes[0].html.slice(0, 200)])"""
# All that a change of theme can alter.
COLOURS = ["color-contrast", "link-in-text-block"]


@cache
def _source():
    return (STATIC / "node_modules" / "axe-core" / "axe.min.js").read_text(encoding="utf-8")


def violations(page, context=None, rules=None, **options):
    """Each rule that a page or a part of it breaks, as its impact, its name and the first element at fault."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_source())
    # Asked for violations alone, axe works out no selectors for the thousands of elements that pass.
    options |= {"preload": False, "resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
    return page.evaluate(RUN, [context, options])


def in_both_themes(page, context=None):
    page.emulate_media(color_scheme="light")
    found = violations(page, context)
    page.emulate_media(color_scheme="dark")
    return found + violations(page, context, COLOURS)


def serious(found):
    return [each for each in found if each[0] in ("serious", "critical")]
