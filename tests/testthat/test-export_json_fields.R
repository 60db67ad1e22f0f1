read_edited <- function(edit) {
  json <- jsonlite::read_json(testthat::test_path("fixtures", "tree-v1.json"))
  path <- tempfile()
  on.exit(unlink(path))
  jsonlite::write_json(
    edit(json),
    path,
    auto_unbox = TRUE,
    null = "null",
    digits = NA
  )
  read_tree(path)
}

test_that("each field must be there, and of its type", {
  json <- jsonlite::read_json(test_path("fixtures", "tree-v1.json"))
  expect_s3_class(read_edited(identity), "cart_regressor")
  for (section in names(Filter(is.list, json))) {
    for (field in names(json[[section]])) {
      for (value in list(NULL, list(list(a = 1)))) {
        expect_error(
          read_edited(\(x) `[[<-`(x, c(section, field), value)),
          section,
          class = "cartreg_file_error"
        )
      }
    }
  }
  expect_error(read_edited(\(x) c(x, extra = 1)), "`extra` is not a known")
})

test_that("values that contradict the rest are refused", {
  edits <- list(
    list("nodes", "right", 1),
    list("nodes", "variable", 99),
    list("nodes", "n", 3),
    list("nodes", "value", "Inf"),
    list("nodes", "threshold", "text"),
    list("nodes", "penalty", -1),
    list("equations", "lower", "Inf"),
    list("predictors", "kind", "colour"),
    list("predictors", "term", 9),
    list("predictors", "kind", "duration"),
    list("path", "leaves", 7),
    list("validation", "spread", -1),
    list("validation", "coverage", 2)
  )
  for (edit in edits) {
    change <- function(x) {
      x[[edit[[1]]]][[edit[[2]]]][[1]] <- edit[[3]]
      x
    }
    expect_error(read_edited(change), "not valid", class = "cartreg_file_error")
  }
  expect_error(
    read_edited(\(x) `[[<-`(x, c("settings", "criterion"), "hinge")),
    "criterion",
    class = "cartreg_file_error"
  )
})

test_that("a later field is written only by a fit that has it", {
  path <- tempfile()
  fit <- cart_regressor(mpg ~ wt, mtcars, max_depth = 1)
  write_tree(fit, path)
  json <- jsonlite::read_json(path)
  expect_identical(json$version, 3L)
  expect_false(any(c("exposure", "weights", "classes") %in% names(json)))
  expect_named(
    json$nodes,
    setdiff(names(json_sections$nodes), c("held_from", "by_hand"))
  )
  by_hand <- function(x) {
    `[[<-`(x, c("nodes", "by_hand"), lapply(x$nodes$n, is.null))
  }
  expect_error(read_edited(by_hand), "by_hand", class = "cartreg_file_error")
})
