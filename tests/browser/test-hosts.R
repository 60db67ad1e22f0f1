# The page in a file of its own, in another document, and in Shiny.

markup <- c(
  "</script><script>console.log(1)</script>",
  "<!--<script>",
  "<img src=x onerror=console.log(2)>",
  "&amp; \u2028 ${x} \u4e2d"
)
markup_rows <- data.frame(rep(markup, 1:4), rev(rep(markup, 1:4)))
names(markup_rows) <- c("<b>x</b>", "</title><i>")
markup_fit <- cart_classifier(
  `</title><i>` ~ `<b>x</b>`,
  markup_rows,
  prune = "none"
)

markup_steps <- list(
  c("click", "#tab-rules"),
  c("click", "#tab-prune"),
  c("click", "#tab-case"),
  c("read", "option"),
  c("read", "form label span"),
  c("read", "img, i, .page script")
)

expect_text_kept <- function(report) {
  testthat::expect_identical(report$errors, list())
  results <- lapply(report$results, unlist)
  testthat::expect_setequal(
    results[[1]],
    c(markup, "(missing)", "(a new level)")
  )
  testthat::expect_identical(results[2:3], list("<b>x</b>", NULL))
}

test_that("names and levels stay text in a file", {
  path <- page_file(markup_fit, newdata = markup_rows, data = markup_rows)
  report <- drive(list(visit(path, markup_steps)))[[1]]
  expect_quiet(report)
  expect_text_kept(report)
})

test_that("widgets keep text too, and two in a document keep apart", {
  path <- file.path(withr::local_tempdir(), "widgets.html")
  other <- cart_regressor(mag ~ ., quakes, max_depth = 2)
  widgets <- list(explore_tree(markup_fit), explore_tree(other))
  htmltools::save_html(htmltools::tagList(widgets), path)
  steps <- c(markup_steps, list(c("read", "[role=tab][aria-selected=true]")))
  report <- drive(list(visit(path, steps)))[[1]]
  expect_text_kept(report)
  expect_identical(unlist(report$results[[4]]), c("Case", "Node"))
  expect_match(unlist(report$requests), "^file://")
})

test_that("Shiny shows the page, and replaces it", {
  ui <- shiny::fluidPage(
    shiny::tags$head(shiny::tags$link(rel = "icon", href = "data:,")),
    shiny::numericInput("depth", "Depth", 1),
    explore_tree_output("tree")
  )
  server <- function(input, output) {
    output$tree <- render_explore_tree({
      explore_tree(cart_regressor(mag ~ ., quakes, max_depth = input$depth))
    })
  }
  # The app writes its address, on the loopback, once it is listening.
  address <- withr::local_tempfile()
  app <- parallel::mcparallel(quietly(shiny::runApp(
    shiny::shinyApp(ui, server),
    host = "127.0.0.1",
    launch.browser = function(url) writeLines(url, address)
  )))
  withr::defer({
    tools::pskill(app$pid, tools::SIGKILL)
    quietly(parallel::mccollect(app))
  })
  while (!isTRUE(file.size(address) > 0)) {
    stopifnot(is.null(parallel::mccollect(app, wait = FALSE, timeout = 0.1)))
  }
  drawn <- c("read", ".node", "data-node")
  steps <- list(
    c("wait", "#node-3"),
    drawn,
    c("fill", "#depth", "2"),
    c("wait", "#node-7"),
    drawn
  )
  report <- drive(list(visit(readLines(address), steps)))[[1]]
  expect_equal(numbers(report$results), c(0:2, 0:6))
  expect_identical(report$errors, list())
})
