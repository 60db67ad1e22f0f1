// Binds the explorer to htmlwidgets. It follows its element's size by itself.

Reflect.get(window, "HTMLWidgets").widget({
  name: "explore_tree",
  type: "output",
  factory: (/** @type {HTMLElement} */ host) => ({
    renderValue: (/** @type {{ page: unknown }} */ x) =>
      Reflect.get(window, "cartregExplorer")(host, x.page),
    resize() {},
  }),
});
