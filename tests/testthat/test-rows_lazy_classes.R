# The mixed table, with its response cut into classes that have awkward labels.
class_rows <- function(seed, n, con, count = 3) {
  rows <- mixed_rows(seed, n, con) # nolint: object_usage_linter.
  labels <- c("it's", "a", "A", "a ", "back\\slash", paste0("c", 1:20))
  rows$out <- labels[ceiling(rank(rows$out, "keep") / n * count)]
  rows
}

expect_same_classifier <- function(...) {
  expect_same_fit(..., fitter = cart_classifier) # nolint: object_usage_linter.
}

test_lazily(
  "a mixed table gives the classifier that it gives in memory",
  on = fitting_engines,
  function(con) {
    rows <- class_rows(1, 3000, con)
    lazy <- lazy_rows(con, rows)
    fit <- expect_same_classifier(
      out ~ . - mass,
      lazy,
      rows,
      max_depth = 2,
      limit = 25000
    )$fit
    expect_equal(confusion_matrix(fit, lazy), confusion_matrix(fit))
  }
)

test_lazily("so it does under every setting that is allowed", function(con) {
  settings <- list(
    `2` = list(max_depth = 3, monotone = c(x2 = 1, select = -1)),
    `2` = list(max_leaves = 4, criterion = "entropy", class_weights = c(a = 3)),
    `3` = list(max_depth = 3, weights = "mass", class_weights = "balanced"),
    `5` = list(max_depth = 3, criterion = "entropy", shrink = 30, cp = 0.01),
    `9` = list(max_depth = 2, shrink = 5, min_samples_leaf = 60),
    `3` = list(max_depth = 0)
  )
  for (i in seq_along(settings)) {
    rows <- class_rows(i + 1, 1500, con, as.integer(names(settings)[i]))
    given <- list(out ~ ., lazy_rows(con, rows), rows, limit = 10000)
    do.call(expect_same_classifier, c(given, settings[[i]]))
  }
})

test_lazily("every kind of response has its classes", function(con) {
  set.seed(1)
  rows <- data.frame(x = runif(400), z = runif(400), same = "only")
  rows$grade <- c(10L, 9L, 100000L, NA)[ceiling(4 * rows$x)]
  rows$level <- factor(
    ifelse(rows$x > rows$z, "over", "under"),
    c("under", "unused", "over")
  )
  lazy <- lazy_rows(con, rows)
  rows <- dplyr::collect(lazy)
  for (response in c("grade", "factor(grade)", "level", "I(x > z)", "same")) {
    formula <- reformulate(c("x", "z"), response)
    expect_same_classifier(formula, lazy, rows, max_depth = 2, limit = 800)
  }
  expect_same_classifier(
    level ~ x + z,
    lazy,
    rows,
    class_weights = "balanced",
    max_depth = 3,
    limit = 1e7
  )
})

test_lazily("bad classes are refused", on = "SQLite", function(con) {
  rows <- data.frame(x = 1:300, g = c("a", "b", "c"), none = NA_character_)
  rows[c("part", "w")] <- list(rows$x / 7, c(1, -1))
  lazy <- lazy_rows(con, rows)
  refused <- function(kind, pattern, ...) {
    expect_error(
      cart_classifier(..., data = lazy, max_depth = 1),
      pattern,
      fixed = TRUE,
      class = paste0("cartreg_", kind, "_error")
    )
  }
  refused("limit", "300 classes", x ~ g)
  refused("empty", "none", none ~ x)
  refused("weights", "in some rows", g ~ x, weights = w)
  refused("combination", "two classes", g ~ x, monotone = c(x = 1))
  refused("argument", "\"d\"", g ~ x, class_weights = c(d = 2))
  refused("lazy", "`prune", g ~ x, prune = "min")
  refused("lazy", "use_gpu", g ~ x, use_gpu = TRUE)
  expect_error(cart_regressor(g ~ x, lazy, max_depth = 1), "cart_classifier")
  withr::local_options(cartreg.fetch_limit = 200)
  refused("type", "cart_regressor()", part ~ x)
  refused("lazy", "at least 300", g ~ x)
})

test_lazily("classes that change are an error", on = "SQLite", function(con) {
  withr::local_options(cartreg.fetch_limit = 200)
  # The fourth query finds the classes.
  seen <- watch_queries(\(number) if (number == 5) DBI::dbExecute(con, change))
  for (change in c(
    "INSERT INTO stored VALUES (0, 'c')",
    "UPDATE stored SET g = 'c' WHERE x = 1",
    "UPDATE stored SET g = 'b' WHERE x = 1"
  )) {
    lazy <- lazy_rows(con, data.frame(x = 1:150, g = c("a", "b")))
    seen$sizes <- double()
    expect_error(
      cart_classifier(g ~ x, lazy, max_depth = 1, class_weights = "balanced"),
      class = "cartreg_changed_error"
    )
  }
})

test_lazily(
  "a classifier's scores are those of the fetched rows",
  on = c(fitting_engines[1:3], "MariaDB"),
  function(con) {
    withr::local_options(cartreg.fetch_limit = 100)
    set.seed(1)
    rows <- data.frame(x = runif(600), z = runif(600), w = c(0, 1, 2.5))
    rows$g <- c("a", "A", "b")[ceiling(rows$x + rows$z + runif(600))]
    fit <- suppressWarnings(cart_classifier(
      g ~ x + z,
      rows[1:300, ],
      max_depth = 5,
      class_weights = c(b = 2)
    ))
    rows <- rows[-(1:300), ]
    rows$g[1:5] <- NA
    rows$other <- replace(rows$g, 6:20, "new")
    lazy <- lazy_rows(con, rows, "classes")
    seen <- watch_queries()
    for (score in list(class_metrics, confusion_matrix)) {
      expect_equal(score(fit, lazy), score(fit, rows))
      expect_equal(score(fit, lazy, weights = w), score(fit, rows, weights = w))
      expect_warning(
        other <- score(fit, lazy, truth = "other"),
        class = "cartreg_classes_warning"
      )
      expect_equal(other, suppressWarnings(score(fit, rows, rows$other)))
    }
    expect_equal(deviance(fit, lazy, w), deviance(fit, rows, w))
    expect_equal(pruning_path(fit, lazy), pruning_path(fit, rows))
    expect_lte(max(seen$sizes), 100)
    expect_error(
      augment(fit, lazy),
      "only in case",
      class = "cartreg_lazy_error"
    )
  }
)

test_lazily(
  "augment() adds classes and their shares",
  on = fitting_engines,
  \(con) {
    rows <- cbind(iris, id = 1:150)
    rows$Species <- c("a b", "caf\u00e9", "select")[iris$Species]
    names(rows) <- sub(".", "_", names(rows), fixed = TRUE)
    fit <- cart_classifier(Species ~ . - id, rows, max_depth = 2)
    added <- augment(fit, lazy_rows(con, rows))
    expected <- augment(fit, rows)
    expected$.fitted <- as.character(expected$.fitted)
    expect_s3_class(added, "tbl_lazy")
    expect_equal(
      as.list(dplyr::collect(dplyr::arrange(added, id))),
      as.list(expected)
    )
  }
)
