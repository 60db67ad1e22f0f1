# Each way to spoil one element of a list of vectors.
spoiled_copies <- function(parts) {
  edits <- list(
    function(x) NULL,
    function(x) x[-length(x)],
    function(x) c(x, x),
    function(x) rev(x),
    function(x) as.character(x),
    function(x) replace(x, TRUE, NA),
    function(x) replace(x, TRUE, 1L),
    function(x) replace(x, 1, -5L),
    function(x) replace(x, 2, 0L),
    function(x) replace(x, 2, .Machine$integer.max)
  )
  plan <- expand.grid(name = names(parts), edit = seq_along(edits))
  copies <- Map(
    function(name, k) {
      parts[[name]] <- edits[[k]](parts[[name]])
      parts
    },
    as.character(plan$name),
    plan$edit
  )
  stats::setNames(copies, paste(plan$name, plan$edit))
}

d <- transform(airquality, Month = month.abb[Month])
d$Ozone <- d$Ozone + 60 * (d$Month %in% c("Jun", "Sep"))

uses <- list(
  predict = function(fit) predict(fit, d),
  rule = function(fit) predict(fit, d, type = "rule"),
  band = function(fit) predict(fit, d, interval = "prediction"),
  print = function(fit) utils::capture.output(print(fit)),
  summary = summary,
  nodes = tree_nodes,
  rules = tree_rules,
  list = tree_list,
  prune = function(fit) prune_tree(fit, leaves = 2, data = d),
  importance = variable_importance,
  coef = coef,
  rmse = function(fit) rmse(fit, d),
  split = function(fit) explain_split(fit, d),
  steps = function(fit) explain_prediction(fit, d[1, ]),
  plot = function(fit) on_device(plot(fit, highlight = d[1, ], depth = 1)),
  tidy = tidy,
  json = through_json,
  sql = if (requireNamespace("DBI", quietly = TRUE)) {
    \(fit) as_sql(fit, dialect = "sqlite")
  } else {
    tree_rules
  }
)

# For each use of a fit: "works", "refused" by us, or the text of another error.
outcomes_of <- function(fit) {
  vapply(
    uses,
    function(use) {
      tryCatch(
        {
          suppressWarnings(use(fit))
          "works"
        },
        cartreg_error = function(e) "refused",
        error = conditionMessage
      )
    },
    ""
  )
}

grow <- function(...) {
  cart_regressor(
    Ozone ~ .,
    d,
    max_depth = 2,
    shrink = "cv",
    folds = rep_len(1:3, 153),
    ...
  )
}

test_that("damaged nodes give our error or an answer, never a crash", {
  constant <- grow()
  linear <- grow(leaf = "linear")
  damaged <- c(
    lapply(spoiled_copies(constant$tree), function(tree) {
      constant$tree <- tree
      constant
    }),
    lapply(spoiled_copies(linear$tree$linear), function(equations) {
      linear$tree$linear <- equations
      linear
    })
  )
  outcomes <- unlist(lapply(damaged, outcomes_of))
  expect_identical(
    names(outcomes)[!outcomes %in% c("works", "refused")],
    character()
  )
})

test_that("other damaged parts give an R error or an answer, never a crash", {
  fit <- grow()
  with_parts <- function(whole, names) {
    lapply(spoiled_copies(whole[names]), function(parts) {
      c(parts, whole[setdiff(names(whole), names)])
    })
  }
  damaged <- c(
    lapply(
      with_parts(unclass(fit), c("tree", "predictors", "terms")),
      `class<-`,
      class(fit)
    ),
    lapply(
      with_parts(fit$predictors, c("kind", "levels")),
      function(parts) replace(fit, "predictors", list(parts))
    )
  )
  outcomes <- sapply(damaged, outcomes_of)
  expect_true(all(
    outcomes[, c("tree 1", "predictors 1", "levels 2")] == "refused"
  ))
})

test_that("a tree whose links are broken is refused by every method", {
  fit <- grow()
  broken <- list(
    lapply(fit$tree, utils::head, -1),
    lapply(fit$tree, `[`, 0),
    within(fit$tree, right[1] <- 1L),
    within(fit$tree, right[1] <- 99L),
    within(fit$tree, parent[2] <- 2L),
    within(fit$tree, variable[1] <- 99L),
    within(fit$tree, levels[lengths(levels) > 0] <- list(99L))
  )
  for (tree in broken) {
    fit$tree <- tree
    expect_setequal(outcomes_of(fit), "refused")
  }
  expect_refusal(predict(fit, d), "damaged")
})

test_that("a fit from a newer version is refused", {
  fit <- grow()
  fit$format <- fit$format + 1L
  expect_refusal(print(fit), "newer")
})

test_that("a fit of format 1 is migrated, and reaches every method", {
  fit <- grow()
  old <- structure(fit, class = "cart_regressor")
  old$format <- 1L
  old$predictors$column <- NULL
  expect_s3_class(fit, c("cart_regressor", "cart_tree"), exact = TRUE)
  expect_identical(as_current(old), fit)
  expect_setequal(outcomes_of(old), "works")
  for (method in list(fitted, formula, glance, nobs)) {
    expect_identical(method(old), method(fit))
  }
  old$terms <- NULL
  expect_error(print(old), class = "cartreg_damaged_error")
})

test_that("migration finds the names of a matrix's columns", {
  rows <- data.frame(y = c(1, 2, 4, 8), z = 1:4)
  rows$m <- cbind(`a[1]` = c(1, 1, 2, 2), c(1, 2, 1, 2))
  fit <- cart_regressor(y ~ m + z, rows, prune = "none")
  expect_identical(fit$predictors$column, c("a[1]", "2", NA))
  expect_identical(through_json(fit)$predictors$column, c("a[1]", "2", NA))
})

test_that("an unknown criterion or leaf model is an error", {
  for (setting in c("criterion", "leaf")) {
    fit <- grow()
    fit$settings[[setting]] <- "other"
    expect_error(print(fit), setting, class = "cartreg_damaged_error")
  }
})

test_that("damaged predictors give our error or an answer", {
  fit <- grow()
  copies <- c(spoiled_copies(fit$predictors), list(text = "x", none = NULL))
  outcomes <- unlist(lapply(copies, function(predictors) {
    outcomes_of(replace(fit, "predictors", list(predictors)))
  }))
  expect_identical(
    outcomes[!outcomes %in% c("works", "refused")],
    outcomes[0]
  )
  fit$predictors$kind[1] <- "other"
  expect_error(predict(fit, d), class = "cartreg_damaged_error")
})

test_that("a fit of format 2 finds its column of weights again", {
  stored <- readRDS(test_path("fixtures", "results-2-equations", "fits.rds"))
  fit <- stored$fits$weights_column
  rows <- stored$data[100:10, ]
  errors <- suppressWarnings(rows$y - predict(fit, rows))
  expect_equal(rmse(fit, rows), sqrt(weighted.mean(errors^2, rows$w)))
})
