# nolint start: object_usage_linter. It does not see the helpers.

# A column as a reader would enter it.
typed <- function(x) {
  text <- if (inherits(x, "POSIXct")) {
    format(x, "%Y-%m-%dT%H:%M:%OS3")
  } else if (inherits(x, "Date")) {
    format(x)
  } else if (is.numeric(x) || inherits(x, "difftime")) {
    sprintf("%.17g", as.double(x))
  } else {
    x <- sub("\n", "\\n", as.character(x), fixed = TRUE)
    x <- sub("^(| .*|.* )$", "\"\\1\"", x)
    return(replace(x, is.na(x), "(missing)"))
  }
  replace(text, is.na(x), "")
}

# The awkward rows, and copies of training rows that lie on a cut.
form_rows <- function(case) {
  cuts <- tree_nodes(case$fit)
  cuts <- utils::head(cuts[is.finite(cuts$threshold), ], 12)
  on_cuts <- case$data[seq_len(nrow(cuts)), ]
  for (i in seq_len(nrow(cuts))) {
    if (is.numeric(on_cuts[[cuts$variable[i]]])) {
      on_cuts[[cuts$variable[i]]][i] <- cuts$threshold[i]
    }
  }
  rbind(case$odd, on_cuts)
}

enter <- function(rows) {
  list(
    "cases",
    do.call(Map, c(list(list), lapply(rows, typed), USE.NAMES = FALSE))
  )
}

expect_predictions <- function(fit, rows, shown) {
  predicted <- function(...) quietly(predict(fit, rows, ...))
  part <- function(name) lapply(shown, `[[`, name)
  values <- do.call(rbind, lapply(part("values"), numbers))
  if (inherits(fit, "cart_classifier")) {
    labels <- as.character(predicted())
    testthat::expect_identical(unlist(part("text")), label_text(labels))
    shares <- predicted(type = "prob")
    shares <- shares[, match(fit$response$classes, colnames(shares))]
    testthat::expect_equal(values, unname(shares), tolerance = 1e-12)
  } else {
    testthat::expect_equal(
      values[, ncol(values)],
      predicted(),
      tolerance = 1e-12
    )
  }

  # The page explains a rate.
  rows$years <- 1
  wanted <- predicted(type = "contributions")
  parts <- 0 * wanted
  for (i in seq_along(shown)) {
    names <- utils::head(unlist(shown[[i]]$reasons), -1)
    parts[i, names] <- numbers(shown[[i]]$parts)[seq_along(names)]
  }
  testthat::expect_equal(parts, wanted, tolerance = 1e-9)
}

for_cases(
  "the form gives what predict() does, also once the tree is pruned",
  cases,
  function(case) {
    rows <- enter(form_rows(case))
    decides <- length(case$fit$response$classes) == 2
    c(
      list(c("activate", "#tab-case"), rows, c("activate", "#tab-prune")),
      if (decides) list(c("fill", "#threshold", "29")),
      list(
        c("press", "#picture", "ArrowDown"),
        c("press", "#picture", "Delete"),
        c("read", "#call"),
        c("activate", "#tab-case"),
        rows
      )
    )
  },
  function(case, results) {
    rows <- form_rows(case)
    expect_equal(
      numbers(lapply(results[[1]], `[[`, "leaf")),
      quietly(predict(case$fit, rows, type = "leaf"))
    )
    expect_predictions(case$fit, rows, results[[1]])
    pruned <- quietly(eval(str2lang(results[[2]][[1]]), case))
    expect_predictions(pruned, rows, results[[3]])
  }
)

test_that("the form lights the path, and refuses what it cannot read", {
  data <- data.frame(x = 1:4, y = c(1, 2, 10, 12))
  path <- page_file(cart_regressor(y ~ x, data, prune = "none"))
  steps <- list(
    c("activate", "#tab-case"),
    c("fill", "#field-1", "3"),
    c("read", ".node.lit", "id"),
    c("read", "#prediction"),
    c("fill", "#field-1", "3,5"),
    c("read", "#prediction"),
    c("read", "#field-1", "aria-invalid")
  )
  results <- lapply(drive(list(visit(path, steps)))[[1]]$results, unlist)
  expect_identical(
    results,
    list(c("node-1", "node-5", "node-6"), "10", NULL, "true")
  )
})

# nolint end
