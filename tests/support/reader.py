"""A figure in a browser, handled as a reader or a page's script would handle it."""

PICTURE = """id => {
  const card = document.querySelector(`[data-figure="${id}"]`);
  const models = Bokeh.documents.flatMap((each) => [...each.all_models]).filter((m) => m.id.startsWith(id + "-"));
  const plain = (column) => Array.from(column, (x) => (ArrayBuffer.isView(x) ? Array.from(x) : x));
  const sources = models.filter((m) => /^(series|image):/.test(m.name ?? "")).map((m) => [
    m.name.split(":")[1], Object.fromEntries(Object.entries(m.data).map(([key, column]) => [key, plain(column)])),
  ]);
  const diagrams = [...card.querySelectorAll(".vl-diagram :is([data-slot], [data-flag], [data-value])")]
    .map((each) => [each.textContent, each.hasAttribute("data-on"), each.style.getPropertyValue("--value")]);
  return JSON.stringify({ ...Object.fromEntries(sources), diagrams });
}"""
LAID_OUT = """async () => {
  const fits = (view) => Math.abs(view.canvas.bbox.width - view.el.offsetWidth) < 2
    && Math.abs(view.canvas.bbox.height - view.el.offsetHeight) < 2;
  const plots = () => Object.values(Bokeh.index).filter((view) => view.frame && view.el.offsetWidth);
  for (let calm = 0, tries = 0; calm < 3; await new Promise(requestAnimationFrame)) {
    calm = plots().every(fits) ? calm + 1 : 0;
    if (++tries > 600) throw new Error("A plot never took the size of its place.");
  }
}"""


class Reader:
    def __init__(self, page, figure_id):
        self.page, self.id = page, figure_id
        self.card = page.locator(f'[data-figure="{figure_id}"]')

    def call(self, script, argument=None):
        """Evaluate an expression in which `f` is the figure and `x` the argument."""
        return self.page.evaluate(
            f"""x => {{
              const f = valuelab.figure("{self.id}");
              const late = new Promise((_, reject) => setTimeout(reject, 90000, new Error("no answer")));
              return Promise.race([(async () => ({script}))(), late]);
            }}""",
            argument,
        )

    def ready(self):
        self.call("f.ready")
        return self

    def set(self, **values):
        self.call("f.set(x)", values)

    def settle(self):
        self.call("f.set({})")

    def laid_out(self):
        """Wait for every plot on show to take the size of its place."""
        self.page.evaluate(LAID_OUT)

    @property
    def state(self):
        return self.call("f.state")

    @property
    def readouts(self):
        return self.call("f.readouts")

    @property
    def picture(self):
        """Everything plotted, as JSON text."""
        return self.page.evaluate(PICTURE, self.id)

    def button(self, name):
        return self.card.get_by_role("button", name=name, exact=True)

    def widget(self, control):
        return self.card.locator(f'[data-mount="control:{control}"]')

    def slider(self, control):
        return self.widget(control).get_by_role("slider")

    def open_more(self):
        for summary in self.card.locator("details:not([open]) > summary").all():
            summary.click()

    def click_plot(self, index, x, y):
        """Click the point of a plot that has these data coordinates."""
        self.card.locator(f'[data-mount="plot:{index}"]').scroll_into_view_if_needed()
        left, top = self.page.evaluate(
            """([id, name, x, y]) => {
              const view = Object.values(Bokeh.index).find((v) => v.model.name === name && v.model.id.startsWith(id));
              const box = view.el.getBoundingClientRect();
              return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)];
            }""",
            [self.id, f"plot:{index}", x, y],
        )
        self.page.mouse.click(left, top)
        self.settle()
