#' Explore a tree in a web page
#'
#' `explore_tree(fit)` shows an interactive tree in RStudio's viewer, R
#' Markdown, Quarto or Shiny, and needs the htmlwidgets package.
#' `write_html(fit, path)` writes the same page as one file, which needs no
#' other package to write, and no network, server or R to read.
#'
#' @section What a reader can do:
#' * **Look.** Open and close branches, drag to pan, zoom, and search for a
#'   predictor or a level. **Rules** is a sortable table of the leaves, and
#'   **Terms** has a guided model's shared terms.
#' * **Ask why.** **Node** gives the chosen node's rule, and its numbers beside
#'   the whole table's. With `newdata` it shows how the node held up there. With
#'   `data` it shows the best split of up to five predictors, each with the call
#'   of [set_split()] that makes it. Those are found for the 255 largest nodes,
#'   or for fewer if `data` has over 400,000 values. Below the root, a node
#'   needs at least 10 rows.
#' * **Try a case.** **Case** takes a value for each predictor that the model
#'   uses, and any may be left missing. It lights the path, and gives the
#'   prediction and each predictor's contribution, as [predict()] does. For a
#'   term such as `log(x)`, enter the value of the term.
#' * **Prune.** In **Prune**, a slider runs along the [pruning_path()], and a
#'   click on a node snips its branch. For two classes, another slider moves the
#'   threshold. The scores follow, and the page gives the R call for that tree.
#'   The call names the fit and the data as you did. A tree that was refitted
#'   under `monotone` can be pruned only in R, which solves its leaves again.
#'   The training scores of a pruned guided classifier need `data`.
#'
#' With the focus on the tree, the arrow keys move between nodes, Enter opens or
#' closes a branch, Delete snips or restores it, and `+`, `-` and `0` zoom. The
#' mouse wheel zooms once the tree has been clicked. Printing gives the open
#' branches, the open tab and all the rules.
#'
#' @section What the page holds:
#' It holds the model, with the levels of the predictors that it uses, and sums
#' by node: counts, weights, losses and the mean response in `newdata`. It holds
#' no rows, and not the fit's call. With `data` it also holds the cuts and
#' levels of the rival splits, which may be of any predictor. A node with one
#' row, of the training data or of `newdata`, gives away that row's response, as
#' it does in [print()] and [leaf_report()].
#'
#' @param fit A fit from [cart_regressor()] or [cart_classifier()].
#' @param newdata A data frame or lazy table of held-out rows with their
#'   response, or `NULL`.
#' @param data A data frame: the training rows, as for [explain_split()]. Or
#'   `NULL`.
#' @param weights The case weights of `newdata`: a numeric vector, the name of a
#'   column, or `NULL`, as for the [metrics].
#' @param max_leaves A whole number. Of a larger tree, the page holds the best
#'   subtree with at most this many leaves, and says so.
#' @param palette A character vector of colours or the name of a palette, as for
#'   [plot.cart_regressor()], or `NULL`.
#' @param width,height A number of pixels or a string of CSS, such as `"100%"`.
#'   `NULL` suits the place where the widget is shown.
#' @param path A string: the file to write. One that exists is replaced.
#' @return `explore_tree()` returns an htmlwidget. `write_html()` returns `fit`,
#'   invisibly.
#' @seealso [explore_tree_output()] for Shiny.
#' @examples
#' train <- quakes[1:800, ]
#' test <- quakes[801:1000, ]
#' fit <- cart_regressor(mag ~ ., train)
#'
#' path <- tempfile(fileext = ".html")
#' write_html(fit, path, newdata = test, data = train)
#' if (interactive()) {
#'   browseURL(path)
#'   explore_tree(fit, test, train)
#' }
#' @export
explore_tree <- function(
  fit,
  newdata = NULL,
  data = NULL,
  weights = NULL,
  max_leaves = 2000,
  palette = NULL,
  width = NULL,
  height = NULL
) {
  require_htmlwidgets()
  names <- explorer_names(substitute(fit), substitute(data))
  weights <- if (!missing(weights)) rlang::enquo(weights)
  page <- explorer_page(fit, newdata, data, weights, max_leaves, palette, names)
  htmlwidgets::createWidget(
    "explore_tree",
    list(page = explorer_json(page)),
    width = width,
    height = height,
    sizingPolicy = htmlwidgets::sizingPolicy(
      defaultWidth = "100%",
      defaultHeight = 640,
      padding = 0,
      browser.fill = TRUE,
      knitr.figure = FALSE
    ),
    package = "cartreg",
    dependencies = htmltools::htmlDependency(
      "cartreg-explorer",
      utils::packageVersion("cartreg"),
      "htmlwidgets",
      head = explorer_script(),
      package = "cartreg",
      all_files = FALSE
    )
  )
}

#' @rdname explore_tree
#' @export
write_html <- function(
  fit,
  path,
  newdata = NULL,
  data = NULL,
  weights = NULL,
  max_leaves = 2000,
  palette = NULL
) {
  check_path(if (!missing(path)) path)
  names <- explorer_names(substitute(fit), substitute(data))
  weights <- if (!missing(weights)) rlang::enquo(weights)
  page <- explorer_page(fit, newdata, data, weights, max_leaves, palette, names)
  replace_file(path, explorer_document(explorer_json(page)))
  invisible(fit)
}

#' Explore a tree in Shiny
#'
#' `explore_tree_output()` makes room in an app for the page of
#' [explore_tree()], and `render_explore_tree()` fills it.
#'
#' @param id A string: the name of the output.
#' @param width,height A number of pixels or a string of CSS.
#' @param expr An expression that calls [explore_tree()].
#' @param env The environment in which to evaluate `expr`.
#' @param quoted A flag: whether `expr` is quoted already.
#' @return An element for the app's interface, and a function for its `output`.
#' @examplesIf rlang::is_installed(c("htmlwidgets", "shiny"))
#' ui <- shiny::fluidPage(
#'   shiny::sliderInput("depth", "Depth", 1, 6, 3),
#'   explore_tree_output("tree")
#' )
#' server <- function(input, output) {
#'   output$tree <- render_explore_tree({
#'     explore_tree(cart_regressor(mag ~ ., quakes, max_depth = input$depth))
#'   })
#' }
#' if (interactive()) shiny::shinyApp(ui, server)
#' @export
explore_tree_output <- function(id, width = "100%", height = "640px") {
  require_htmlwidgets()
  htmlwidgets::shinyWidgetOutput(id, "explore_tree", width, height, "cartreg")
}

#' @rdname explore_tree_output
#' @export
render_explore_tree <- function(expr, env = parent.frame(), quoted = FALSE) {
  require_htmlwidgets()
  if (!quoted) {
    expr <- substitute(expr)
  }
  htmlwidgets::shinyRenderWidget(expr, explore_tree_output, env, quoted = TRUE)
}

require_htmlwidgets <- function() {
  if (!requireNamespace("htmlwidgets", quietly = TRUE)) {
    abort(
      "package",
      "This needs the htmlwidgets package. Install it, or use `write_html()`, ",
      "which does not."
    )
  }
}

# What the page's R calls name the fit and its rows. Only a name is taken over,
# since any other expression may hold data.
explorer_names <- function(fit, data) {
  name <- function(expr, otherwise) {
    plain <- is.name(expr) && !grepl("^[.]($|[.])", as.character(expr))
    if (plain) term_code(as.character(expr)) else otherwise
  }
  list(fit = name(fit, "fit"), data = name(data, "data"))
}
